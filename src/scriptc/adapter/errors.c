/* Thrown values, from scriptc's exception cell to the core and back. */
#include "errors.h"

#include <stdlib.h>
#include <string.h>

static ScrStr *string_of(const char *text) { return scr_str_new(text, strlen(text)); }

/* A copy of an island error has a class table of its own, as that is where an object can have more. */
typedef struct {
  ScrVt table;
  const ScrVt *class;
  scriptc_core_original *original;
  const char *stack;
} Copied;

static void release_copy(void *object) {
  ScrError *error = object;
  Copied *copied = (Copied *)error->vt;
  bool is_last = error->rc == 1;
  copied->class->release(error);
  if (!is_last) return;
  scriptc_core_release_original(copied->original);
  free(copied);
}

static void keep_original(ScrError *error, const procstate_thrown *thrown) {
  Copied *copied = malloc(sizeof *copied);
  if (!copied) scr_trap("procstate: out of memory\n");
  *copied = (Copied){.table = {error->vt->pre, error->vt->post, release_copy}, .class = error->vt};
  copied->original = scriptc_core_keep_original(thrown, &copied->stack);
  error->vt = &copied->table;
}

procstate_thrown adapter_describe_error(const ScrError *error) {
  return (procstate_thrown){
      .name = error->name->data,
      .message = error->message->data,
      .code = error->code ? error->code->data : NULL,
      .stack = error->vt->release == release_copy ? ((const Copied *)error->vt)->stack : NULL,
  };
}

static ScrDyn *value_of(const ScrCaught *caught) {
  switch (caught->kind) {
    case SCR_EXC_F64: return scr_dyn_new_num(caught->f64);
    case SCR_EXC_BOOL: return scr_dyn_new_bool(caught->b);
    case SCR_EXC_STR: return scr_dyn_new_str(caught->payload);
    default:
      /* Only a value that went through `unknown` describes itself at run time. */
      return caught->retain_fn == scr_dyn_retain_v ? scr_dyn_retain(caught->payload) : scr_dyn_new_obj();
  }
}

AdapterThrown adapter_describe(const ScrCaught *caught) {
  AdapterThrown described = {0};
  if (caught->kind == SCR_EXC_OBJ && scr_error_is(caught->payload)) {
    described.thrown = adapter_describe_error(caught->payload);
    return described;
  }
  ScrDyn *value = value_of(caught);
  ScrError *error = scr_errdyn_err_of(value);
  if (error) {
    /* An error that went through `unknown`. The runtime's cache keeps it alive. */
    described.thrown = adapter_describe_error(error);
    scr_error_release(error);
  } else {
    ScrJsonBuf json;
    scr_jb_init(&json);
    scr_jb_put_dyn(&json, value);
    described.json = scr_jb_finish(&json);
    described.thrown.json = described.json->data;
  }
  scr_dyn_release(value);
  return described;
}

void adapter_raise_unknown(ScrDyn *value) {
  switch (value->kind) {
    case SCR_DYN_NUM: scr_throw_f64(value->v.num); break;
    case SCR_DYN_BOOL: scr_throw_bool(value->v.b); break;
    case SCR_DYN_STR: scr_throw_str(scr_str_retain(value->v.str)); break;
    default:
      scr_throw_ref_classified(scr_dyn_retain(value), scr_dyn_retain_v, scr_dyn_release_v, NULL,
                               value->kind != SCR_DYN_NULL);
  }
}

static void raise_value(const char *json) {
  ScrStr *text = string_of(json);
  ScrDyn *value = scr_json_parse(text);
  scr_str_release(text);
  if (value) adapter_raise_unknown(value);
  scr_dyn_release(value);
}

static int class_named(const char *name) {
  if (strcmp(name, "TypeError") == 0) return SCR_ERR_TYPE;
  if (strcmp(name, "RangeError") == 0) return SCR_ERR_RANGE;
  if (strcmp(name, "SyntaxError") == 0) return SCR_ERR_SYNTAX;
  return SCR_ERR_ERROR;
}

void adapter_raise(const procstate_thrown *thrown) {
  if (thrown->json) {
    raise_value(thrown->json);
    return;
  }
  ScrStr *message = string_of(thrown->message);
  ScrError *error = scr_error_new(class_named(thrown->name), message);
  scr_str_release(message);
  scr_str_release(error->name);
  error->name = string_of(thrown->name);
  if (thrown->code) scr_error_set_code(error, thrown->code);
  if (thrown->stack) keep_original(error, thrown);
  scr_throw_obj(error, scr_error_retain_v, scr_error_release_v, scr_error_trace_arg());
}

ScrCaught *adapter_last_thrown;

void adapter_pass_exception_on(void) {
  ScrCaught *caught = scr_exc_take();
  AdapterThrown described = adapter_describe(caught);
  procstate_throw(&described.thrown);
  scr_str_release(described.json);
  scr_caught_release(adapter_last_thrown);
  adapter_last_thrown = caught;
}

static void rethrow(ScrClosure *self, ScrError *error) {
  (void)self;
  scr_throw_obj(error, scr_error_retain_v, scr_error_release_v, scr_error_trace_arg());
}

ScrClosure *adapter_rethrowing_listener(void) { return scr_closure_new((void *)rethrow, 0); }

void adapter_raise_error_event(const char *message) {
  ScrClosure *listener = adapter_rethrowing_listener();
  ScrStr *text = string_of(message);
  scr_child_err_thunk_error(listener, text);
  scr_str_release(text);
  scr_closure_release(listener);
}
