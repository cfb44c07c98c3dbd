/* Compiled values whose type is known only at run time, on their way to Node: what is `unknown`, what is thrown,
 * and what a promise settles with. Each of these can hold the others. */
#include <stdio.h>

#include "seam.h"

enum { MAX_DEPTH = 1000 };

static ScrJsval *from_unknown(const ScrDyn *unknown, int depth);

static void release_all(ScrJsval **values, size_t count) {
  while (count > 0) scr_jsval_release(values[--count]);
  free(values);
}

/* To be given to release_all, or null. */
static ScrJsval **from_all(ScrDyn *const *items, size_t count, int depth) {
  ScrJsval **values = adapter_allocate(count * sizeof *values);
  for (size_t i = 0; i < count; i++) {
    if (!(values[i] = from_unknown(items[i], depth))) return release_all(values, i), NULL;
  }
  return values;
}

static ScrJsval *from_array(const ScrDyn *array, int depth) {
  size_t count = array->v.arr.len;
  ScrJsval **elements = from_all(array->v.arr.items, count, depth);
  if (!elements) return NULL;
  ScrJsval *value = scriptc_core_array(count, elements);
  release_all(elements, count);
  return value;
}

static ScrJsval *from_object(const ScrDyn *object, int depth) {
  ScrError *error = scr_errdyn_err_of(object);
  if (error) {
    ScrJsval *value = seam_from_error(error);
    scr_error_release(error);
    return value;
  }
  size_t count = 2 * object->v.obj.len;
  ScrJsval **items = adapter_allocate(count * sizeof *items);
  for (size_t i = 0; i < count; i += 2) {
    const ScrDynEntry *entry = &object->v.obj.entries[i / 2];
    items[i] = scriptc_core_text(entry->key, entry->key_len);
    if (!(items[i + 1] = from_unknown(entry->value, depth))) return release_all(items, i + 1), NULL;
  }
  ScrJsval *value = scriptc_core_object(count, items);
  release_all(items, count);
  return value;
}

static ScrDyn *call_captured(ScrClosure *closure, ScrDyn *const *given, size_t count) {
  ScrJsval *function = scr_box_get_ref(closure->caps[0]);
  ScrDyn *result = seam_call(function, given, count);
  scr_jsval_release(function);
  return result;
}

/* A compiled function that calls a package's. */
static ScrDyn *compiled_function(ScrJsval *function) {
  ScrClosure *closure = scr_closure_new(NULL, 1);
  closure->caps[0] = scr_box_new_obj(scr_jsval_retain_v, scr_jsval_release_v, NULL);
  scr_box_set_ref(closure->caps[0], scr_jsval_retain(function));
  return scr_dyn_new_func(closure, call_captured, 0, "package", NULL);
}

/* Whether a signature such as `func(f64,func()=>void)=>void` has that word in its parameter at `index`. */
static bool parameter_has(const char *signature, size_t index, const char *word) {
  int depth = 0;
  for (const char *at = strchr(signature, '('); at && *at; at++) {
    if (*at == '(' || *at == '<') depth++;
    else if ((*at == ')' || (*at == '>' && at[-1] != '=')) && --depth == 0) break;
    else if (depth == 1 && *at == ',' && index-- == 0) break;
    else if (depth == 1 && index == 0 && strncmp(at, word, strlen(word)) == 0) return true;
  }
  return false;
}

/* The function checks its arguments, and takes only the runtime's own bytes and functions for those types. */
static ScrDyn *argument_for(const ScrDyn *function, size_t index, ScrJsval *value) {
  const char *signature = function->v.fn.sig;
  /* An optional parameter is a union, whose members the signature does not show. */
  if (IS(value, FUNCTION) && (parameter_has(signature, index, "func") || parameter_has(signature, index, "union"))) {
    return compiled_function(value);
  }
  bool is_bytes = IS(value, OBJECT) && parameter_has(signature, index, "bytes") && seam_truth(HELPER("isUint8Array", value)) > 0;
  ScrBytes *bytes = is_bytes ? scr_jsval_exit_bytes(value) : NULL;
  ScrDyn *argument = bytes ? scr_dyn_new_buffer_copy(bytes) : scr_dyn_from_jsval(value);
  scr_bytes_release(bytes);
  return argument;
}

static ScrJsval *call_boxed(void *function, size_t count, ScrJsval *const *given, bool *threw) {
  ScrDyn *arguments = scr_dyn_new_arr();
  for (size_t i = 0; i < count; i++) scr_dyn_arr_push(arguments, argument_for(function, i, given[i]));
  ScrDyn *result = scr_dyn_apply(function, arguments, "callback");
  ScrJsval *value = result && !scr_exc_pending() ? scr_jsval_from_dyn(result) : NULL;
  scr_dyn_release(result);
  scr_dyn_release(arguments);
  return seam_return(value, threw);
}

static ScrJsval *refuse(int class, const char *format, const char *subject) {
  char message[160];
  int length = snprintf(message, sizeof message, format, subject, MAX_DEPTH);
  scr_throw_error_msg(class, message, (size_t)length);
  return NULL;
}

static ScrJsval *from_unknown(const ScrDyn *unknown, int depth) {
  if (depth++ > MAX_DEPTH) return refuse(SCR_ERR_RANGE, "%s is nested deeper than the limit of %d levels", "a value for a package");
  ScrDyn *shared = (ScrDyn *)unknown;
  switch (unknown->kind) {
    case SCR_DYN_NULL: return scr_jsval_null();
    case SCR_DYN_BOOL: return scr_jsval_from_bool(unknown->v.b);
    case SCR_DYN_NUM: return scr_jsval_from_f64(unknown->v.num);
    case SCR_DYN_STR: return scr_jsval_from_str(unknown->v.str);
    case SCR_DYN_BYTES: return scr_jsval_from_bytes(unknown->v.bytes);
    case SCR_DYN_ARR: return from_array(unknown, depth);
    case SCR_DYN_OBJ: return from_object(unknown, depth);
    case SCR_DYN_JSVAL: return scr_jsval_retain(unknown->v.jsval.cell);
    case SCR_DYN_PROMISE: return scr_jsval_from_promise(scr_promise_retain(unknown->v.promise), SEAM_PAYLOAD_UNKNOWN);
    case SCR_DYN_FUNC:
      return scriptc_core_function(call_boxed, scr_dyn_release_v, scr_dyn_retain(shared),
                                   (scriptc_core_signature){unknown->v.fn.clo, unknown->v.fn.arity, true});
    case SCR_DYN_TYPED_REF: {
      ScrDyn *fields = scr_dyn_typed_ref_materialize(unknown);
      ScrJsval *value = fields ? from_unknown(fields, depth) : NULL;
      scr_dyn_release(fields);
      return value;
    }
    case SCR_DYN_HANDLE: return refuse(SCR_ERR_TYPE, "a compiled %s cannot be given to a package", scr_dyn_handle_cls(unknown));
    default: return scr_jsval_undefined();
  }
}

ScrJsval *scr_jsval_from_dyn(const ScrDyn *unknown) { return from_unknown(unknown, 0); }

ScrDyn *seam_call_on(ScrJsval *function, ScrJsval *receiver, ScrDyn *const *given, size_t count) {
  ScrJsval **arguments = from_all(given, count, 0);
  if (!arguments) return NULL;
  ScrJsval *result = scr_jsval_call_this(function, receiver, (int)count, arguments);
  release_all(arguments, count);
  return seam_unknown(result);
}

ScrDyn *seam_call(ScrJsval *function, ScrDyn *const *given, size_t count) {
  return seam_call_on(function, scr_jsval_undefined(), given, count);
}

static void release_caught(void *caught) { scr_caught_release(caught); }

static ScrJsval *stand_in_for(ScrCaught *caught) {
  AdapterThrown described = adapter_describe(caught);
  adapter_flush();
  ScrJsval *copy = scriptc_core_error(&described.thrown);
  scr_str_release(described.json);
  bool came_from_island = described.thrown.stack != NULL;
  if (!copy || came_from_island) return copy;
  scriptc_core_signature signature = {.identity = caught->payload};
  ScrJsval *arguments[] = {scriptc_core_function(seam_recall, release_caught, scr_caught_retain(caught), signature), copy};
  ScrJsval *stand_in = scriptc_core_helper("standInFor", 2, arguments);
  scr_jsval_release(arguments[0]);
  if (!stand_in) return copy;
  scr_jsval_release(copy);
  return stand_in;
}

static ScrJsval *value_of(ScrCaught *caught) {
  switch (caught->kind) {
    case SCR_EXC_F64: return scr_jsval_from_f64(caught->f64);
    case SCR_EXC_BOOL: return scr_jsval_from_bool(caught->b);
    case SCR_EXC_STR: return scr_jsval_from_str(caught->payload);
    default: break;
  }
  if (caught->retain_fn == scr_jsval_retain_v) return scr_jsval_retain(caught->payload);
  return caught->retain_fn == scr_dyn_retain_v ? scr_jsval_from_dyn(caught->payload) : stand_in_for(caught);
}

ScrJsval *seam_catch(void) {
  ScrCaught *caught = scr_exc_take();
  ScrJsval *value = value_of(caught);
  scr_caught_release(caught);
  if (value) return value;
  /* The value cannot cross, or the stack is full. The reason for that is thrown in its place. */
  return scr_exc_pending() ? seam_catch() : scriptc_core_last_thrown();
}

ScrJsval *seam_from_error(ScrError *error) {
  scr_throw_obj(scr_error_retain(error), scr_error_retain_v, scr_error_release_v, scr_error_trace_arg());
  return seam_catch();
}

ScrJsval *seam_return(ScrJsval *result, bool *threw) {
  if (scr_exc_pending()) {
    scr_jsval_release(result);
    result = seam_catch();
    *threw = true;
  }
  adapter_flush();
  return result;
}

static ScrJsval *array_of(ScrArr *array) {
  ScrJsval **elements = adapter_allocate(array->len * sizeof *elements);
  for (size_t i = 0; i < array->len; i++) elements[i] = scr_arr_get_ref(array, (double)i);
  ScrJsval *value = scriptc_core_array(array->len, elements);
  for (size_t i = 0; i < array->len; i++) scr_jsval_release(elements[i]);
  free(elements);
  return value;
}

static ScrJsval *fulfilment(ScrPromise *promise, int payload) {
  switch (scr_promise_payload_kind(promise)) {
    case SCR_EXC_NONE: return scr_jsval_undefined();
    case SCR_EXC_F64: return scr_jsval_from_f64(scr_promise_payload_f64(promise));
    case SCR_EXC_BOOL: return scr_jsval_from_bool(scr_promise_payload_bool(promise));
    case SCR_EXC_STR: {
      ScrStr *text = scr_promise_payload_str(promise);
      ScrJsval *value = scr_jsval_from_str(text);
      scr_str_release(text);
      return value;
    }
  }
  void *object = payload == SCR_ISLP_VOID ? NULL : scr_promise_payload_ref(promise);
  if (!object) return scr_jsval_undefined();
  if (payload == SCR_ISLP_JSVAL) return object;
  ScrJsval *value = payload == SCR_ISLP_JSVAL_ARR ? array_of(object) : scr_jsval_from_dyn(object);
  scr_promise_payload_release(promise, object);
  return value;
}

/* The JavaScript promise that stands for a compiled one. */
typedef struct {
  ScrJsval *settle;
  int payload;
} Follower;

static void settle_follower(ScrPromise *promise, void *data) {
  Follower *follower = data;
  ScrJsval *value = scr_exc_pending() ? NULL : fulfilment(promise, follower->payload);
  ScrJsval *outcome[] = {scr_jsval_from_bool(value != NULL), value ? value : seam_catch()};
  /* Only a full stack can make this throw, and the code that settles a promise expects no exception. */
  if (!scr_jsval_call(follower->settle, 2, outcome)) scr_exc_clear();
  scr_jsval_release(outcome[1]);
  scr_jsval_release(follower->settle);
  free(follower);
}

ScrJsval *scr_jsval_from_promise(ScrPromise *promise, int payload) {
  Follower *follower = adapter_allocate(sizeof *follower);
  follower->payload = payload;
  ScrJsval *value = scriptc_core_promise(&follower->settle);
  adapter_when_settled(promise, settle_follower, follower);
  scr_promise_release(promise);
  return value;
}
