/* Frees the async calls and generators that can never go on. A part of scr_async.c, whose state it uses.
 *
 * A promise is given up when its last `resolve` or `reject` is gone, or the call that would settle it is
 * abandoned. Each call that waits for it is then resumed with an exception, which frees its frames.
 * src/compile/supplied/abandoning.mjs keeps `catch` and `finally` from running meanwhile. */
#ifndef PROCSTATE_ABANDONED_CALLS_H
#define PROCSTATE_ABANDONED_CALLS_H

static inline Fate *fate_of(ScrPromise *promise) { return (Fate *)(promise + 1); }

/* Either is null. They wait here, as they may be found in the middle of a collection. */
typedef struct {
  ScrPromise *promise;
  ScrGen *generator;
} Lost;

static struct {
  Lost *items;
  size_t count, room;
} lost;

static void add_lost(Lost item) {
  if (lost.count == lost.room) {
    lost.room = 2 * lost.room + 16;
    lost.items = adapter_reallocate(lost.items, lost.room * sizeof item);
  }
  lost.items[lost.count++] = item;
}

void adapter_give_up(ScrPromise *promise) { add_lost((Lost){.promise = promise}); }

static void add_waiter(ScrPromise *promise, ScrFiber *fiber) {
  if (promise->nwaiters == promise->waiters_cap) {
    promise->waiters_cap = 2 * promise->waiters_cap + 1;
    promise->waiters = adapter_reallocate(promise->waiters, promise->waiters_cap * sizeof fiber);
  }
  promise->waiters[promise->nwaiters++] = fiber;
  if (fate_of(promise)->is_given_up) adapter_give_up(scr_promise_retain(promise));
}

static void release_settler(void *data) {
  ScrPromise *promise = data;
  if (--fate_of(promise)->settlers == 0 && promise->state == SCR_PROM_PENDING) adapter_give_up(promise);
  else scr_promise_release(promise);
}

/* The collector does not release what it has traced. So a pending promise is kept from it. */
static void trace_settler(void *data, ScrTraceVisit visit, void *context) {
  ScrBox *box = data;
  ScrPromise *promise = (ScrPromise *)(uintptr_t)box->slot;
  if (promise->state == SCR_PROM_PENDING) return;
  box->obj_trace = scr_promise_trace_v;
  visit(promise, context);
}

static ScrClosure *counted(ScrPromise *promise, ScrClosure *settler) {
  ScrBox *box = settler->caps[0];
  fate_of(promise)->settlers++;
  box->obj_release = release_settler;
  box->obj_trace = NULL;
  scr_cyc_hdr(box)->trace = trace_settler;
  return settler;
}

ScrClosure * __wrap_scr_make_resolve(ScrPromise *promise, int kind) { return counted(promise, scr_make_resolve(promise, kind)); }
ScrClosure * __wrap_scr_make_resolve_fn(ScrPromise *promise, void *fn) { return counted(promise, scr_make_resolve_fn(promise, fn)); }
ScrClosure * __wrap_scr_make_reject(ScrPromise *promise) { return counted(promise, scr_make_reject(promise)); }

/* An executor with no parameters. */
void __wrap_scr_promise_run_executor0(ScrPromise *promise, ScrClosure *executor) {
  scr_promise_run_executor0(promise, executor);
  adapter_give_up(scr_promise_retain(promise));
}

void __wrap_scr_gen_release(ScrGen *generator) {
  bool is_dropped_half_way = generator && generator->rc == 1 && generator->state == SCR_GEN_SUSPENDED;
  if (is_dropped_half_way) add_lost((Lost){.generator = generator});
  else scr_gen_release(generator);
}

void __wrap_scr_gen_release_v(void *generator) { __wrap_scr_gen_release(generator); }

/* The first statement of each `catch` and `finally` that a fiber can wait inside. */
void adapter_throw_if_abandoned(void) {
  if (scr_current && scr_current->ctx.is_abandoned) scr_throw_bool(true);
}

static void abandon(ScrFiber *fiber) {
  ScrFiber *caller = scr_current;
  fiber->ctx.is_abandoned = true;
  make_current(fiber);
  adapter_throw_if_abandoned();
  adapter_enter_fiber(&fiber->ctx);
  make_current(caller);
  if (fiber->promise) adapter_give_up(fiber->promise);
  scr_fiber_destroy(fiber);
  scr_fibers_live--;
}

static void abandon_waiters(ScrPromise *promise) {
  fate_of(promise)->is_given_up = true;
  size_t count = promise->nwaiters;
  promise->nwaiters = 0;
  for (size_t i = 0; i < count; i++) {
    ScrFiber *waiter = promise->waiters[i];
    if (waiter->ctx.can_be_abandoned) abandon(waiter);
    else if (!waiter->stack) waiter->entry(waiter, NULL);
    else promise->waiters[promise->nwaiters++] = waiter;
  }
}

static inline bool has_calls_to_abandon(void) { return lost.count > 0; }

static void abandon_calls(void) {
  while (lost.count > 0 && !stack_is_full()) {
    Lost item = lost.items[--lost.count];
    if (item.generator) {
      abandon(item.generator->fiber);
      item.generator->fiber = NULL;
      scr_gen_release(item.generator);
    } else {
      if (item.promise->state == SCR_PROM_PENDING) abandon_waiters(item.promise);
      scr_promise_release(item.promise);
    }
  }
}

/* A loop that starts and drops calls may never come back to the core. */
ScrPromise * __wrap_scr_async_spawn(void (*entry)(ScrFiber *, void *), void *arguments) {
  if (has_calls_to_abandon()) abandon_calls();
  return scr_async_spawn(entry, arguments);
}

ScrGen * __wrap_scr_gen_new(void (*entry)(ScrFiber *, void *), void *arguments, void (*drop)(void *)) {
  if (has_calls_to_abandon()) abandon_calls();
  return scr_gen_new(entry, arguments, drop);
}

#endif
