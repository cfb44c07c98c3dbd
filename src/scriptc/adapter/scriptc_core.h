/* Generated from src/scriptc by `UPDATE_HEADERS=1 cargo test --all-features headers`. */

#ifndef PROCSTATE_SCRIPTC_CORE_H
#define PROCSTATE_SCRIPTC_CORE_H

#include "procstate.h"

// The fallible operations, with their two leading operands.
typedef enum scriptc_core_operation {
  // The object and the key.
  SCRIPTC_CORE_GET,
  // The object and the key, and then the value.
  SCRIPTC_CORE_SET,
  // The function and `this`.
  SCRIPTC_CORE_CALL,
  // The object and the key.
  SCRIPTC_CORE_CALL_METHOD,
  // The class and null.
  SCRIPTC_CORE_CONSTRUCT,
  // The value and null.
  SCRIPTC_CORE_THROW,
} scriptc_core_operation;

// The runtime's name for the type.
typedef struct ScrJsval ScrJsval;

// An island error that the runtime has a copy of.
typedef struct scriptc_core_original scriptc_core_original;

// How many of the program's timers and immediates hold the loop.
typedef struct scriptc_core_resources {
  size_t timers;
  size_t immediates;
} scriptc_core_resources;

typedef struct ScrJsval *scriptc_core_value;

// A value that is alive, or null, which counts as `undefined`.
typedef scriptc_core_value scriptc_core_borrowed;

// A compiled function. It sets `threw` if its result is what it throws.
typedef scriptc_core_value (*scriptc_core_callback)(void *data,
                                                    size_t count,
                                                    const scriptc_core_value *arguments,
                                                    bool *threw);

// What a compiled function looks like to JavaScript.
typedef struct scriptc_core_signature {
  // Functions of one identity are one to JavaScript, unless it is null. `data` must keep this address in use.
  const void *identity;
  uint32_t length;
  // Whether it takes more arguments than `length`.
  bool variadic;
} scriptc_core_signature;

// Copies text or bytes into an object of the runtime's.
typedef void *(*scriptc_core_copy)(const uint8_t *data, size_t length);

// A function of the adapter's, which JavaScript calls with bytes. It may use `procstate_throw`.
typedef struct scriptc_core_receiver {
  void (*call)(void *data, const char *bytes, size_t length);
  // Gets `data` once JavaScript has let the function go.
  procstate_job release;
  void *data;
} scriptc_core_receiver;

// Claims the process, with Node's start-up state.
procstate_status scriptc_core_start(void);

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

// Calls `written` once what is queued for descriptor 1 or 2 has gone out, or at once if nothing is.
// `code` is null, or else says why that failed.
void scriptc_core_when_written(uint8_t descriptor, void (*written)(void *data, const char *code), void *data);

// The first word of the `sigset_t` of signals that a child starts with at their defaults.
uint64_t scriptc_core_signals_to_reset(void);

// Reaps a child that the runtime has just started. The runtime says whether it holds the loop.
void scriptc_core_adopt_child(int32_t pid, const char *program, procstate_child_ended ended, void *data);

// For `process.getActiveResourcesInfo`.
struct scriptc_core_resources scriptc_core_active_resources(void);

// Keeps an island error, until it is released. `stack` gets the text by which the core knows it.
struct scriptc_core_original *scriptc_core_keep_original(const procstate_thrown *thrown, const char **stack);

void scriptc_core_release_original(struct scriptc_core_original *original);

// A fiber calls `main_stack` before it enters JavaScript, for the stack pointer at which the main
// stack was left.
void scriptc_core_follow_fibers(size_t (*main_stack)(void));

// Has the SIGSEGV handler offer each fault to `recover`, with its address and `ucontext_t`. If that
// returns true, the program goes on in that context.
void scriptc_core_on_fault(bool (*recover)(void *address, void *context));

// The current context, to be released later. It is null for the one with no store.
const void *scriptc_core_capture_context(void);

void scriptc_core_release_context(const void *context);

// Queues a microtask that runs in `context`.
void scriptc_core_queue_resumption(procstate_job job, void *data, const void *context);

// Runs `job` now, in `context`.
void scriptc_core_run_in_context(procstate_job job, void *data, const void *context);

// `site` gives the line of the compiled call in progress, or null. `list` calls `scriptc_core_add_holder`.
// Returns whether `procstate why` is watching.
bool scriptc_core_observe(const char *(*site)(void), void (*list)(void));

// Remembers that the call in progress has made a thing. `detail` may be null.
void scriptc_core_note_made(size_t key, const char *detail);

// Lists a thing that holds the loop. `kind` is a constant, and `socket` a descriptor or -1.
// With `is_closing`, something has begun to close it.
void scriptc_core_add_holder(const char *kind, size_t key, int32_t socket, bool is_closing);

// Compiled code is about to send a signal to its own process.
void scriptc_core_note_raise(int32_t number);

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

// For the runtime's spawns: the null-terminated `command` as it must be run. That is `command` itself,
// or else lasts until the next call.
const char *const *scriptc_core_restart(const char *node, const char *program, const char *const *command);

// The `environment` for the command that `scriptc_core_restart` has just changed. It lasts as long.
const char *const *scriptc_core_restart_environment(const char *const *environment);

scriptc_core_value scriptc_core_retain(scriptc_core_borrowed value);

void scriptc_core_release(scriptc_core_borrowed value);

// `undefined`, `null`, a boolean or a number. These need no release.
scriptc_core_value scriptc_core_primitive(procstate_kind kind, double number);

scriptc_core_value scriptc_core_text(const char *text, size_t length);

// For text that stays at its address for good. It crosses only once.
scriptc_core_value scriptc_core_constant(const char *text, size_t length);

// `json` must be valid.
scriptc_core_value scriptc_core_json(const char *json, size_t length);

// A `Buffer`.
scriptc_core_value scriptc_core_bytes(const uint8_t *bytes, size_t length);

// `items` alternates keys and values.
scriptc_core_value scriptc_core_object(size_t count, const scriptc_core_borrowed *items);

scriptc_core_value scriptc_core_array(size_t count, const scriptc_core_borrowed *items);

// Takes over `data`.
scriptc_core_value scriptc_core_function(scriptc_core_callback callback,
                                         procstate_job release,
                                         void *data,
                                         struct scriptc_core_signature signature);

// A pending promise, and its function `settle(fulfilled, value)`.
scriptc_core_value scriptc_core_promise(scriptc_core_value *settle);

procstate_kind scriptc_core_kind_of(scriptc_core_borrowed value);

// The value of a number or a boolean.
double scriptc_core_number_of(scriptc_core_borrowed value);

// The text of a string, if reading it needs no crossing, as for every empty one. Or else null.
const char *scriptc_core_known_text(scriptc_core_borrowed value, size_t *length);

// `String(value)`.
void *scriptc_core_text_of(scriptc_core_borrowed value, scriptc_core_copy copy);

void *scriptc_core_bytes_of(scriptc_core_borrowed value, scriptc_core_copy copy);

scriptc_core_value scriptc_core_perform(enum scriptc_core_operation operation,
                                        scriptc_core_borrowed first,
                                        scriptc_core_borrowed second,
                                        size_t count,
                                        const scriptc_core_borrowed *rest);

// Calls a function of `src/compile/in_binary/compiled_code.cjs`. `name` must be a literal.
scriptc_core_value scriptc_core_helper(const char *name,
                                       size_t count,
                                       const scriptc_core_borrowed *arguments);

// What the last call that failed threw. It is null if Node is not there to say.
scriptc_core_value scriptc_core_last_thrown(void);

// The island's own error that `thrown` stands for, or else a new one.
scriptc_core_value scriptc_core_error(const procstate_thrown *thrown);

// Has `share` called just after Node has loaded. From then on, `scriptc_core_tell_node` works.
void scriptc_core_when_node_loads(void (*share)(void));

// Loads Node with no call.
procstate_status scriptc_core_load_node(void);

// Calls the script's function `name` with the value of `json`, and with `function` unless that is null.
procstate_status scriptc_core_tell_node(const char *name,
                                        const char *json,
                                        const struct scriptc_core_receiver *function);

#endif  /* PROCSTATE_SCRIPTC_CORE_H */
