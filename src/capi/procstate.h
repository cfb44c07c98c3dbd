/* procstate's C ABI. Generated from src/capi by `UPDATE_HEADERS=1 cargo test --all-features headers`.
 *
 * The first thread to call a function owns the state, and callbacks run on it. Strings are UTF-8 and
 * end in a null byte. A pointer need last only for the call, unless it is a callback's `data`. */

#ifndef PROCSTATE_H
#define PROCSTATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The version of this interface, which is also the number in the shared library's name.
#define PROCSTATE_ABI_VERSION 1

// The registration leaves the list just before its first call.
#define PROCSTATE_ONCE 1

// The registration goes before those already there.
#define PROCSTATE_PREPEND 2

#define PROCSTATE_READABLE 1

#define PROCSTATE_WRITABLE 2

// The main body of a CommonJS script: ticks run before microtasks.
#define PROCSTATE_PHASE_MAIN 0

// The main body of an ES module: microtasks run before ticks.
#define PROCSTATE_PHASE_MODULE 1

// The timers that were due.
#define PROCSTATE_PHASE_TIMERS 2

// One batch of I/O.
#define PROCSTATE_PHASE_POLL 3

// The immediates.
#define PROCSTATE_PHASE_CHECK 4

// What a function returns. After any but `PROCSTATE_OK`, `procstate_last_error` says more.
typedef enum procstate_status {
  PROCSTATE_OK = 0,
  // A pointer that must be given was null.
  PROCSTATE_NULL_POINTER = 1,
  // An argument has a value that the function does not take.
  PROCSTATE_INVALID_ARGUMENT = 2,
  // The handle names nothing: its object has ended, or there never was one.
  PROCSTATE_STALE_HANDLE = 3,
  // The state belongs to the thread that first used it, and not to a fork.
  PROCSTATE_WRONG_THREAD = 4,
  // The function cannot be called from here.
  PROCSTATE_WRONG_PLACE = 5,
  // A system call failed. The error's `code` is the name of its errno.
  PROCSTATE_SYSTEM = 6,
  // A listener or island code threw.
  PROCSTATE_THROWN = 7,
  // Node could not be found, installed or started.
  PROCSTATE_NO_NODE = 8,
  // procstate has a bug.
  PROCSTATE_PANIC = 9,
} procstate_status;

// What `typeof` says of a value, except that `null` has a kind of its own.
typedef enum procstate_kind {
  PROCSTATE_KIND_UNDEFINED = 0,
  PROCSTATE_KIND_NULL = 1,
  PROCSTATE_KIND_BOOLEAN = 2,
  PROCSTATE_KIND_NUMBER = 3,
  PROCSTATE_KIND_STRING = 4,
  PROCSTATE_KIND_SYMBOL = 5,
  PROCSTATE_KIND_BIGINT = 6,
  PROCSTATE_KIND_OBJECT = 7,
  PROCSTATE_KIND_FUNCTION = 8,
} procstate_kind;

// Gets an event's name and a sentence on what is wrong with it. Both last until it returns.
typedef void (*procstate_finding)(void *data, const char *event, const char *problem);

// An error, or any other value that was thrown. In one that procstate gives you, `name` and
// `message` are never null. In one that you give, any field may be. An island error that you give
// back unchanged, while it lasts, is the very same object to the island.
typedef struct procstate_thrown {
  // Such as "TypeError". It is empty for a value that is not an error.
  const char *name;
  const char *message;
  // Such as "ENOENT", or null.
  const char *code;
  // The JavaScript stack of an error that the island made, or null.
  const char *stack;
  // The JSON text of a value that is not an error, or null.
  const char *json;
} procstate_thrown;

// A program to start. Every field but `program` may be left zero.
typedef struct procstate_command {
  // A name without a slash is looked up in the child's PATH. No shell is involved.
  const char *program;
  // The arguments after the program's name, up to a null pointer.
  const char *const *arguments;
  // "NAME=value" strings up to a null pointer, in place of this process's variables.
  const char *const *environment;
  // Where it starts, in place of this process's folder.
  const char *directory;
  // Three descriptors in place of this process's 0, 1 and 2, where -1 is /dev/null. They stay yours.
  const int32_t *stdio;
  // Whether it leads a new session.
  bool new_session;
} procstate_command;

// Told how a child ended: with `code` and a `signal` of 0, or by `signal` with a `code` of -1. If
// something else reaped the child, `code` is -1 and `signal` is 0.
typedef void (*procstate_child_ended)(void *data, int32_t code, int32_t signal);

// Names a timer, an immediate or a child until it has ended. 0 is never a handle.
typedef uint64_t procstate_handle;

// Gets either the JSON text of a call's awaited result, or what it threw. The other is null, and
// neither lasts after the return.
typedef void (*procstate_settled)(void *data, const char *result, const struct procstate_thrown *thrown);

// A callback that takes only the `data` that it was given with.
typedef void (*procstate_job)(void *data);

// What a listener is told. It lasts until the listener returns.
typedef struct procstate_event {
  // The name that was listened to.
  const char *name;
  // For "uncaughtException" and "unhandledRejection", the error or reason. Otherwise null.
  const struct procstate_thrown *thrown;
  // For a signal that arrived, its number. Otherwise 0.
  int32_t signal;
  // For "exit" and "beforeExit", the exit code. Otherwise 0.
  int32_t code;
  // Whether `thrown` is the reason of a rejection.
  bool from_promise;
} procstate_event;

typedef void (*procstate_listener)(void *data, const struct procstate_event *event);

// What a source is waiting for.
typedef struct procstate_source_state {
  // If not negative, the source is dispatched within this time. It starts as -1.
  double cap_ms;
  // Whether the source keeps the process alive. It starts as false.
  bool alive;
  // Whether it has work now that no descriptor announces. It starts as false.
  bool ready;
} procstate_source_state;

// The I/O of a foreign loop, which the core's loop polls before Node loads, and Node's after.
typedef struct procstate_source {
  // Fills in the state. It is asked often, and may call only `procstate_source_watch`.
  void (*state)(void *data, struct procstate_source_state *state);
  // Runs what is ready, without blocking. A checkpoint follows.
  procstate_job dispatch;
  // If not null, runs just before Node loads. A loop with queues and timers of its own gives what
  // they hold to the core here, in order, and uses the core's from then on.
  procstate_job hand_over;
  void *data;
} procstate_source;

// Names a JavaScript value until it is given to `procstate_value_release`. 0 is `undefined`, and
// needs no release. A function that gives a value also takes null for it, and then lets it go.
typedef uint64_t procstate_value;

// A function that JavaScript calls. The arguments' handles end when it returns, and so does the one
// that it returns, which may be an argument's. It throws with `procstate_throw`.
typedef procstate_value (*procstate_function)(void *data, size_t count, const procstate_value *arguments);

// Gets an awaited value, or else a `thrown` that is not null. Neither lasts after the return.
typedef void (*procstate_awaited)(void *data, procstate_value value, const struct procstate_thrown *thrown);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The `PROCSTATE_ABI_VERSION` that the library was built with. Any thread may call this.
uint32_t procstate_abi_version(void);

// Puts the process into the state in which Node starts: SIGPIPE ignored, inherited ignores and the
// mask cleared, low descriptors kept from children, and stdio restored at exit.
enum procstate_status procstate_adopt_node_startup(void);

// Writes to descriptor 1 or 2, in one order with the island's output. What a non-blocking
// descriptor does not take is queued, and flushed at exit.
enum procstate_status procstate_write(int32_t descriptor, const void *bytes, size_t length);

// Compares the core's lists, the island's and the kernel's dispositions, and calls `report` for
// each disagreement. The findings also go into the trace.
enum procstate_status procstate_audit(procstate_finding report, void *data);

// Makes the running callback throw a copy of `thrown` when it returns.
enum procstate_status procstate_throw(const struct procstate_thrown *thrown);

// Starts a child with default signal dispositions and an empty mask. It keeps this process alive,
// and the loop reaps it. `ended`, `child` and `pid` may be null.
enum procstate_status procstate_spawn(const struct procstate_command *command,
                                      procstate_child_ended ended,
                                      void *data,
                                      procstate_handle *child,
                                      uint32_t *pid);

// Sends a signal to a child. Once the child is reaped its handle is stale, so no other process
// that has come to have its id can be hit.
enum procstate_status procstate_kill(procstate_handle child, int32_t signal);

// Reads `process.exitCode`, which is 0 while it is unset. `is_set` may be null.
enum procstate_status procstate_exit_code(int32_t *code, bool *is_set);

// Sets `process.exitCode`, or unsets it if `code` is null.
enum procstate_status procstate_set_exit_code(const int32_t *code);

// `process.exit`: sets the code unless `code` is null, runs the "exit" listeners and ends the
// process. It returns only if a listener throws, or island code has replaced `process.exit` or
// `process.reallyExit`.
//
// The C library's `exit`, and a return from `main`, run the listeners too.
enum procstate_status procstate_exit(const int32_t *code);

// `ref` or `unref`: sets whether a timer, an immediate or a child keeps the process alive.
enum procstate_status procstate_set_ref(procstate_handle handle, bool holds);

// `hasRef`.
enum procstate_status procstate_has_ref(procstate_handle handle, bool *holds);

// Calls the export `name` of a module or package, and gives its result as JSON text, to be freed
// with `procstate_string_free`. `arguments` is a JSON array, or null for none.
//
// The first call loads Node, installing it if need be. A call drains no queue.
enum procstate_status procstate_call_sync(const char *specifier,
                                          const char *name,
                                          const char *arguments,
                                          char **result);

// Makes the same call at once. `settled` runs where a promise of the awaited result would settle,
// which is before this returns if the call throws at once. It also hears if Node cannot be loaded.
enum procstate_status procstate_call(const char *specifier,
                                     const char *name,
                                     const char *arguments,
                                     procstate_settled settled,
                                     void *data);

// Frees a result of `procstate_call_sync`, on any thread. Null is allowed.
void procstate_string_free(char *string);

// Sets the folder from which specifiers resolve. The default is the working directory at load.
enum procstate_status procstate_set_base(const char *directory);

// Says whether Node is loaded.
enum procstate_status procstate_node_is_loaded(bool *loaded);

// Has Node loaded from a folder that `procstate runtime` wrote, so that nothing is installed or
// compiled. A relative path starts at the executable's folder. It counts until Node has loaded.
enum procstate_status procstate_use_runtime(const char *folder);

// `process.nextTick`: runs `job` at the next checkpoint, before microtasks.
enum procstate_status procstate_next_tick(procstate_job job, void *data);

// `queueMicrotask`: runs `job` at the next checkpoint, in one queue with promise jobs.
enum procstate_status procstate_queue_microtask(procstate_job job, void *data);

// Runs the waiting ticks and microtasks of both sides, and reports unhandled rejections. A foreign
// loop calls this after each callback of its own, and a source between two of one dispatch.
enum procstate_status procstate_checkpoint(void);

// Registers `listener` with `data`, once more if that pair is registered already.
//
// `event` is a signal's name, "exit", "beforeExit", "uncaughtException" or "unhandledRejection".
// `flags` is 0, or `PROCSTATE_ONCE` and `PROCSTATE_PREPEND` or-ed together. `release`, if not null,
// gets `data` once for each call of this function, at the latest some time after the pair's last
// registration has gone. That holds for a call that fails too.
enum procstate_status procstate_on(const char *event,
                                   uint32_t flags,
                                   procstate_listener listener,
                                   procstate_job release,
                                   void *data);

// Removes the rightmost registration of `listener` with `data`, if there is one.
enum procstate_status procstate_off(const char *event, procstate_listener listener, void *data);

// Removes every registration of both sides for `event`.
enum procstate_status procstate_remove_all(const char *event);

// Counts the registrations of both sides for `event`.
enum procstate_status procstate_listener_count(const char *event, size_t *count);

// Plugs in a copy of `source`, for the rest of the process's life.
enum procstate_status procstate_add_source(const struct procstate_source *source);

// Inside a source's `state`, asks for a dispatch when `descriptor` is ready. `interest` is
// `PROCSTATE_READABLE`, `PROCSTATE_WRITABLE` or both. `generation` must change when the number
// comes to mean another file.
enum procstate_status procstate_source_watch(int32_t descriptor, uint32_t interest, uint64_t generation);

// Gives a descriptor that turns readable when `procstate_dispatch` has work. Do not read or close it.
enum procstate_status procstate_descriptor(int32_t *descriptor);

// For a foreign loop: serves signals, children and queued output, without blocking. The core's
// timers and immediates, and the island's I/O, run only under `procstate_run_from`.
enum procstate_status procstate_dispatch(void);

// Runs the loop until nothing holds it, and then the exit sequence. It returns only on failure.
//
// `finished` is the `PROCSTATE_PHASE_` that the program has just finished by itself.
enum procstate_status procstate_run_from(uint32_t finished);

// The error of this thread's last call that failed, or null if none has. It lasts until the next
// call that fails.
const struct procstate_thrown *procstate_last_error(void);

// `setTimeout`, or with `repeat`, `setInterval`.
//
// `elapsed_ms` is 0, except for a timer that a foreign loop hands over: there it is how much of the
// first delay has passed. `release`, if not null, gets `data` when the timer has ended. A timeout
// ends when its callback returns without having refreshed it. `timer` may be null.
enum procstate_status procstate_set_timer(double delay_ms,
                                          double elapsed_ms,
                                          bool repeat,
                                          procstate_job job,
                                          procstate_job release,
                                          void *data,
                                          procstate_handle *timer);

// Starts a timer's full delay again.
enum procstate_status procstate_refresh(procstate_handle timer);

// `setImmediate`. `release`, if not null, gets `data` when the immediate has run or is cleared.
// `immediate` may be null.
enum procstate_status procstate_set_immediate(procstate_job job,
                                              procstate_job release,
                                              void *data,
                                              procstate_handle *immediate);

// Ends a timer or an immediate.
enum procstate_status procstate_clear(procstate_handle handle);

// Gives the exports of a CommonJS module, an ES module or a package. It loads Node, as does every
// function that runs JavaScript.
enum procstate_status procstate_require(const char *specifier, procstate_value *exports);

// `import(specifier)`: gives a promise of the module, which may await at its top level.
enum procstate_status procstate_import(const char *specifier, procstate_value *promise);

// Gives `globalThis`.
enum procstate_status procstate_global(procstate_value *global);

// `object[key]`. An array's first element has the key "0".
enum procstate_status procstate_value_get(procstate_value object, const char *key, procstate_value *value);

// `object[key] = value`.
enum procstate_status procstate_value_set(procstate_value object, const char *key, procstate_value value);

// Calls `function` with `receiver` as its `this`.
enum procstate_status procstate_value_call(procstate_value function,
                                           procstate_value receiver,
                                           size_t count,
                                           const procstate_value *arguments,
                                           procstate_value *result);

// `new constructor(...arguments)`.
enum procstate_status procstate_value_construct(procstate_value constructor,
                                                size_t count,
                                                const procstate_value *arguments,
                                                procstate_value *result);

// Makes a function that JavaScript can call, at once or later. `release` runs once neither side can
// reach it, which takes a garbage collection.
enum procstate_status procstate_value_function(procstate_function function,
                                               procstate_job release,
                                               void *data,
                                               procstate_value *value);

// Runs `awaited` where `await value` would go on. The wait does not keep the process alive.
enum procstate_status procstate_value_await(procstate_value value, procstate_awaited awaited, void *data);

// Makes a pending promise, for a function that answers later. To settle it, call `settle` with two
// values: a true one and the result, or a false one and the reason.
enum procstate_status procstate_value_promise(procstate_value *promise, procstate_value *settle);

// Makes a number. Making a value never loads Node.
enum procstate_status procstate_value_number(double number, procstate_value *value);

// Makes a string from `length` bytes of UTF-8.
enum procstate_status procstate_value_string(const char *text, size_t length, procstate_value *value);

// Makes a `Buffer` with a copy of the bytes.
enum procstate_status procstate_value_bytes(const void *bytes, size_t length, procstate_value *value);

// Makes the value that JSON text spells, such as "{}", "[1, 2]", "true" or "null".
enum procstate_status procstate_value_json(const char *json, procstate_value *value);

// Gives a second handle to the same value, as for an argument that must outlast its callback.
enum procstate_status procstate_value_keep(procstate_value value, procstate_value *kept);

// Ends a handle.
enum procstate_status procstate_value_release(procstate_value value);

// Gives a value's kind.
enum procstate_status procstate_value_kind(procstate_value value, enum procstate_kind *kind);

// Gives a number, or a boolean as 0 or 1. Any other value is an invalid argument.
enum procstate_status procstate_value_to_number(procstate_value value, double *number);

// Gives `String(value)` as UTF-8 that ends in a null byte, to be freed with `free`. `length` may be null.
enum procstate_status procstate_value_to_string(procstate_value value, char **text, size_t *length);

// Gives a copy of the bytes of a `Buffer`, a typed array or an `ArrayBuffer`, to be freed with `free`.
enum procstate_status procstate_value_to_bytes(procstate_value value, uint8_t **bytes, size_t *length);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PROCSTATE_H */
