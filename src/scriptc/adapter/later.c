/* Results that come on a later turn of the loop: those of scriptc's own file promises, and of the runtime's threads. */
#include "adapter.h"

/* The operation has been done at once. Node would do it on a thread, so the loop takes a whole turn before
 * the program hears of it, and serves signals and timers meanwhile. */
typedef struct Result {
  /* A promise, and the settled one that it follows. */
  ScrPromise *promise, *outcome;
  struct Result *next;
} Result;

/* The first `due` of them have seen a check phase go by. */
static Result *oldest, *newest;
static size_t count, due;
static bool awaits_check_phase;

static bool is_pending(void) { return count > 0; }
static bool is_ready(void) { return due > 0; }

static void deliver(void) {
  while (due > 0) {
    Result result = *oldest;
    free(oldest);
    oldest = result.next;
    count--, due--;
    scr_promise_adapt_copy(result.promise, result.outcome);
    scr_promise_release(result.promise);
    scr_promise_release(result.outcome);
    if (!adapter_checkpoint()) return;
  }
}

static void make_due(void *unused) {
  (void)unused;
  awaits_check_phase = false;
  due = count;
}

static void add(Result result) {
  static bool has_slot;
  if (!has_slot) adapter_add_slot((AdapterSlot){.pending = is_pending, .ready = is_ready, .dispatch = deliver});
  has_slot = true;
  Result *kept = adapter_allocate(sizeof *kept);
  *kept = result;
  *(count++ > 0 ? &newest->next : &oldest) = kept;
  newest = kept;
  if (!awaits_check_phase) procstate_set_immediate(make_due, NULL, NULL, NULL);
  awaits_check_phase = true;
}

ScrPromise *adapter_settle_later(ScrPromise *outcome) {
  ScrPromise *promise = scr_promise_new();
  scr_promise_mark_handled(outcome);
  add((Result){.promise = scr_promise_retain(promise), .outcome = scr_promise_retain(outcome)});
  return promise;
}

/* Work that these callbacks start is left for the next turn. */
static void deliver_worker_results(void) {
  for (size_t left = adapter_worker_results(); left > 0 && adapter_deliver_worker_result(); left--) {
    if (!adapter_checkpoint()) return;
  }
}

static void watch_workers(void) {
  static bool is_watching;
  if (is_watching) return;
  is_watching = true;
  adapter_add_slot((AdapterSlot){
      .pending = adapter_workers_pending, .ready = adapter_workers_ready, .dispatch = deliver_worker_results, .polled = true});
}

void __real_scr_fs_rename_async(ScrStr *from, ScrStr *to, ScrClosure *callback, ScrFsRenameFn call);
void __real_scr_work_submit(void *data, ScrWorkFn work, ScrWorkFn after, ScrWorkFn destroy);
void __real_scr_crypto_defer_bytes(ScrBytes *bytes, ScrClosure *callback, ScrCryptoBytesFn call);

void __wrap_scr_fs_rename_async(ScrStr *from, ScrStr *to, ScrClosure *callback, ScrFsRenameFn call) {
  watch_workers();
  __real_scr_fs_rename_async(from, to, callback, call);
}

void __wrap_scr_work_submit(void *data, ScrWorkFn work, ScrWorkFn after, ScrWorkFn destroy) {
  watch_workers();
  __real_scr_work_submit(data, work, after, destroy);
}

void __wrap_scr_crypto_defer_bytes(ScrBytes *bytes, ScrClosure *callback, ScrCryptoBytesFn call) {
  watch_workers();
  __real_scr_crypto_defer_bytes(bytes, callback, call);
}
