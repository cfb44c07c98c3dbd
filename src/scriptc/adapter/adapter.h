/* What the files of the scriptc adapter share.
 *
 * The adapter takes the place of scriptc's runtime functions in three ways:
 * - A `__wrap_NAME` function replaces calls to NAME from other objects. The build finds these names
 *   by the space before them, and passes them to the linker.
 * - A file named after a runtime unit (scr_async.c, ...) includes the installed unit, to reach its
 *   private state, and is linked in its place.
 * - Such a file may make a function weak, so that a plain definition here wins inside the unit too.
 */
#ifndef PROCSTATE_ADAPTER_H
#define PROCSTATE_ADAPTER_H

#include <scr_runtime.h>

#include "procstate.h"
#include "scriptc_core.h"

/* What the build knows about this one program. It generates the definition. */
typedef struct {
  /* Each is null unless the program needs it, so that the linker drops what it would use. */
  void (*start_children)(void);
  void (*start_island)(void);
  bool reads_stdin;
  bool uses_ended_timers;
  scriptc_core_island island;
} AdapterProgram;
extern const AdapterProgram adapter_program;

/* Whether `cluster.fork` started this process. */
extern bool adapter_is_cluster_worker;

void adapter_guard_stacks(void);
void adapter_start_children(void);
void adapter_start_island(void);
void adapter_start_output(void);

/* Gives the core the promise jobs and rejections that compiled code has made since the last time.
 * It must come before anything that may run JavaScript. */
void adapter_flush(void);

/* Resumes now, inside the running microtask, the fibers that settling a promise has just woken. */
void adapter_resume_ready(void);

/* Handles `promise` with no fiber and no job: `reaction` runs as it settles, or at once if it has.
 * A rejection's reason is then the pending exception, which the reaction must take. */
typedef void AdapterReaction(ScrPromise *promise, void *data);
void adapter_when_settled(ScrPromise *promise, AdapterReaction *reaction, void *data);

/* Ends every callback from the core: flushes, and passes on an exception that is pending. */
void adapter_leave(void);

/* What compiled code last threw out of a callback, or null. */
extern ScrCaught *adapter_last_thrown;

/* As adapter_leave, for a callback of its own turn, after which garbage is collected. */
void adapter_leave_turn(void);

/* Runs ticks and promise jobs between two callbacks of one dispatch. False if the first one threw. */
bool adapter_checkpoint(void);

/* Starts tracking a rejected promise that has no handler. Takes over the reference. */
void adapter_track_rejection(ScrPromise *promise, ScrCaught *reason);
void adapter_rejection_handled(ScrPromise *promise);

static inline void adapter_call(ScrClosure *closure) {
  ((void (*)(ScrClosure *))closure->fn)(closure);
}

/* A compiled program's thrown value, as the core takes it. */
typedef struct {
  procstate_thrown thrown;
  ScrStr *json;
} AdapterThrown;

/* Borrows from `caught`. Release `json` afterwards. */
AdapterThrown adapter_describe(const ScrCaught *caught);

/* Makes `thrown` the pending exception. */
void adapter_raise(const procstate_thrown *thrown);

/* Takes the pending exception and reports it as uncaught. Returns if a listener handled it. */
void adapter_report_uncaught(bool from_promise);

/* The value that adapter_report_uncaught is reporting, or null. */
extern const ScrCaught *adapter_uncaught;

/* Throws an `error` event that has no listener, as an emitter does. */
void adapter_raise_error_event(const char *message);
ScrClosure *adapter_rethrowing_listener(void);

enum { EVENTS_PER_TURN = 64 };

/* One of the places where scriptc's loop looks for I/O. Only `pending` and `dispatch` must be set. */
typedef struct {
  bool (*pending)(void);
  /* Whether there is work that the descriptor does not announce. */
  bool (*ready)(void);
  void (*dispatch)(void);
  int (*descriptor)(void);
  /* Whether the descriptor is an epoll set, of which `dispatch` takes one event at a time. */
  bool single_events;
  /* Whether pending work ends with no announcement, so that the loop must come back and look. */
  bool polled;
} AdapterSlot;
void adapter_add_slot(AdapterSlot slot);

#endif
