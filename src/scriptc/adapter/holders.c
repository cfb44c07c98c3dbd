/* What `procstate why` is told of compiled code: its lines, its raises and what holds the loop. */
#include "holders.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "adapter.h"

/* "FILE:LINE" while compiled code is in one of the calls that `source_lines.cjs` names. */
const char *adapter_site;
bool holders_are_wanted;

/* A unit's list function, or an open file watcher. */
typedef struct Entry {
  void (*list)(void);
  const ScrWatcher *watcher;
  struct Entry *next;
} Entry;
static Entry *entries;

static void add(Entry entry) {
  Entry *kept = holders_are_wanted ? malloc(sizeof *kept) : NULL;
  if (!kept) return;
  entry.next = entries;
  *(entries = kept) = entry;
}

static const char *current_site(void) { return adapter_site; }

static void list_all(void) {
  for (const Entry *entry = entries; entry; entry = entry->next) {
    if (entry->list) entry->list();
    else scriptc_core_add_holder("watcher", (uintptr_t)entry->watcher, -1, false);
  }
}

void holders_start(void) { holders_are_wanted = scriptc_core_observe(current_site, list_all); }

void holders_add_list(void (*list)(void)) { add((Entry){.list = list}); }

void holders_note_child(pid_t pid, const char *program) {
  if (!holders_are_wanted) return;
  char detail[NAME_MAX + sizeof " as process 4194304"];
  snprintf(detail, sizeof detail, "%.*s as process %d", NAME_MAX, program, pid);
  scriptc_core_note_made(holders_child_key(pid), detail);
}

ScrWatcher *__real_scr_fs_watch(ScrStr *path, ScrClosure *listener, ScrWatchFn call);
void __real_scr_watcher_close(ScrWatcher *watcher);
int __real_kill(pid_t pid, int signal);

ScrWatcher * __wrap_scr_fs_watch(ScrStr *path, ScrClosure *listener, ScrWatchFn call) {
  ScrWatcher *watcher = __real_scr_fs_watch(path, listener, call);
  if (watcher && holders_are_wanted) {
    scriptc_core_note_made((uintptr_t)watcher, path->data);
    add((Entry){.watcher = watcher});
  }
  return watcher;
}

void __wrap_scr_watcher_close(ScrWatcher *watcher) {
  Entry **link = &entries;
  while (*link && (*link)->watcher != watcher) link = &(*link)->next;
  Entry *closed = *link;
  if (closed) *link = closed->next;
  free(closed);
  __real_scr_watcher_close(watcher);
}

int __wrap_kill(pid_t pid, int signal) {
  if (holders_are_wanted && adapter_site && pid == getpid()) scriptc_core_note_raise(signal);
  return __real_kill(pid, signal);
}
