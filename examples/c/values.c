/* Gives Node some bytes to compress, and a C function to call with the result.
 *
 *   procstate install-lib prefix
 *   cc values.c -Iprefix/include prefix/lib/libprocstate.a -static-libgcc -lm -o values
 */
#include <procstate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(procstate_status status) {
  if (status == PROCSTATE_OK) return;
  fprintf(stderr, "values: %s\n", procstate_last_error()->message);
  exit(1);
}

static procstate_value zlib;

/* zlib[name](...arguments) */
static procstate_value call_zlib(const char *name, size_t count, const procstate_value *arguments) {
  procstate_value method, result;
  check(procstate_value_get(zlib, name, &method));
  check(procstate_value_call(method, zlib, count, arguments, &result));
  check(procstate_value_release(method));
  return result;
}

/* Node calls this from its loop, with (error, buffer). */
static procstate_value compressed(void *original, size_t count, const procstate_value *arguments) {
  if (count < 2) {
    procstate_throw(&(procstate_thrown){.message = "the bytes could not be compressed"});
    return 0;
  }
  uint8_t *bytes;
  size_t length;
  procstate_value restored = call_zlib("gunzipSync", 1, &arguments[1]);
  check(procstate_value_to_bytes(restored, &bytes, &length));
  printf("%zu bytes came back %s\n", length, memcmp(bytes, original, length) == 0 ? "the same" : "changed");
  free(bytes);
  check(procstate_value_release(restored));
  return 0; /* undefined */
}

int main(void) {
  static uint8_t original[4096];
  for (size_t i = 0; i < sizeof original; i++) original[i] = (uint8_t)(i % 7);

  procstate_value arguments[2];
  check(procstate_require("node:zlib", &zlib));
  check(procstate_value_bytes(original, sizeof original, &arguments[0]));
  check(procstate_value_function(compressed, NULL, original, &arguments[1]));
  call_zlib("gzip", 2, arguments);
  /* Node holds both for as long as it needs them. */
  check(procstate_value_release(arguments[0]));
  check(procstate_value_release(arguments[1]));
  check(procstate_run_from(PROCSTATE_PHASE_MAIN));
}
