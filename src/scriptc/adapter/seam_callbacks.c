/* Compiled closures that JavaScript calls, and compiled promises that wait for JavaScript's. */
#include "seam.h"

typedef struct {
  ScrClosure *closure;
  /* The compiler's code for this signature. It converts the arguments and the result. */
  ScrJsval *(*adapt)(ScrClosure *, ScrJsval **);
  size_t parameters;
  /* Whether one more parameter takes the other arguments, as an array. */
  bool has_rest;
} Callback;

static ScrJsval *call_padded(const Callback *callback, size_t count, ScrJsval *const *given) {
  size_t named = callback->parameters;
  ScrJsval *arguments[named + 1];
  for (size_t i = 0; i < named; i++) arguments[i] = i < count ? given[i] : scr_jsval_undefined();
  arguments[named] = callback->has_rest ? scriptc_core_array(count > named ? count - named : 0, given + named) : NULL;
  ScrJsval *result = callback->adapt(callback->closure, arguments);
  scr_jsval_release(arguments[named]);
  return result;
}

static ScrJsval *call(void *data, size_t count, ScrJsval *const *given, bool *threw) {
  const Callback *callback = data;
  bool exact = count == callback->parameters && !callback->has_rest;
  return seam_return(exact ? callback->adapt(callback->closure, (ScrJsval **)given) : call_padded(callback, count, given), threw);
}

static void release_callback(void *callback) {
  scr_closure_release(((Callback *)callback)->closure);
  free(callback);
}

ScrJsval *scr_jsval_from_closure(ScrClosure *closure, int arity, ScrJsval *(*adapt)(ScrClosure *, ScrJsval **)) {
  uint32_t parameters = (uint32_t)(arity < 0 ? -arity - 1 : arity);
  Callback *callback = adapter_allocate(sizeof *callback);
  *callback = (Callback){scr_closure_retain(closure), adapt, parameters, arity < 0};
  scriptc_core_signature signature = {closure, parameters, arity < 0};
  return scriptc_core_function(call, release_callback, callback, signature);
}

/* The compiled promise that waits for a JavaScript one. It is null once it has settled. */
typedef struct {
  ScrPromise *promise;
  int payload;
} Waiter;

static void fulfil(ScrPromise *promise, int payload, ScrJsval *value) {
  if (payload == SCR_ISLP_JSVAL) {
    scr_promise_fulfill_ref(promise, scr_jsval_retain(value), scr_jsval_retain_v, scr_jsval_release_v, NULL);
  } else if (payload == SCR_ISLP_JSVAL_ARR) {
    ScrArr *array = scr_jsval_exit_jsval_arr(value);
    if (array) scr_promise_fulfill_ref(promise, array, scr_arr_retain_v, scr_arr_release_v, NULL);
  } else {
    scr_promise_fulfill_void(promise);
  }
}

/* This is the job in which `await` would go on, so the fibers that wait do not take another. */
static ScrJsval *wake(void *data, size_t count, ScrJsval *const *outcome, bool *threw) {
  (void)count;
  Waiter *waiter = data;
  if (scr_jsval_truthy(outcome[0])) fulfil(waiter->promise, waiter->payload, outcome[1]);
  else seam_throw(outcome[1]);
  scr_promise_reject_pending(waiter->promise);
  adapter_resume_ready();
  scr_promise_release(waiter->promise);
  waiter->promise = NULL;
  return seam_return(NULL, threw);
}

static void release_waiter(void *waiter) {
  ScrPromise *unsettled = ((Waiter *)waiter)->promise;
  if (unsettled) adapter_give_up(unsettled);
  free(waiter);
}

ScrPromise *scr_jsval_bridge_promise(ScrJsval *value, int payload) {
  ScrPromise *promise = scr_promise_new();
  Waiter *waiter = adapter_allocate(sizeof *waiter);
  *waiter = (Waiter){scr_promise_retain(promise), payload};
  ScrJsval *function = scriptc_core_function(wake, release_waiter, waiter, (scriptc_core_signature){.variadic = true});
  bool subscribed = HELPER("whenSettled", value, function) != NULL;
  scr_jsval_release(function);
  if (subscribed) return promise;
  scr_promise_release(promise);
  return NULL;
}
