/* The two tables through which the core and the bridge to libnode call each other.
 *
 * The bridge exports one symbol, scr_node_bridge. Everything here runs on the thread that owns the
 * process's state, unless it says otherwise. src/node/abi.rs mirrors these layouts. */
#ifndef SCR_NODE_BRIDGE_H
#define SCR_NODE_BRIDGE_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SCR_NODE_BRIDGE_ABI 4

enum { SCR_UNDEFINED, SCR_NUMBER, SCR_TEXT, SCR_BYTES };

/* A JavaScript value. Booleans cross as 0 and 1. The data is borrowed: an argument's for the call,
 * and a result's until its receiver next calls the other side. */
typedef struct {
  uint32_t kind;
  double number;
  const char *data;
  size_t length;
} ScrValue;

typedef struct {
  int32_t fd;
  uint32_t events; /* 1 readable, 2 writable; 0 stops the handle */
} ScrIoChange;

typedef struct {
  bool alive;     /* native I/O holds the loop */
  bool ready;     /* the next poll must not block */
  bool quiet;     /* turns need not be reported until io_changed or some other io_dispatch */
  int64_t cap_ms; /* the poll must not block for longer than this; -1 for no limit */
  const ScrIoChange *changes;
  size_t change_count;
} ScrIoState;

/* Why io_dispatch is called, and what its subject is. */
enum {
  SCR_IO_CORE,            /* the core's own descriptor is readable */
  SCR_IO_DESCRIPTOR,      /* subject: a watched descriptor, which has these events */
  SCR_IO_BEFORE_CHILDREN, /* libuv is about to reap; answer true to hear of each child */
  SCR_IO_BEFORE_CHILD,    /* subject: the child that libuv is about to report */
  SCR_IO_AFTER_POLL,
  SCR_IO_AFTER_CHECK
};

typedef struct {
  uint32_t abi;
  /* A call from the host script, by its index in ScrNodeStart.requests: a listener change, a step
   * of an emit, a job to run, a call that has settled, a write. */
  void (*request)(uint32_t request, const ScrValue *arguments, size_t count, ScrValue *result);
  /* Node is about to end the process. */
  void (*exit)(int32_t status);
  void (*io_state)(bool before_poll, ScrIoState *state);
  bool (*io_dispatch)(uint32_t reason, int32_t subject, uint32_t events);
  /* The lowest address that JavaScript may use now, or 0 to leave V8's own limit. */
  uintptr_t (*stack_limit)(void);
} ScrNodeBridgeHost;

typedef struct {
  const char *name;
  const char *source;
  size_t length;
} ScrScript;

typedef struct {
  const char *const *arguments; /* Node's command line; the first becomes process.execPath */
  size_t argument_count;
  const ScrScript *scripts; /* the first loads the others */
  size_t script_count;
  const char *const *entries; /* the host script's functions that call and callback name by index */
  size_t entry_count;
  const char *const *requests;
  size_t request_count;
  int32_t core_descriptor;
  bool whole_program;    /* run what the command line names, as the node command does */
  bool inspector_signal; /* SIGUSR1 is free for Node */
  bool wasm_traps;       /* the SIGSEGV handler calls handle_trap */
  bool loop_has_polled;  /* the program's first poll phase has begun */
} ScrNodeStart;

/* The way into Node-API, which is null until the host script has opened it. */
typedef struct {
  void *env;     /* a napi_env */
  void *helpers; /* a napi_ref to the exports of values.cjs */
} ScrNodeApi;

/* What start and call return. */
enum {
  SCR_DONE,
  SCR_THREW,  /* the result is the error: a description from call, a message from start */
  SCR_STOPPED /* start: Node has printed its answer, and the result is the status to exit with;
                 call: execution is being terminated, or the stack is too full to say more */
};

/* The bits of status. */
enum { SCR_EXITING = 1, SCR_HOOKED = 2, SCR_ROOT_CONTEXT = 4, SCR_NO_MICROTASKS = 8 };

/* Where run_loop begins. */
enum { SCR_FROM_START, SCR_FROM_POLL, SCR_FROM_CHECK, SCR_FROM_TIMERS, SCR_FROM_NEXT_TURN };

typedef struct {
  /* These two stay first in every ABI, and are checked before any entry is called. */
  uint32_t abi;
  uint32_t node_module_version;

  /* Starts Node and hosts native I/O on its loop. */
  uint32_t (*start)(const ScrNodeStart *options, const ScrNodeBridgeHost *host, ScrValue *result);
  /* Calls the host script, and drains no queue. Jobs are scheduled and controlled this way. */
  uint32_t (*call)(uint32_t entry, const ScrValue *arguments, size_t count, ScrValue *result);
  /* Calls it as the loop would: a throw is uncaught, and otherwise a checkpoint follows.
   * Returns false if a throw cut either short. */
  bool (*callback)(uint32_t entry, const ScrValue *arguments, size_t count);
  uint32_t (*status)(void);
  const ScrNodeApi *api;
  /* Runs native code that uses Node-API, inside the scopes that this needs. */
  void (*enter)(void (*run)(void *data), void *data);
  /* Runs native code that JavaScript has called through Node-API. */
  void (*serve)(void (*run)(void *data), void *data);

  /* Reads io_state now, and not only before the next poll. */
  void (*io_changed)(void);
  bool (*watches_descriptor)(int32_t fd);
  /* While pinned, libuv neither installs nor removes its SIGCHLD handler. */
  void (*pin_sigchld)(bool pinned);
  bool (*turn_is_empty)(void);
  bool (*is_alive)(void);

  /* Runs the loop until nothing holds it. There is no entry for a single turn. */
  void (*run_loop)(uint32_t from);
  void (*emit_before_exit)(void);
  int32_t (*emit_exit)(void);
  /* Those three as the node command runs them. */
  int32_t (*run_program)(void);
  void (*stop)(void);

  /* Async-signal-safe, on any thread. */
  bool (*handle_trap)(int number, siginfo_t *info, void *context);
  int (*children_descriptor)(void);

  const void *inside_libnode;
} ScrNodeBridge;

const ScrNodeBridge *scr_node_bridge(void);

#ifdef __cplusplus
}
#endif

#endif
