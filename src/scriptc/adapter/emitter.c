/* The events that scriptc compiles no calls for, as the rewritten program's emitter.mts reaches them,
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

static void call_with_thrown(void *record, const procstate_event *event) {
  if (!event->thrown) {
    listeners_call(record, event, scr_dyn_undefined(), scr_dyn_undefined());
    return;
  }
  ScrPromise *promise = rejected_promise(event);
  const char *origin = event->from_promise ? "unhandledRejection" : "uncaughtException";
  ScrDyn *second = is(event->name, "uncaughtException") ? string_value(origin) : scr_dyn_new_promise(promise);
  listeners_call(record, event, scr_promise_reason_dyn(promise), second);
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

static ScrDyn *emit(const char *event, ScrDyn *first, ScrDyn *second) {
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
  return scr_dyn_new_bool(heard);
}

static ScrDyn *count(const char *event) {
  size_t registrations = 0;
  procstate_listener_count(event, &registrations);
  return scr_dyn_new_num((double)registrations);
}

static ScrDyn *exit_code(void) {
  int32_t code = 0;
  bool is_set = false;
  procstate_exit_code(&code, &is_set);
  return is_set ? scr_dyn_new_num(code) : scr_dyn_undefined();
}

static ScrDyn *perform(const char *operation, const char *event, ScrDyn *first, ScrDyn *second) {
  if (is(operation, "emit")) return emit(event, first, second);
  if (is(operation, "count")) return count(event);
  if (is(operation, "exitCode")) return exit_code();
  if (is(operation, "base")) return string_value(adapter_program.island.base ? adapter_program.island.base : "");
  if (is(operation, "check")) {
    if (!is_function(first)) scr_dyn_arg_type_fail("listener", "of type function", first);
  } else if (is(operation, "add")) {
    add(event, first, (uint32_t)second->v.num);
  } else if (is(operation, "remove")) {
    listeners_remove(event, caller_for(event), first);
  } else if (is(operation, "removeAll")) {
    if (procstate_remove_all(event) != PROCSTATE_OK) adapter_raise(procstate_last_error());
  } else if (is(operation, "unsetExitCode") && scr_dyn_is_nullish(first)) {
    procstate_set_exit_code(NULL);
  } else {
    scr_dyn_arg_type_fail("code", "of type number", first);
  }
  return scr_dyn_undefined();
}

/* The function that core.mts calls. */
static ScrDyn *core(ScrClosure *self, ScrDyn *const *arguments, size_t length) {
  (void)self, (void)length;
  adapter_flush();
  ScrDyn *result = perform(arguments[0]->v.str->data, arguments[1]->v.str->data, arguments[2], arguments[3]);
  if (!scr_exc_pending()) return result;
  scr_dyn_release(result);
  return NULL;
}

void __wrap_scr_process_on_unhandled_rejection(ScrDyn *function, bool once) {
  if (is_function(function)) {
    add("unhandledRejection", function, once ? PROCSTATE_ONCE : 0);
  } else if (function->kind == SCR_DYN_STR && is(function->v.str->data, "procstate:connect")) {
    throw_value(scr_dyn_new_func(scr_closure_new(NULL, 0), core, 4, "", "core"));
  } else {
    /* The runtime throws the error for this. */
    __real_scr_process_on_unhandled_rejection(function, once);
  }
}

void __wrap_scr_process_off_unhandled_rejection(ScrDyn *function) {
  listeners_remove("unhandledRejection", call_with_thrown, function);
}
