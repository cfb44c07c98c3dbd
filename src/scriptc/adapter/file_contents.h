/* The parts of reading and writing a file that throw nothing, so that any thread may use them. */
#ifndef PROCSTATE_FILE_CONTENTS_H
#define PROCSTATE_FILE_CONTENTS_H

#include "node_errors.h"

int adapter_open_flags(const char *letters);

/* All that is left to read, or null with `errno` set. `size` is what to expect, or 0. The caller frees the result. */
uint8_t *adapter_read_all(int descriptor, size_t size, size_t *length);

/* Returns how much it wrote. If that is not all, `errno` says why. */
size_t adapter_write_all(int descriptor, const void *bytes, size_t length);

/* These are for the loop's thread, and take over what they are given. */
ScrBytes *adapter_into_bytes(uint8_t *data, size_t length);
ScrStr *adapter_into_text(ScrBytes *bytes);

#endif
