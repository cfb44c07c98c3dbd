/* Sends the C streams that scriptc prints to through the core's ordered writers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "shared_process.h"

void __real_scr_console_log(size_t count, const ScrLogArg *arguments);
void __real_scr_console_error(size_t count, const ScrLogArg *arguments);

/* The code of a write's error, such as "EPIPE", or "". */
typedef char Code[24];

typedef struct WriteCallback {
  ScrClosure *closure;
  ScrFsRenameFn call;
  Code failure;
  struct WriteCallback *next;
} WriteCallback;

typedef struct {
  int descriptor;
  /* Those that wait for the core's queue, oldest first. */
  WriteCallback *first_callback, *last_callback;
  /* How the latest write failed, and the failure that is about to be emitted. */
  Code latest, emitting;
  bool has_ever_failed, waits_for_queue, console_waits;
  /* A write has failed and its tick has not run yet; one of the console's is among those. */
  bool is_failing, console_has_met_failure;
  bool console_listens, has_emitted;
  /* What has been written since the reader fell behind, and whether a write has said so. */
  size_t backlog;
  bool needs_drain;
  /* They emit the stream's events, once the program listens. */
  ScrClosure *emit_drain, *emit_error;
} Stream;

static Stream streams[] = {{.descriptor = STDOUT_FILENO}, {.descriptor = STDERR_FILENO}};
static bool in_console;

static void raise_failure(const Code code) {
  char message[8 + sizeof(Code)];
  snprintf(message, sizeof message, "write %s", code);
  adapter_raise_error_event(message);
}

static void tell_of_failure(ScrClosure *listener, const Code code) {
  raise_failure(code);
  ScrCaught *failure = scr_exc_take();
  ((void (*)(ScrClosure *, ScrError *))listener->fn)(listener, scr_error_retain(failure->payload));
  scr_caught_release(failure);
}

/* SIGPIPE is ignored, so it is the stream's `error` event that ends a program whose reader has left. */
static void emit_failure(void *data) {
  Stream *stream = data;
  if (stream->has_emitted) return;
  stream->has_emitted = true;
  if (stream->emit_error) tell_of_failure(stream->emit_error, stream->emitting);
  else if (!stream->console_listens) raise_failure(stream->emitting);
  stream->console_listens = false;
  adapter_leave();
}

/* The tick of a failed write. Node's console listens for the first failure only, and only until it next prints. */
static void end_failed_write(void *data) {
  Stream *stream = data;
  stream->console_listens |= stream->console_has_met_failure && !stream->has_emitted;
  stream->is_failing = stream->console_has_met_failure = stream->has_emitted = false;
  procstate_next_tick(emit_failure, stream);
}

static void fail(Stream *stream, const char *code, bool from_console) {
  snprintf(stream->latest, sizeof(Code), "%s", code);
  /* Node's stream knows nothing of a failure from before it loaded. */
  if (adapter_tell_node && !stream->has_ever_failed && !stream->emit_error && strcmp(code, "EPIPE") == 0) {
    char json[48];
    snprintf(json, sizeof json, "{\"fd\":%d,\"fromConsole\":%s}", stream->descriptor, from_console ? "true" : "false");
    adapter_tell_node("meetClosedPipe", json, NULL);
    return;
  }
  stream->console_has_met_failure |= from_console;
  if (!stream->is_failing) procstate_next_tick(end_failed_write, stream);
  stream->is_failing = stream->has_ever_failed = true;
  strcpy(stream->emitting, stream->latest);
}

static void run_write_callback(void *data) {
  WriteCallback *callback = data;
  if (callback->failure[0]) raise_failure(callback->failure);
  ScrCaught *failure = scr_exc_pending() ? scr_exc_take() : NULL;
  callback->call(callback->closure, failure ? failure->payload : NULL);
  scr_caught_release(failure);
  scr_closure_release(callback->closure);
  free(callback);
  adapter_leave();
}

static void queue_write_callbacks(Stream *stream, const char *code) {
  for (WriteCallback *callback = stream->first_callback; callback; callback = callback->next) {
    snprintf(callback->failure, sizeof(Code), "%s", code);
    procstate_next_tick(run_write_callback, callback);
  }
  stream->first_callback = NULL;
}

static void emit_drain(void *data) {
  const Stream *stream = data;
  if (stream->emit_drain) adapter_call(stream->emit_drain);
  adapter_leave();
}

static void queue_has_ended(void *data, const char *code) {
  Stream *stream = data;
  bool from_console = stream->console_waits;
  stream->waits_for_queue = stream->console_waits = false;
  if (stream->needs_drain && !code) procstate_next_tick(emit_drain, stream);
  stream->backlog = 0;
  stream->needs_drain = false;
  queue_write_callbacks(stream, code ? code : "");
  if (code) fail(stream, code, from_console);
}

static ssize_t write_to_core(void *data, const char *bytes, size_t length) {
  Stream *stream = data;
  procstate_status status = procstate_write(stream->descriptor, bytes, length);
  /* A worker thread prints only to report a trap. */
  if (status == PROCSTATE_WRONG_THREAD) return write(stream->descriptor, bytes, length);
  stream->latest[0] = '\0';
  if (in_console) stream->console_listens = false;
  if (status == PROCSTATE_SYSTEM) {
    const char *code = procstate_last_error()->code;
    fail(stream, code ? code : "EIO", in_console);
    return (ssize_t)length;
  }
  stream->console_waits |= in_console;
  if (!stream->waits_for_queue) {
    stream->waits_for_queue = true;
    scriptc_core_when_written(stream->descriptor, queue_has_ended, stream);
  }
  if (stream->waits_for_queue) stream->backlog += length;
  stream->needs_drain = stream->backlog >= HIGH_WATER_MARK;
  return (ssize_t)length;
}

void __wrap_scr_console_log(size_t count, const ScrLogArg *arguments) {
  in_console = true;
  __real_scr_console_log(count, arguments);
  in_console = false;
}

void __wrap_scr_console_error(size_t count, const ScrLogArg *arguments) {
  in_console = true;
  __real_scr_console_error(count, arguments);
  in_console = false;
}

static Stream *stream_of(double descriptor) { return &streams[descriptor == STDERR_FILENO]; }

/* A write with a callback compiles to a write of bytes, and then scr_process_write_callback. */
static Stream *just_written;

/* Says whether there is room for more. */
static bool write_to(double descriptor, const void *bytes, size_t length) {
  scr_stdio_write((int)descriptor, bytes, length);
  just_written = stream_of(descriptor);
  return !just_written->needs_drain && !just_written->latest[0];
}

bool __wrap_scr_proc_stream_write(double descriptor, const ScrStr *text) { return write_to(descriptor, text->data, text->len); }
bool __wrap_scr_process_stdout_write(const ScrStr *text) { return write_to(STDOUT_FILENO, text->data, text->len); }
bool __wrap_scr_process_stderr_write(const ScrStr *text) { return write_to(STDERR_FILENO, text->data, text->len); }

bool __wrap_scr_process_stdout_write_bytes(const ScrBytes *bytes, const ScrStr *encoding) {
  (void)encoding;
  return write_to(STDOUT_FILENO, bytes->data, bytes->len * scr_bytes_elem_size(bytes->elem));
}

bool __wrap_scr_process_stderr_write_bytes(const ScrBytes *bytes, const ScrStr *encoding) {
  (void)encoding;
  return write_to(STDERR_FILENO, bytes->data, bytes->len * scr_bytes_elem_size(bytes->elem));
}

void adapter_output_on_drain(double descriptor, ScrClosure *emit) { stream_of(descriptor)->emit_drain = scr_closure_retain(emit); }
void adapter_output_on_error(double descriptor, ScrClosure *emit) { stream_of(descriptor)->emit_error = scr_closure_retain(emit); }

/* It waits for a slow reader, which is how a program keeps pace with one. */
void scr_process_write_callback(ScrClosure *closure, ScrFsRenameFn call) {
  WriteCallback *callback = malloc(sizeof *callback);
  if (!callback) scr_trap("procstate: out of memory\n");
  *callback = (WriteCallback){.closure = closure, .call = call};
  Stream *stream = just_written;
  *(stream->first_callback ? &stream->last_callback->next : &stream->first_callback) = callback;
  stream->last_callback = callback;
  if (!stream->waits_for_queue) queue_write_callbacks(stream, stream->latest);
}

static FILE *open_stream(Stream *stream) {
  FILE *file = fopencookie(stream, "w", (cookie_io_functions_t){.write = write_to_core});
  if (!file) scr_trap("procstate: out of memory\n");
  return file;
}

void adapter_start_output(void) {
  stdout = open_stream(&streams[0]);
  stderr = open_stream(&streams[1]);
  setvbuf(stderr, NULL, _IOLBF, 0);
}
