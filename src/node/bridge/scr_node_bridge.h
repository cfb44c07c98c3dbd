/* The two tables through which the core and the bridge to libnode call each other.
 *
 * The bridge exports scr_node_bridge and scr_node_looks. Everything here runs on the thread that owns
 * the process's state, unless it says otherwise. src/node/abi.rs mirrors these layouts. */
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

/* What holds until JavaScript next runs. */
typedef struct {
  bool exiting;        /* process.nextTick drops its callback */
  bool hooked;         /* async hooks are on, and must see every job */
  bool plain;          /* there is neither a hook nor an AsyncLocalStorage store */
  bool has_ticks;      /* ticks or rejections wait for a checkpoint */
  uint32_t immediates; /* not yet finished, and one more while Node runs its list */
} ScrStatus;

/* Why dispatch is called, and what its subject is. */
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
  /* A call from the host script, by its index in ScrNodeStart.requests: a listener change, a
   * job to run, a write. */
  void (*request)(uint32_t request, const ScrValue *arguments, size_t count, ScrValue *result);
  /* The microtask from queue_microtasks has come up. */
  void (*run_microtasks)(size_t count);
  /* Node is about to end the process. */
  void (*exit)(int32_t status);
  /* How many milliseconds the next poll may block, or -1 for no limit. */
  int64_t (*before_poll)(void);
  bool (*dispatch)(uint32_t reason, int32_t subject, uint32_t events);
  /* The lowest address that JavaScript may use now, or 0 to leave V8's own limit. */
  uintptr_t (*stack_limit)(void);
} ScrNodeBridgeHost;

typedef struct {
  const char *name;
  const char *source; /* must last as long as Node */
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
  const char *snapshot;   /* whole, made by this libnode, and in a mapping of a file */
  size_t snapshot_length; /* 0 for a start without one */
  uint32_t snapshot_tag;  /* V8's CachedDataVersionTag when it was made */
  const char *compile_cache; /* a folder for the compiled code of modules, or empty */
  int32_t core_descriptor;
  bool whole_program;    /* run what the command line names, as the node command does */
  bool inspector_signal; /* SIGUSR1 is free for Node */
  bool wasm_traps;       /* the SIGSEGV handler calls handle_trap */
  bool loop_has_polled;  /* the program's first poll phase has begun */
  const uint8_t *modules; /* those that a built binary carries, which last as long as the process */
  size_t modules_length;
} ScrNodeStart;

/* The way into Node-API, which is null until the host script has opened it. */
typedef struct {
  void *env;     /* a napi_env */
  void *helpers; /* a napi_ref to the exports of values.cjs */
} ScrNodeApi;

typedef void (*ScrRun)(void *data);
typedef void (*ScrServe)(void);
typedef void (*ScrFree)(void *data, size_t length, void *unused);

/* What start and call return. */
enum {
  SCR_DONE,
  SCR_THREW,  /* the result is the error: a description from call, a message from start */
  SCR_STOPPED /* start: Node has printed its answer, and the result is the status to exit with;
                 call: execution is being terminated, or the stack is too full to say more */
};

/* What run_loop runs. A turn is the poll, check and timers phases, even if nothing holds the loop. */
enum { SCR_RUN_TURN, SCR_RUN_CHECK, SCR_RUN_TIMERS, SCR_RUN_BEFORE_EXIT };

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
  ScrStatus (*status)(void);
  void (*queue_microtasks)(size_t count);
  const ScrNodeApi *api;
  /* Runs native code that uses Node-API, inside the scopes that this needs. */
  void (*enter)(ScrRun run, void *data);
  /* These three take and give a napi_value, so they need those scopes too. This one keeps `reader`
   * for read_tape, and gives a function with which JavaScript calls `serve`. */
  void *(*connect_values)(void *reader, ScrServe serve);
  /* Calls the reader. Null if it threw or was stopped. */
  void *(*read_tape)(void);
  /* A Buffer on these bytes. `free` gets them back, on any thread. */
  void *(*new_buffer)(void *data, size_t length, ScrFree free);

  /* Whether native work keeps the loop alive. */
  void (*set_held)(bool held);
  /* events: 1 readable, 2 writable; 0 stops watching. */
  void (*watch)(int32_t fd, uint32_t events);
  bool (*is_watching)(int32_t fd);
  /* While pinned, libuv neither installs nor removes its SIGCHLD handler. */
  void (*pin_sigchld)(bool pinned);
  /* Whether libuv waits for this process. */
  bool (*has_child)(int32_t pid);
  bool (*is_alive)(void);

  void (*run_loop)(uint32_t part);
  int32_t (*emit_exit)(void);
  /* The loop and the exit events, as the node command runs them. */
  int32_t (*run_program)(void);
  void (*stop)(void);

  /* On any thread: stops the running JavaScript. With false, on the owner: lets it run again. */
  void (*terminate)(bool on);

  /* Async-signal-safe, on any thread. */
  bool (*handle_trap)(int number, siginfo_t *info, void *context);
  int (*children_descriptor)(void);

  const void *inside_libnode;
} ScrNodeBridge;

const ScrNodeBridge *scr_node_bridge(void);

/* What kind of code the running JavaScript is in. Loading is anywhere above Node's module loaders. */
enum { SCR_IN_PROGRAM, SCR_IN_NODE, SCR_IN_LOADING, SCR_IN_HOST };

/* Looking at JavaScript from inside it. The bridges of older runtime folders lack this table. */
typedef struct {
  /* On any thread: has the owner call `look` in the middle of the JavaScript that it next runs. */
  void (*ask)(void (*look)(void));
  /* Calls the host script in the async context of that JavaScript. 0 if it gives no number. */
  double (*call)(uint32_t entry, double argument);
  /* With past_host, the host script's frames on top of the stack do not count. */
  uint32_t (*place)(bool past_host);
  /* Before a stop. If a promise job is running, keeps those behind it, which V8 would drop, and
   * calls `unwound` once that job is over. Returns false if it cannot. */
  bool (*save_jobs)(void (*unwound)(void));
  /* Whether it is known that no microtask waits behind the one that is running. */
  bool (*has_no_microtasks)(void);
} ScrNodeLooks;

const ScrNodeLooks *scr_node_looks(void);

#ifdef __cplusplus
}
#endif

#endif
