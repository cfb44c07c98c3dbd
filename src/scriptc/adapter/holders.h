/* What `procstate why` is told of the runtime's sockets, children and watchers. */
#ifndef ADAPTER_HOLDERS_H
#define ADAPTER_HOLDERS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "scriptc_core.h"

/* Whether `procstate why` is watching. */
extern bool holders_are_wanted;

void holders_start(void);
/* `list` calls `scriptc_core_add_holder` for each thing of a unit that holds the loop. */
void holders_add_list(void (*list)(void));

/* A thing's key is its address, or one of these. No two kinds overlap. */
static inline uintptr_t holders_descriptor_key(int descriptor) { return ~(uintptr_t)descriptor; }
static inline uintptr_t holders_child_key(pid_t pid) { return ((uintptr_t)1 << 62) + (uintptr_t)pid; }

static inline void holders_note(uintptr_t key) {
  if (holders_are_wanted) scriptc_core_note_made(key, NULL);
}

void holders_note_child(pid_t pid, const char *program);

#endif
