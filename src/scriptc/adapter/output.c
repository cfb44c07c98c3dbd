/* Sends the C streams that scriptc prints to through the core's ordered writers. */
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#include "adapter.h"

/* The message of the failure that is about to be thrown, if there is one. */
static char failure[32];

static void throw_failure(void *unused) {
  (void)unused;
  adapter_raise_error_event(failure);
  failure[0] = '\0';
  adapter_leave();
}

/* SIGPIPE is ignored, so it is the stream's `error` event that ends a program whose reader has left. */
static void queue_failure(void) {
  const char *code = procstate_last_error()->code;
  snprintf(failure, sizeof failure, "write %s", code ? code : "EIO");
  procstate_next_tick(throw_failure, NULL);
}

static ssize_t write_to_core(void *descriptor, const char *bytes, size_t length) {
  procstate_status status = procstate_write((int)(intptr_t)descriptor, bytes, length);
  if (status == PROCSTATE_SYSTEM && !failure[0]) queue_failure();
  /* A worker thread prints only to report a trap. */
  if (status == PROCSTATE_WRONG_THREAD) return write((int)(intptr_t)descriptor, bytes, length);
  return (ssize_t)length;
}

static FILE *open_stream(intptr_t descriptor) {
  FILE *stream = fopencookie((void *)descriptor, "w", (cookie_io_functions_t){.write = write_to_core});
  if (!stream) scr_trap("procstate: out of memory\n");
  return stream;
}

void adapter_start_output(void) {
  stdout = open_stream(STDOUT_FILENO);
  stderr = open_stream(STDERR_FILENO);
  setvbuf(stderr, NULL, _IOLBF, 0);
}
