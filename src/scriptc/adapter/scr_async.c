/* scriptc's promises and fibers, with their jobs, rejections and worker results given to the core. */
#include <sys/mman.h>

#include "adapter.h"
#include "fibers.h"

/* Defined again in main.c, jobs.c, output.c, timers.c and slots.c. */
#pragma weak scr_loop_run
#pragma weak scr_loop_has_ready
#pragma weak scr_loop_set_watch
#pragma weak scr_next_tick
#pragma weak scr_next_tick_raw
#pragma weak scr_process_write_callback
#pragma weak scr_set_timeout
#pragma weak scr_set_timeout_handle
#pragma weak scr_set_interval
#pragma weak scr_clear_interval
#pragma weak scr_timer_ref
#pragma weak scr_timer_unref
#pragma weak scr_timer_has_ref
#pragma weak scr_timer_refresh
#pragma weak scr_set_immediate
#pragma weak scr_clear_immediate
#pragma weak scr_immediate_ref
#pragma weak scr_immediate_unref
#pragma weak scr_immediate_has_ref
#pragma weak scr_active_resources

static inline void leave_fiber(Context *context);
#define ucontext_t Context
#define getcontext(context) 0
#define makecontext(context, entry, count) ((context)->own.resume_at = (void *)entry)
#define swapcontext(from, to) (to_fiber ? adapter_enter_fiber(to) : leave_fiber(from))

/* A fiber's `stack` now only tells it from a plain callback. */
static char shared_stack;
#define mmap(...) &shared_stack
#define munmap(stack, size) (stack)

#include <scr_async.c>

/* The fiber that the running microtask has resumed. */
static ScrFiber *resumed;

/* A fiber that has only queued itself, with no job before it, need not leave and come back. */
static inline bool stays(ScrFiber *fiber) {
  if (fiber != resumed || fiber->gen || scr_ready_len != 1 || scr_ready[scr_ready_head] != fiber ||
      scr_nunhandled > 0 || !scriptc_core_microtask_is_next()) {
    return false;
  }
  scr_ready_len = 0;
  scr_current = fiber;
  scr_exc_swap_cell(&fiber->exc);
  scr_als_active = &fiber->als;
  return true;
}

static inline void leave_fiber(Context *context) {
  /* A fiber's context is its first field. */
  ScrFiber *fiber = (ScrFiber *)context;
  if (stays(fiber)) return;
  bool waits = adapter_program.start_island && !fiber->done;
  const void *async_context = context->async_context = waits ? scriptc_core_capture_context() : NULL;
  adapter_leave_fiber(context, fiber->done);
  if (async_context) scriptc_core_release_context(async_context);
}

/* As in Node, a promise is handled from the start of an `await`. The runtime waits until its end, and
 * each error that is caught would first be tracked as an unhandled rejection. */
static ScrPromise *awaited(ScrPromise *promise) {
  if (!promise->reported_unhandled) promise->rejection_observed = true;
  return promise;
}

double __wrap_scr_await_f64(ScrPromise *promise) { return scr_await_f64(awaited(promise)); }
bool __wrap_scr_await_bool(ScrPromise *promise) { return scr_await_bool(awaited(promise)); }
ScrStr * __wrap_scr_await_str(ScrPromise *promise) { return scr_await_str(awaited(promise)); }
void * __wrap_scr_await_ref(ScrPromise *promise) { return scr_await_ref(awaited(promise)); }
void __wrap_scr_await_void(ScrPromise *promise) { scr_await_void(awaited(promise)); }
bool __wrap_scr_promise_await_settled(ScrPromise *promise) { return scr_await_settled(awaited(promise)); }

static void run_ready(void *fiber) {
  /* Another fiber may get a plain callback's address once that is freed. */
  resumed = ((ScrFiber *)fiber)->stack ? fiber : NULL;
  scr_resume_fiber(fiber);
  resumed = NULL;
  adapter_leave();
}

static void resume_at_once(void *fiber) { scr_resume_fiber(fiber); }

void adapter_resume_ready(void) {
  /* They leave the queue first, as each one may flush it. */
  size_t count = scr_ready_len;
  ScrFiber *only, **woken = count > 1 ? malloc(count * sizeof *woken) : &only;
  if (!woken) scr_oom();
  for (size_t i = 0; i < count; i++) woken[i] = scr_ready[scr_ready_head++];
  scr_ready_len = 0;
  for (size_t i = 0; i < count; i++) {
    scriptc_core_run_in_context(resume_at_once, woken[i], woken[i]->ctx.async_context);
  }
  if (woken != &only) free(woken);
}

typedef struct {
  ScrPromise *promise;
  AdapterReaction *run;
  void *data;
} Reaction;

static void react(void *data) {
  Reaction reaction = *(Reaction *)data;
  free(data);
  if (reaction.promise->state == SCR_PROM_REJECTED) scr_promise_rethrow(reaction.promise);
  reaction.run(reaction.promise, reaction.data);
  scr_promise_release(reaction.promise);
}

/* However an entry of a race settles, it lets go of the race's promise. This one has settled already,
 * so that is all that happens to it, and releasing its value is the reaction. */
void adapter_when_settled(ScrPromise *promise, AdapterReaction *run, void *data) {
  Reaction *reaction = malloc(sizeof *reaction);
  if (!reaction) scr_oom();
  *reaction = (Reaction){scr_promise_retain(promise), run, data};
  ScrPromise *race = scr_promise_new();
  scr_promise_fulfill_ref(race, reaction, NULL, react, NULL);
  scr_promise_mark_handled(promise);
  scr_promise_race_add(race, promise, scr_promise_adapt_copy);
  scr_promise_release(race);
}

static void flush_rejections(void) {
  for (size_t i = 0; i < scr_nunhandled; i++) {
    ScrPromise *promise = scr_maybe_unhandled[i];
    if (promise->rejection_observed || promise->reported_unhandled) {
      scr_promise_release(promise);
      continue;
    }
    /* With this flag, the runtime calls the hook when the promise gets a handler. */
    promise->reported_unhandled = true;
    scr_rjh_notify_fn = adapter_rejection_handled;
    ScrCaught reason = {.kind = promise->payload_kind,
                        .f64 = promise->f64,
                        .b = promise->b,
                        .payload = promise->payload,
                        .retain_fn = promise->retain_fn};
    adapter_track_rejection(promise, &reason);
  }
  scr_nunhandled = 0;
}

static bool workers_pending(void) { return scr_fs_renames_pending() || scr_crypto_bytes_pending(); }

static bool workers_ready(void) {
  if (scr_crypto_bytes_pending()) return true;
  if (!scr_fs_renames_pending()) return false;
  scr_fs_rename_lock_enter();
  bool done = scr_fs_rename_done != NULL;
  scr_fs_rename_lock_leave();
  return done;
}

/* Work that these callbacks start is left for the next turn. */
static void workers_dispatch(void) {
  size_t files = scr_fs_rename_pending_count, computed = scr_crypto_bytes_pending_count;
  while (files-- > 0 && scr_fs_renames_dispatch()) {
    if (!adapter_checkpoint()) return;
  }
  while (computed-- > 0 && scr_crypto_bytes_dispatch()) {
    if (!adapter_checkpoint()) return;
  }
}

void adapter_flush(void) {
  static bool watching_workers;
  for (; scr_ready_len > 0; scr_ready_len--) {
    ScrFiber *fiber = scr_ready[scr_ready_head++];
    if (fiber->stack) scriptc_core_queue_resumption(run_ready, fiber, fiber->ctx.async_context);
    else procstate_queue_microtask(run_ready, fiber);
  }
  scr_ready_head = 0;
  if (scr_nunhandled > 0) flush_rejections();
  if (!watching_workers && workers_pending()) {
    watching_workers = true;
    adapter_add_slot((AdapterSlot){
        .pending = workers_pending, .ready = workers_ready, .dispatch = workers_dispatch, .polled = true});
  }
}
