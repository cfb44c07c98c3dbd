/* What the files of the scriptc adapter share.
 *
 * The adapter takes the place of scriptc's runtime functions in three ways:
 * - A `__wrap_NAME` function replaces calls to NAME from other objects. The build finds these names
 *   by the space before them, and passes them to the linker.
 * - A file named after a runtime unit (scr_async.c, ...) includes the installed unit, to reach its
 *   private state, and is linked in its place.
 * - Such a file may rename a function by a macro, and define it anew. Or it makes the function weak, so
 *   that the new definition wins inside the unit too.
 *
 * The modules in src/compile/supplied call the `adapter_` functions that no header declares. As in the
 * runtime, their arguments are borrowed and a result is a new reference.
 */
#ifndef PROCSTATE_ADAPTER_H
#define PROCSTATE_ADAPTER_H

#include <scr_runtime.h>
#include <stdlib.h>
#include <string.h>

#include "procstate.h"
#include "scriptc_core.h"

/* What the build knows about this one program. It generates the definition. */
typedef struct {
  /* Each is null unless the program needs it, so that the linker drops what it would use. */
  void (*start_children)(void);
  void (*start_file_threads)(void);
  void (*start_island)(void);
  void (*start_seam)(void);
  bool reads_stdin;
  bool is_commonjs;
} AdapterProgram;
extern const AdapterProgram adapter_program;

/* Whether `cluster.fork` started this process. */
extern bool adapter_is_cluster_worker;

void adapter_guard_stacks(void);
void adapter_start_children(void);
void adapter_start_file_threads(void);
void adapter_start_island(void);
void adapter_start_output(void);
void adapter_start_rejections(void);
void adapter_start_seam(void);

/* How many bytes may wait for a reader before `write` returns false, and a pipe stops reading. */
enum { HIGH_WATER_MARK = 64 << 10 };

static inline void *adapter_reallocate(void *memory, size_t size) {
  memory = memory ? realloc(memory, size) : malloc(size ? size : 1);
  if (!memory) scr_trap("procstate: out of memory\n");
  return memory;
}

static inline void *adapter_allocate(size_t size) { return adapter_reallocate(NULL, size); }

/* glibc's `calloc` goes past the cache of small blocks, and takes several times as long. */
static inline void *adapter_allocate_zeroed(size_t size) {
  void *memory = adapter_allocate(size);
  /* Or the compiler would turn the two calls into that one. */
  __asm__("" : "+r"(memory));
  return memset(memory, 0, size);
}

/* Gives the core the promise jobs and rejections that compiled code has made since the last time.
 * It must come before anything that may run JavaScript. */
void adapter_flush(void);

/* Resumes now, inside the running microtask, the fibers that settling a promise has just woken. */
void adapter_resume_ready(void);

/* Handles `promise` with no fiber and no job: `reaction` runs as it settles, or at once if it has.
 * A rejection's reason is then the pending exception, which the reaction must take. */
typedef void AdapterReaction(ScrPromise *promise, void *data);
void adapter_when_settled(ScrPromise *promise, AdapterReaction *reaction, void *data);

/* Says that nothing will settle `promise` any more, so that the calls that wait for it are freed.
 * Takes over the reference. */
void adapter_give_up(ScrPromise *promise);

/* Ends every callback from the core: flushes, and passes on an exception that is pending. */
void adapter_leave(void);

/* Takes the pending exception, and makes the running callback throw it. */
void adapter_pass_exception_on(void);

/* What compiled code last threw out of a callback, or null. */
extern ScrCaught *adapter_last_thrown;

/* As adapter_leave, for a callback of its own turn, after which garbage is collected. */
void adapter_leave_turn(void);

/* Runs ticks and promise jobs between two callbacks of one dispatch. False if the first one threw. */
bool adapter_checkpoint(void);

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

/* The runtime's threads, and the results that it has put off. */
bool adapter_workers_pending(void), adapter_workers_ready(void);
size_t adapter_worker_results(void);
bool adapter_deliver_worker_result(void);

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
