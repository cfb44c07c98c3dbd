/* Generated from src/scriptc by `UPDATE_HEADERS=1 cargo test --all-features headers`. */

#ifndef PROCSTATE_SCRIPTC_CORE_H
#define PROCSTATE_SCRIPTC_CORE_H

#include "procstate.h"

// How many of the program's timers and immediates hold the loop.
typedef struct scriptc_core_resources {
  size_t timers;
  size_t immediates;
} scriptc_core_resources;

// Where the build put things. In a bundle, the paths start at the binary's folder.
typedef struct scriptc_core_island {
  const char *base;
  const char *bridge;
  const char *libnode;
  const char *node;
} scriptc_core_island;

// Claims the process, with Node's start-up state.
procstate_status scriptc_core_start(bool uses_ended_timers);

// Says whether the main module is waiting at a top-level await.
void scriptc_core_module_pending(bool pending);

// As `procstate_on`, but the trace names the compiled `function` and not the adapter's `listener`.
void scriptc_core_on(const char *event,
                     uint32_t flags,
                     procstate_listener listener,
                     procstate_job release,
                     void *data,
                     const void *function);

// `process.emit` of an event that the core owns. Listeners get `thrown` or `code`, if the event has one.
procstate_status scriptc_core_emit(const char *event,
                                   int32_t code,
                                   const procstate_thrown *thrown,
                                   bool *heard);

// Reports an uncaught exception. Returns if a listener handled it.
void scriptc_core_uncaught(const procstate_thrown *thrown, bool from_promise);

// The first word of the `sigset_t` of signals that a child starts with at their defaults.
uint64_t scriptc_core_signals_to_reset(void);

// Reaps a child that the runtime has just started. The runtime says whether it holds the loop.
void scriptc_core_adopt_child(int32_t pid, const char *program, procstate_child_ended ended, void *data);

// For `process.getActiveResourcesInfo`.
struct scriptc_core_resources scriptc_core_active_resources(void);

// Notes that the runtime's error `copy` stands for `original`. Takes over one reference.
void scriptc_core_copied_error(const procstate_thrown *original, procstate_job release, void *copy);

// The `stack` by which the core knows the original of `copy`, or null.
const char *scriptc_core_original_stack(const void *copy);

// A fiber calls `main_stack` before it enters JavaScript, for the stack pointer at which the main
// stack was left.
void scriptc_core_follow_fibers(size_t (*main_stack)(void));

// The current context, to be released later. It is null for the one with no store.
const void *scriptc_core_capture_context(void);

void scriptc_core_release_context(const void *context);

// Whether a fiber that a microtask has resumed would be resumed again at once, if it waited now.
bool scriptc_core_microtask_is_next(void);

// Queues a microtask that runs in `context`.
void scriptc_core_queue_resumption(procstate_job job, void *data, const void *context);

// Runs `job` now, in `context`.
void scriptc_core_run_in_context(procstate_job job, void *data, const void *context);

// `main_stack` is where the fiber switch notes the stack pointer at which it left the main stack.
void scriptc_core_locate_island(const struct scriptc_core_island *built, const size_t *main_stack);

// As `procstate_call_sync`.
procstate_status scriptc_core_call_sync(const char *specifier,
                                        const char *name,
                                        const char *arguments,
                                        char **result);

// As `procstate_call`.
procstate_status scriptc_core_call(const char *specifier,
                                   const char *name,
                                   const char *arguments,
                                   procstate_settled settled,
                                   void *data);

// Has `promise` reported after the next checkpoint, unless it gets a handler first. Takes over one
// reference. `is_abandoned` says whether that is the only one left.
void scriptc_core_track_rejection(const procstate_thrown *reason,
                                  bool (*is_abandoned)(void *promise),
                                  procstate_job release,
                                  void *promise);

// `promise` has got a handler. Returns whether the program had heard of it as unhandled.
bool scriptc_core_rejection_handled(void *promise);

// The promise that an "unhandledRejection" listener is being told of, or null for the island's.
void *scriptc_core_reported_promise(const procstate_event *event);

#endif  /* PROCSTATE_SCRIPTC_CORE_H */
