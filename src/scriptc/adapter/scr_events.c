/* scriptc's stdin. The runtime reads it until the island uses `process.stdin`. Then compiled listeners
 * move to that stream, so that each side gets every chunk. */
#include <sys/epoll.h>

#include "holders.h"
#include "shared_process.h"

static void start_slot(void);

/* With signals and `exit` taken away, stdin is all that is left of this unit. */
#define scr_loop_set_events(pending, watching, serve, descriptors) \
  ((void)(pending), (void)(watching), (void)(serve), (void)(descriptors), start_slot())

#include <scr_events.c>

typedef void DataThunk(ScrClosure *closure, ScrBytes *chunk);

/* As in Node, the first `data` listener starts the flow for good, and closing readline pauses it. */
static enum { UNTOUCHED, FLOWING, PAUSED } flow;

/* A listener on Node's stream. The thunk says how its closure is called; `end` has none. */
typedef struct {
  ScrClosure *closure;
  DataThunk *data_thunk;
  ScrChildErrFn error_thunk;
} Listener;

static void hear_from_node(void *data, const char *bytes, size_t length) {
  const Listener *listener = data;
  if (listener->data_thunk) {
    ScrBytes *chunk = scr_bytes_new(SCR_BYTES_U8, (double)length);
    memcpy(chunk->data, bytes, length);
    listener->data_thunk(listener->closure, chunk);
    scr_bytes_release(chunk);
  } else if (listener->error_thunk) {
    ScrStr *message = scr_str_new(bytes, length);
    listener->error_thunk(listener->closure, message);
    scr_str_release(message);
  } else {
    adapter_call(listener->closure);
  }
  adapter_leave_turn();
}

static void release_listener(void *listener) {
  scr_closure_release(((Listener *)listener)->closure);
  free(listener);
}

/* Takes over the closure. */
static void listen_in_node_to(const char *event, Listener listener, bool once) {
  Listener *kept = malloc(sizeof *kept);
  if (!kept) scr_events_oom();
  *kept = listener;
  char json[80];
  snprintf(json, sizeof json, "{\"event\":\"%s\",\"once\":%s,\"key\":%zu}", event, once ? "true" : "false",
           (size_t)listener.closure);
  adapter_tell_node("onStdin", json, &(scriptc_core_receiver){hear_from_node, release_listener, kept});
}

static void listen_in_node(Listener listener, bool once) {
  listen_in_node_to(listener.data_thunk ? "data" : listener.error_thunk ? "error" : "end", listener, once);
}

/* Emits the `close` event, if the program listens and that has not happened yet. */
static ScrClosure *emit_close;

static void set_flow(bool flowing) {
  flow = flowing ? FLOWING : PAUSED;
  if (adapter_stdin_is_shared) adapter_tell_node("controlStdin", flowing ? "\"resume\"" : "\"pause\"", NULL);
}

static void take_chunk(void *promise, const char *bytes, size_t length) {
  ScrBytes *chunk = scr_bytes_new(SCR_BYTES_U8, (double)length);
  memcpy(chunk->data, bytes, length);
  scr_promise_fulfill_ref(promise, chunk, scr_bytes_retain_v, scr_bytes_release_v, NULL);
  adapter_leave();
}

/* Takes over the promise. */
static void await_chunk_in_node(ScrPromise *promise) {
  adapter_tell_node("nextStdinChunk", "null", &(scriptc_core_receiver){take_chunk, scr_promise_release_v, promise});
}

/* Keeps the runtime reading when no listener is left. */
static void discard(ScrClosure *self, ScrBytes *chunk) { (void)self, (void)chunk; }

static void hand_over(void *unused, const char *bytes, size_t length) {
  (void)unused, (void)bytes, (void)length;
  adapter_stdin_is_shared = true;
  for (const ScrStdinDataL *each = scr_stdin_data; each < scr_stdin_data + scr_stdin_ndata; each++) {
    if (each->fn != discard) listen_in_node((Listener){scr_closure_retain(each->cb), each->fn, NULL}, each->once);
  }
  for (const ScrStdinEndL *each = scr_stdin_end; each < scr_stdin_end + scr_stdin_nend; each++) {
    if (!scr_stdin_eof) listen_in_node((Listener){scr_closure_retain(each->cb), NULL, NULL}, each->once);
  }
  for (const ScrStdinErrL *each = scr_stdin_err; each < scr_stdin_err + scr_stdin_nerr; each++) {
    listen_in_node((Listener){scr_closure_retain(each->cb), NULL, each->fn}, each->once);
  }
  if (emit_close) listen_in_node_to("close", (Listener){emit_close, NULL, NULL}, true);
  emit_close = NULL;
  if (scr_stdin_waiter) await_chunk_in_node(scr_stdin_waiter);
  scr_stdin_waiter = NULL;
  scr_stdin_drop_listeners();
  if (scr_stdin_ended()) adapter_tell_node("controlStdin", "\"destroy\"", NULL);
  else if (flow != UNTOUCHED) set_flow(flow == FLOWING);
  adapter_leave();
}

static void share(void) { adapter_tell_node("whenStdinIsUsed", "null", &(scriptc_core_receiver){.call = hand_over}); }

void __wrap_scr_stdin_on_data(ScrClosure *closure, DataThunk *thunk, bool once) {
  /* Only readline's listener is its own thunk. */
  bool is_readline = closure->fn == (void *)thunk;
  if (adapter_stdin_is_shared) {
    listen_in_node((Listener){closure, thunk, NULL}, once);
  } else {
    if (scr_stdin_ndata == 0) scr_stdin_on_data(scr_closure_new(NULL, 0), discard, false);
    scr_stdin_on_data(closure, thunk, once);
    if (flow == UNTOUCHED) flow = FLOWING;
  }
  if (is_readline) set_flow(true);
}

/* Only readline's `close` does this. */
void __wrap_scr_stdin_remove_data(ScrClosure *closure) {
  char key[24];
  snprintf(key, sizeof key, "%zu", (size_t)closure);
  if (adapter_stdin_is_shared) adapter_tell_node("offStdinData", key, NULL);
  else scr_stdin_remove_data(closure);
  set_flow(false);
}

void __wrap_scr_stdin_on_end(ScrClosure *closure, bool once) {
  if (adapter_stdin_is_shared) listen_in_node((Listener){closure, NULL, NULL}, once);
  else scr_stdin_on_end(closure, once);
}

void __wrap_scr_stdin_on_error(ScrClosure *closure, ScrChildErrFn thunk, bool once) {
  if (adapter_stdin_is_shared) listen_in_node((Listener){closure, NULL, thunk}, once);
  else scr_stdin_on_error(closure, thunk, once);
}

void adapter_stdin_on_close(ScrClosure *emit) {
  if (adapter_stdin_is_shared) listen_in_node_to("close", (Listener){scr_closure_retain(emit), NULL, NULL}, true);
  else if (!scr_stdin_ended()) emit_close = scr_closure_retain(emit);
}

void adapter_stdin_set_flowing(bool flowing) {
  bool is_read = adapter_stdin_is_shared || scr_stdin_ndata > 0;
  if (flowing && !is_read) scr_stdin_on_data(scr_closure_new(NULL, 0), discard, false);
  set_flow(flowing);
}

ScrPromise * __wrap_scr_stdin_next_chunk(void) {
  if (adapter_stdin_is_shared) {
    ScrPromise *promise = scr_promise_new();
    await_chunk_in_node(scr_promise_retain(promise));
    return promise;
  }
  /* The runtime gives an iterator a chunk only when no listener takes it. */
  if (scr_stdin_ndata == 1 && scr_stdin_data[0].fn == discard) scr_stdin_remove_data(scr_stdin_data[0].cb);
  if (scr_stdin_ndata == 0) flow = UNTOUCHED;
  return scr_stdin_next_chunk();
}

static bool is_reading(void) { return flow != PAUSED && scr_stdin_pending(); }

/* Stdin is watched through a set of its own, as libuv would make the shared descriptor non-blocking. */
static int stdin_set = -1;
static bool stdin_is_file;

static int descriptor(void) {
  if (!is_reading()) return -1;
  if (stdin_set < 0) {
    stdin_set = epoll_create1(EPOLL_CLOEXEC);
    struct epoll_event readable = {.events = EPOLLIN};
    stdin_is_file = epoll_ctl(stdin_set, EPOLL_CTL_ADD, STDIN_FILENO, &readable) != 0;
  }
  return stdin_set;
}

/* Node leaves a file open at its end. */
static bool is_closing(void) { return emit_close && (scr_stdin_destroyed || (scr_stdin_eof && !stdin_is_file)); }

static bool is_pending(void) { return is_reading() || is_closing(); }

static bool is_ready(void) { return is_closing() || (descriptor() >= 0 && stdin_is_file); }

static void serve(void) {
  if (is_reading()) scr_stdin_service();
  if (!is_closing() || !adapter_checkpoint() || !emit_close) return;
  ScrClosure *emit = emit_close;
  emit_close = NULL;
  adapter_call(emit);
  scr_closure_release(emit);
}

static void list_holders(void) {
  if (is_reading()) scriptc_core_add_holder("stdin", 0, -1, false);
}

static void start_slot(void) {
  if (!adapter_program.reads_stdin) return;
  holders_add_list(list_holders);
  adapter_add_slot((AdapterSlot){.pending = is_pending, .ready = is_ready, .dispatch = serve, .descriptor = descriptor});
  adapter_share_stdin = share;
  /* A forked program has loaded Node already. */
  if (adapter_tell_node) share();
}
