/* The events that scriptc compiles no calls for, as src/compile/supplied/emitter.mts reaches them,
 * and the listeners that are given thrown values. */
#include <string.h>

#include "listeners.h"

void __real_scr_process_on_unhandled_rejection(ScrDyn *listener, bool once);

static bool is(const char *text, const char *other) { return strcmp(text, other) == 0; }

static ScrDyn *string_value(const char *text) {
  ScrStr *string = scr_str_new(text, strlen(text));
  ScrDyn *value = scr_dyn_new_str(string);
  scr_str_release(string);
  return value;
}

/* Takes over the reference. */
static void throw_value(ScrDyn *value) { scr_throw_ref(value, scr_dyn_retain_v, scr_dyn_release_v, NULL); }

/* The core has only a copy of what compiled code threw. Says whether `thrown` is a copy of `caught`. */
static bool is_copy_of(const procstate_thrown *thrown, const ScrCaught *caught) {
  if (!caught || thrown->json) return false;
  AdapterThrown original = adapter_describe(caught);
  bool same = !original.json && is(original.thrown.name, thrown->name) && is(original.thrown.message, thrown->message);
  scr_str_release(original.json);
  return same;
}

/* The program's own promise, or a stand-in that is rejected with what was thrown. */
static ScrPromise *rejected_promise(const procstate_event *event) {
  ScrPromise *promise = scriptc_core_reported_promise(event);
  if (promise) return scr_promise_retain(promise);
  promise = scr_promise_new();
  scr_promise_mark_handled(promise);
  const ScrCaught *latest = adapter_uncaught ? adapter_uncaught : adapter_last_thrown;
  if (is_copy_of(event->thrown, latest)) {
    scr_rethrow(latest);
  } else {
    adapter_raise(event->thrown);
  }
  scr_promise_reject_pending(promise);
  return promise;
}

static bool takes_only_errors(const void *record) {
  const ScrDyn *function = listeners_function(record);
  return function->kind == SCR_DYN_FUNC && function->v.fn.sig && strncmp(function->v.fn.sig, "func(object:", 12) == 0;
}

/* Takes over a thrown value that is no error, and gives an error whose text is the same. */
static ScrDyn *as_error(ScrDyn *value) {
  ScrStr *text = scr_dyn_string_coerce_js(value);
  ScrError *error = scr_error_new(SCR_ERR_ERROR, text);
  scr_str_release(error->name);
  error->name = scr_str_new("", 0);
  ScrDyn *stand_in = scr_dyn_from_error(error);
  scr_error_release(error);
  scr_str_release(text);
  scr_dyn_release(value);
  return stand_in;
}

static void call_with_thrown(void *record, const procstate_event *event) {
  if (!event->thrown) {
    listeners_call(record, event, scr_dyn_undefined(), scr_dyn_undefined());
    return;
  }
  ScrPromise *promise = rejected_promise(event);
  const char *origin = event->from_promise ? "unhandledRejection" : "uncaughtException";
  ScrDyn *second = is(event->name, "uncaughtException") ? string_value(origin) : scr_dyn_new_promise(promise);
  ScrDyn *reason = scr_promise_reason_dyn(promise);
  listeners_call(record, event, takes_only_errors(record) && event->thrown->json ? as_error(reason) : reason, second);
  scr_promise_release(promise);
}

static procstate_listener caller_for(const char *event) {
  if (is(event, "exit") || is(event, "beforeExit")) return listeners_call_with_code;
  return strncmp(event, "SIG", 3) == 0 ? listeners_call_with_signal : call_with_thrown;
}

static bool is_function(const ScrDyn *value) {
  return value->kind == SCR_DYN_FUNC || scr_dyn_isl_typeof_is(value, "function");
}

static void add(const char *event, ScrDyn *function, uint32_t flags) {
  if (is(event, "SIGKILL") || is(event, "SIGSTOP")) {
    adapter_raise(&(procstate_thrown){.name = "Error", .message = "uv_signal_start EINVAL", .code = "EINVAL"});
  } else {
    listeners_add(event, caller_for(event), function, flags);
  }
}

bool adapter_process_emit(const ScrStr *name, ScrDyn *first, ScrDyn *second) {
  const char *event = name->data;
  adapter_flush();
  throw_value(scr_dyn_retain(first));
  ScrCaught *caught = scr_exc_take();
  AdapterThrown described = adapter_describe(caught);
  const ListenersEmit *outer = listeners_emit;
  /* A listener whose parameter is a string could not be called with none, so it gets the signal's name. */
  bool lacks_name = first->kind == SCR_DYN_UNDEF && caller_for(event) == listeners_call_with_signal;
  ListenersEmit by_hand = {event, {lacks_name ? string_value(event) : scr_dyn_retain(first), second}};
  listeners_emit = &by_hand;
  bool heard = false;
  int32_t code = first->kind == SCR_DYN_NUM ? (int32_t)scr_to_uint32(first->v.num) : 0;
  if (scriptc_core_emit(event, code, &described.thrown, &heard) != PROCSTATE_OK) adapter_raise(procstate_last_error());
  listeners_emit = outer;
  scr_dyn_release(by_hand.arguments[0]);
  scr_str_release(described.json);
  scr_caught_release(caught);
  return heard;
}

double adapter_process_listener_count(const ScrStr *event) {
  size_t registrations = 0;
  adapter_flush();
  procstate_listener_count(event->data, &registrations);
  return (double)registrations;
}

void adapter_check_listener(const ScrDyn *listener) {
  if (!is_function(listener)) scr_dyn_arg_type_fail("listener", "of type function", listener);
}

void adapter_process_on(const ScrStr *event, ScrDyn *listener, double flags) { add(event->data, listener, (uint32_t)flags); }

void adapter_process_off(const ScrStr *event, const ScrDyn *listener) { listeners_remove(event->data, caller_for(event->data), listener); }

void adapter_process_remove_all(const ScrStr *event) {
  adapter_flush();
  if (procstate_remove_all(event->data) != PROCSTATE_OK) adapter_raise(procstate_last_error());
}

ScrDyn *adapter_exit_code(void) {
  int32_t code = 0;
  bool is_set = false;
  procstate_exit_code(&code, &is_set);
  return is_set ? scr_dyn_new_num(code) : scr_dyn_undefined();
}

/* For any value that is no number. */
void adapter_unset_exit_code(const ScrDyn *code) {
  if (scr_dyn_is_nullish(code)) procstate_set_exit_code(NULL);
  else scr_dyn_arg_type_fail("code", "of type number", code);
}

void __wrap_scr_process_on_unhandled_rejection(ScrDyn *function, bool once) {
  if (is_function(function)) {
    add("unhandledRejection", function, once ? PROCSTATE_ONCE : 0);
  } else {
    /* The runtime throws the error for this. */
    __real_scr_process_on_unhandled_rejection(function, once);
  }
}

void __wrap_scr_process_off_unhandled_rejection(ScrDyn *function) {
  listeners_remove("unhandledRejection", call_with_thrown, function);
}
