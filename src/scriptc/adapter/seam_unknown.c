/* JavaScript values in a place of type `unknown`, which the runtime calls dyn, and the reverse. */
#include <stdio.h>

#include "seam.h"

enum { MAX_DEPTH = 1000 };

static ScrJsval *from_unknown(const ScrDyn *unknown, int depth);
static ScrDyn *call(ScrJsval *function, ScrDyn *const *given, size_t count);

static void release_all(ScrJsval **values, size_t count) {
  while (count > 0) scr_jsval_release(values[--count]);
  free(values);
}

/* To be given to release_all, or null. */
static ScrJsval **from_all(ScrDyn *const *items, size_t count, int depth) {
  ScrJsval **values = seam_allocate(count * sizeof *values);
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
  ScrJsval **items = seam_allocate(count * sizeof *items);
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
  ScrDyn *result = call(function, given, count);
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
                                   (scriptc_core_signature){unknown->v.fn.clo, unknown->v.fn.arity, true, {shared, PART_UNKNOWN}});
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

ScrDyn *seam_unknown(ScrJsval *result) {
  ScrDyn *unknown = result ? scr_dyn_from_jsval(result) : NULL;
  scr_jsval_release(result);
  return unknown;
}

/* Takes over a JavaScript array, and gives a compiled one. `levels` is 2 for an array of arrays. */
static ScrDyn *unpack(ScrJsval *array, int levels) {
  if (!array || levels == 0) return seam_unknown(array);
  ScrDyn *list = scr_dyn_new_arr();
  for (size_t i = 0, length = seam_length(array); i < length && !scr_exc_pending(); i++) {
    ScrDyn *element = unpack(seam_element(array, i), levels - 1);
    if (element) scr_dyn_arr_push(list, element);
  }
  scr_jsval_release(array);
  if (!scr_exc_pending()) return list;
  scr_dyn_release(list);
  return NULL;
}

static bool truthy(ScrJsval *value) { return scr_jsval_truthy(value); }
static bool strict_eq(ScrJsval *a, ScrJsval *b) { return scr_jsval_cmp(SCR_JSOP_EQ, a, b) > 0; }
static bool is_array(ScrJsval *value) { return seam_truth(HELPER("isArray", value)) > 0; }
static bool is_error(ScrJsval *value) { return seam_truth(HELPER("isError", value)) > 0; }
static ScrDyn *key_get(ScrJsval *object, const ScrStr *key) { return seam_unknown(scr_jsval_get_prop(object, key)); }

static bool key_set(ScrJsval *object, const ScrStr *key, const ScrDyn *unknown) {
  ScrJsval *value = scr_jsval_from_dyn(unknown);
  bool done = value && scr_jsval_set_prop(object, key, value);
  scr_jsval_release(value);
  return done;
}

static ScrDyn *call_on(ScrJsval *function, ScrJsval *receiver, ScrDyn *const *given, size_t count) {
  ScrJsval **arguments = from_all(given, count, 0);
  if (!arguments) return NULL;
  ScrJsval *result = scr_jsval_call_this(function, receiver, (int)count, arguments);
  release_all(arguments, count);
  return seam_unknown(result);
}

static ScrDyn *call(ScrJsval *function, ScrDyn *const *given, size_t count) {
  return call_on(function, scr_jsval_undefined(), given, count);
}

static ScrDyn *invoke(ScrJsval *object, const char *name, ScrDyn *const *given, size_t count, const char *source) {
  ScrJsval *key = scriptc_core_text(name, strlen(name)), *spelling = scriptc_core_text(source, strlen(source));
  ScrJsval *method = HELPER("methodOf", object, key, spelling);
  ScrDyn *result = method ? call_on(method, object, given, count) : NULL;
  scr_jsval_release(method);
  scr_jsval_release(spelling);
  scr_jsval_release(key);
  return result;
}

static ScrDyn *obj_walk(ScrJsval *object, int mode) {
  static const char *const WALKS[] = {"keys", "values", "entries"};
  return unpack(HELPER(WALKS[mode], object), mode == 2 ? 2 : 1);
}

static int has_own(ScrJsval *object, const ScrStr *name) {
  ScrJsval *key = scr_jsval_from_str(name);
  int found = seam_truth(HELPER("hasOwn", object, key));
  scr_jsval_release(key);
  return found;
}

static bool assign(ScrJsval *object, const ScrDyn *unknown) {
  ScrJsval *source = scr_jsval_from_dyn(unknown);
  bool done = source && seam_truth(HELPER("assign", object, source)) >= 0;
  scr_jsval_release(source);
  return done;
}

static ScrDyn *iter_drain(ScrJsval *iterable, bool is_spread, const ScrStr *complaint) {
  ScrJsval *message = complaint && complaint->len > 0 ? scr_jsval_from_str(complaint) : scr_jsval_undefined();
  ScrJsval *array = HELPER("drain", iterable, scr_jsval_from_bool(is_spread), message);
  scr_jsval_release(message);
  return unpack(array, 1);
}

static const ScrDynJsvalOps OPERATIONS = {
    .release = scr_jsval_release, .type_of = scr_jsval_typeof, .truthy = truthy, .to_str = scr_jsval_to_str,
    .strict_eq = strict_eq, .is_array = is_array, .is_error = is_error, .key_get = key_get, .key_set = key_set,
    .call = call, .invoke = invoke, .is_nullish = scr_jsval_is_nullish, .obj_walk = obj_walk, .has_own = has_own,
    .assign = assign, .to_json = scr_jsval_to_json, .iter_drain = iter_drain,
};

/* An error takes the runtime's own form, which alone passes `instanceof` and a cast to `Error`. */
ScrDyn *scr_dyn_from_jsval(ScrJsval *value) {
  switch (KIND(value)) {
    case PROCSTATE_KIND_UNDEFINED: return scr_dyn_undefined();
    case PROCSTATE_KIND_NULL: return scr_dyn_new_null();
    case PROCSTATE_KIND_BOOLEAN: return scr_dyn_new_bool(scr_jsval_truthy(value));
    case PROCSTATE_KIND_NUMBER: return scr_dyn_new_num(scriptc_core_number_of(value));
    default: break;
  }
  ScrStr *text = IS(value, STRING) ? scr_jsval_to_str(value) : NULL;
  ScrError *error = seam_error_of(value);
  ScrDyn *unknown = text    ? scr_dyn_new_str(text)
                    : error ? scr_dyn_from_error(error)
                            : scr_dyn_alloc_jsval(scr_jsval_retain(value), &OPERATIONS);
  scr_str_release(text);
  scr_error_release(error);
  return unknown;
}

/* Gives the `unknown` form of an island error the fields of its original. */
void seam_add_error_fields(const procstate_thrown *original, ScrDyn *unknown) {
  /* A field may be an error that leads back here. */
  static int depth;
  if (depth > 4 || scr_exc_pending()) return;
  depth++;
  ScrJsval *error = scriptc_core_error(original);
  ScrDyn *fields = error ? unpack(HELPER("fieldsOf", error), 1) : NULL;
  for (size_t i = 0; fields && i < fields->v.arr.len; i += 2) {
    const ScrStr *key = fields->v.arr.items[i]->v.str;
    scr_dyn_obj_set(unknown, key->data, key->len, scr_dyn_retain(fields->v.arr.items[i + 1]));
  }
  scr_exc_clear();
  scr_dyn_release(fields);
  scr_jsval_release(error);
  depth--;
}
