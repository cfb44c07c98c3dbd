/* Listeners for `unhandledRejection`. */
#include <stdlib.h>

#include "adapter.h"

void __real_scr_process_on_unhandled_rejection(ScrDyn *listener, bool once);

/* A function is boxed anew each time it is passed, so all its registrations share the first box. */
typedef struct Listener {
  ScrDyn *function;
  size_t registrations;
  struct Listener *next;
} Listener;

static Listener *listeners;

static Listener **find(const ScrDyn *function) {
  Listener **link = &listeners;
  while (*link && (*link)->function->v.fn.clo != function->v.fn.clo) link = &(*link)->next;
  return link;
}

static void release(void *data) {
  Listener *listener = data;
  if (--listener->registrations > 0) return;
  *find(listener->function) = listener->next;
  scr_dyn_release(listener->function);
  free(listener);
}

/* The program's own promise, or a stand-in for the island's. */
static ScrPromise *rejected_promise(const procstate_event *event) {
  ScrPromise *promise = scriptc_core_reported_promise(event);
  if (promise) return scr_promise_retain(promise);
  promise = scr_promise_new();
  scr_promise_mark_handled(promise);
  adapter_raise(event->thrown);
  scr_promise_reject_pending(promise);
  return promise;
}

static void call(void *data, const procstate_event *event) {
  ScrPromise *promise = rejected_promise(event);
  ScrDyn *arguments[] = {scr_promise_reason_dyn(promise), scr_dyn_new_promise(promise)};
  scr_dyn_release(scr_dyn_call(((Listener *)data)->function, arguments, 2, "listener"));
  scr_dyn_release(arguments[0]);
  scr_dyn_release(arguments[1]);
  scr_promise_release(promise);
  adapter_leave();
}

void __wrap_scr_process_on_unhandled_rejection(ScrDyn *function, bool once) {
  if (function->kind != SCR_DYN_FUNC) {
    /* The runtime throws the error for this. */
    __real_scr_process_on_unhandled_rejection(function, once);
    return;
  }
  Listener **link = find(function);
  if (!*link) {
    *link = calloc(1, sizeof **link);
    if (!*link) scr_trap("procstate: out of memory\n");
    (*link)->function = scr_dyn_retain(function);
  }
  Listener *listener = *link;
  listener->registrations++;
  adapter_flush();
  scriptc_core_on("unhandledRejection", once ? PROCSTATE_ONCE : 0, call, release, listener, function->v.fn.clo->fn);
}

void __wrap_scr_process_off_unhandled_rejection(ScrDyn *function) {
  Listener *listener = function->kind == SCR_DYN_FUNC ? *find(function) : NULL;
  adapter_flush();
  if (listener) procstate_off("unhandledRejection", call, listener);
}
