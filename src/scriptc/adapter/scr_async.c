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

/* It lies behind each promise, which is all that this unit has the collector allocate. */
typedef struct {
  uint32_t settlers;
  bool is_given_up;
} Fate;
#define scr_cyc_alloc(size, ...) scr_cyc_alloc((size) + sizeof(Fate), __VA_ARGS__)

static void suspend(Context *context);
static void run_fiber(void);
#define ucontext_t Context
#define getcontext(context) 0
#define makecontext(context, entry, count) ((void)entry, (context)->own.resume_at = (void *)run_fiber)
#define swapcontext(from, to) (to_fiber ? adapter_enter_fiber(to) : suspend(from))
#define calloc(count, size) adapter_allocate_zeroed((count) * (size))
#define scr_exc_swap_cell(cell) use_exception_cell(cell)

/* A fiber's `stack` now only tells it from a plain callback. */
static char shared_stack;
#define mmap(...) &shared_stack
#define munmap(stack, size) (stack)

extern ScrExcCell *adapter_exception_cell, adapter_main_exception_cell;

static inline void use_exception_cell(ScrExcCell *cell) { adapter_exception_cell = cell ? cell : &adapter_main_exception_cell; }

#include <scr_async.c>

/* Makes `fiber`, or with null the main stack, the one that the runtime takes to be running. */
static inline void make_current(ScrFiber *fiber) {
  scr_current = fiber;
  use_exception_cell(fiber ? &fiber->exc : NULL);
  scr_als_active = fiber ? &fiber->als : &scr_als_main_slot;
}

#include "abandoned_calls.h"
#include "combinators.h"

static inline __attribute__((always_inline)) void suspend_here(Context *context) {
  const void *async_context = context->async_context = adapter_program.start_island ? scriptc_core_capture_context() : NULL;
  leave_fiber(context, false);
  if (async_context) scriptc_core_release_context(async_context);
}

static void suspend(Context *context) { suspend_here(context); }

static void run_fiber(void) {
  ScrFiber *self = scr_current;
  self->entry(self, self->argpack);
  if (self->ctx.is_abandoned) scr_exc_clear();
  else scr_fiber_finish(self);
  make_current(NULL);
  leave_fiber(&self->ctx, true);
}

/* `await`. False if it has thrown. Only compiled functions know how to be abandoned. */
static inline __attribute__((always_inline)) bool wait_for(ScrPromise *promise, bool is_compiled) {
  ScrFiber *self = scr_current;
  /* As in Node, a promise is handled from the start of an `await`. The runtime waits until its end, and
   * each error that is caught would first be tracked as an unhandled rejection. */
  if (!promise->reported_unhandled) promise->rejection_observed = true;
  if (promise->state == SCR_PROM_PENDING) add_waiter(promise, self);
  else scr_ready_push(self);
  self->ctx.can_be_abandoned = is_compiled && !self->gen;
  make_current(NULL);
  suspend_here(&self->ctx);
  self->ctx.can_be_abandoned = false;
  if (self->ctx.is_abandoned) return false;
  scr_prom_observe(promise);
  if (promise->state == SCR_PROM_FULFILLED) return true;
  scr_promise_rethrow(promise);
  return false;
}

double __wrap_scr_await_f64(ScrPromise *promise) { return wait_for(promise, true) ? promise->f64 : 0; }
bool __wrap_scr_await_bool(ScrPromise *promise) { return wait_for(promise, true) && promise->b; }
void * __wrap_scr_await_ref(ScrPromise *promise) { return wait_for(promise, true) ? scr_promise_payload_ref(promise) : NULL; }
void __wrap_scr_await_void(ScrPromise *promise) { wait_for(promise, true); }
bool __wrap_scr_promise_await_settled(ScrPromise *promise) { return wait_for(promise, false); }

ScrStr * __wrap_scr_await_str(ScrPromise *promise) {
  return wait_for(promise, true) && promise->payload ? scr_promise_payload_str(promise) : NULL;
}

static inline void resume(void *data) {
  ScrFiber *waiter = data;
  if (!waiter->stack && waiter->entry) waiter->entry(waiter, NULL);
  else scr_resume_fiber(waiter);
}

static void run_ready(void *waiter) {
  resume(waiter);
  adapter_leave();
}

void adapter_resume_ready(void) {
  /* They leave the queue first, as each one may flush it. */
  size_t count = scr_ready_len;
  ScrFiber *only, **woken = count > 1 ? malloc(count * sizeof *woken) : &only;
  if (!woken) scr_oom();
  for (size_t i = 0; i < count; i++) woken[i] = scr_ready[scr_ready_head++];
  scr_ready_len = 0;
  for (size_t i = 0; i < count; i++) {
    scriptc_core_run_in_context(resume, woken[i], woken[i]->ctx.async_context);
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

/* Whether only the core's reference is left, so that no handler can come any more. */
static bool is_forgotten(void *promise) { return ((ScrPromise *)promise)->rc == 1; }

static void flush_rejections(void) {
  for (size_t i = 0; i < scr_nunhandled; i++) {
    ScrPromise *promise = scr_maybe_unhandled[i];
    if (promise->rejection_observed || promise->reported_unhandled) {
      scr_promise_release(promise);
      continue;
    }
    /* With this flag, the runtime tells rejections.c when the promise gets a handler. */
    promise->reported_unhandled = true;
    ScrCaught reason = {.kind = promise->payload_kind,
                        .f64 = promise->f64,
                        .b = promise->b,
                        .payload = promise->payload,
                        .retain_fn = promise->retain_fn};
    AdapterThrown described = adapter_describe(&reason);
    scriptc_core_track_rejection(&described.thrown, is_forgotten, scr_promise_release_v, promise);
    scr_str_release(described.json);
  }
  scr_nunhandled = 0;
}

void adapter_flush(void) {
  if (has_calls_to_abandon()) abandon_calls();
  for (; scr_ready_len > 0; scr_ready_len--) {
    ScrFiber *fiber = scr_ready[scr_ready_head++];
    if (fiber->stack) scriptc_core_queue_resumption(run_ready, fiber, fiber->ctx.async_context);
    else procstate_queue_microtask(run_ready, fiber);
  }
  scr_ready_head = 0;
  if (scr_nunhandled > 0) flush_rejections();
}

void adapter_leave(void) {
  adapter_flush();
  if (adapter_exception_cell->kind != SCR_EXC_NONE) adapter_pass_exception_on();
}

bool adapter_workers_pending(void) { return scr_fs_renames_pending() || scr_crypto_bytes_pending(); }

bool adapter_workers_ready(void) {
  if (scr_crypto_bytes_pending()) return true;
  if (!scr_fs_renames_pending()) return false;
  scr_fs_rename_lock_enter();
  bool done = scr_fs_rename_done != NULL;
  scr_fs_rename_lock_leave();
  return done;
}

size_t adapter_worker_results(void) { return scr_fs_rename_pending_count + scr_crypto_bytes_pending_count; }

bool adapter_deliver_worker_result(void) { return scr_fs_renames_dispatch() || scr_crypto_bytes_dispatch(); }
