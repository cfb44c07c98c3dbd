/* Sends the C streams that scriptc prints to through the core's ordered writers. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "shared_process.h"

void __real_scr_console_log(size_t count, const ScrLogArg *arguments);
void __real_scr_console_error(size_t count, const ScrLogArg *arguments);

typedef struct {
  int descriptor;
  /* The message of the failure that is about to be emitted, if there is one. */
  char failure[32];
  bool console_has_met_failure, has_failed_before;
} Stream;

static Stream streams[] = {{.descriptor = STDOUT_FILENO}, {.descriptor = STDERR_FILENO}};
static bool in_console;

/* SIGPIPE is ignored, so it is the stream's `error` event that ends a program whose reader has left.
 * Node's console listens for that event, but only for the first one. */
static void emit_failure(void *data) {
  Stream *stream = data;
  if (stream->has_failed_before || !stream->console_has_met_failure) adapter_raise_error_event(stream->failure);
  stream->has_failed_before = true;
  stream->failure[0] = '\0';
  adapter_leave();
}

static void note_failure(Stream *stream, const char *code) {
  if (adapter_tell_node && strcmp(code, "EPIPE") == 0) {
    char json[48];
    snprintf(json, sizeof json, "{\"fd\":%d,\"fromConsole\":%s}", stream->descriptor, in_console ? "true" : "false");
    adapter_tell_node("meetClosedPipe", json, NULL);
    return;
  }
  stream->console_has_met_failure |= in_console;
  if (stream->failure[0]) return;
  snprintf(stream->failure, sizeof stream->failure, "write %s", code);
  procstate_next_tick(emit_failure, stream);
}

static ssize_t write_to_core(void *data, const char *bytes, size_t length) {
  Stream *stream = data;
  procstate_status status = procstate_write(stream->descriptor, bytes, length);
  if (status == PROCSTATE_SYSTEM) note_failure(stream, procstate_last_error()->code ? procstate_last_error()->code : "EIO");
  /* A worker thread prints only to report a trap. */
  if (status == PROCSTATE_WRONG_THREAD) return write(stream->descriptor, bytes, length);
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
