/* Makes an asynchronous call of a synchronous function of `node:fs`, by calling it twice. The first call checks the
 * arguments, and is cut short once its work has gone to a thread. The second gets the result of that work. */
#include "file_work.h"

#include <errno.h>

typedef struct {
  Trip trip;
  FileWork work;
  ScrClosure *callback;
} AsyncCall;

/* The call that the next work belongs to. */
static AsyncCall *starting, *ending;

static void take_step(FileWork *work) {
  FileStep *step = work->step;
  work->step = NULL;
  step(work);
}

static void run_step(Trip *trip) { take_step(&((AsyncCall *)trip)->work); }

static void go_on(Trip *trip) {
  AsyncCall *call = (AsyncCall *)trip;
  FileWork *work = &call->work;
  if (work->step || work->idle_trips-- > 0) {
    trip->run = work->step ? run_step : NULL;
    adapter_start_trip(trip);
    return;
  }
  ending = call;
  adapter_call(call->callback);
  ending = NULL;
  scr_closure_release(call->callback);
  scr_str_release(work->path);
  scr_str_release(work->target);
  scr_str_release(work->text);
  scr_bytes_release(work->bytes);
  free(call);
}

static void send_to_thread(AsyncCall *call, const FileWork *work) {
  call->trip = (Trip){.run = run_step, .ended = go_on};
  call->work = *work;
  call->work.is_async = true;
  if (work->path) scr_str_retain(work->path);
  if (work->target) scr_str_retain(work->target);
  if (work->text) scr_str_retain(work->text);
  if (work->bytes) scr_bytes_retain(work->bytes);
  adapter_start_trip(&call->trip);
}

bool adapter_perform(FileWork *work) {
  if (starting) {
    send_to_thread(starting, work);
    starting = NULL;
    scr_throw_bool(true);
    return false;
  }
  if (ending) *work = ending->work;
  ending = NULL;
  while (work->step) take_step(work);
  return !adapter_throw_failure(&work->failure);
}

bool adapter_check_call(FileWork *work, long result, const char *call) {
  if (result < 0) adapter_fail_in_system(&work->failure, errno, call, work->path->data, work->target ? work->target->data : NULL);
  return result >= 0;
}

/* `first_call` makes the first call, and `callback` must begin with the second. A bad argument throws here. */
void adapter_start_on_thread(ScrClosure *first_call, ScrClosure *callback) {
  AsyncCall *call = starting = adapter_allocate(sizeof *call);
  adapter_call(first_call);
  if (starting) {
    starting = NULL;
    free(call);
  } else {
    call->callback = scr_closure_retain(callback);
    scr_exc_clear();
  }
}
