/* scriptc's I/O slots, each as a source of the core. */
#include <stdlib.h>
#include <sys/epoll.h>

#include "adapter.h"

enum { POLL_INTERVAL_MS = 1 };

/* A unit asks this when it has more to do after a batch. It then yields to the core's checkpoint. */
bool scr_loop_has_ready(void) { return true; }

static void read_state(void *data, procstate_source_state *state) {
  const AdapterSlot *slot = data;
  state->alive = slot->pending();
  state->ready = slot->ready && slot->ready();
  if (slot->polled && state->alive) state->cap_ms = POLL_INTERVAL_MS;
  int descriptor = slot->descriptor ? slot->descriptor() : -1;
  if (descriptor >= 0) procstate_source_watch(descriptor, PROCSTATE_READABLE, 0);
}

static void dispatch(void *data) {
  const AdapterSlot *slot = data;
  /* The set is level-triggered, so counting its events takes none away. */
  struct epoll_event events[EVENTS_PER_TURN];
  int count = slot->single_events ? epoll_wait(slot->descriptor(), events, EVENTS_PER_TURN, 0) : 1;
  do slot->dispatch();
  while (--count > 0 && adapter_checkpoint());
  adapter_leave_turn();
}

void adapter_add_slot(AdapterSlot slot) {
  AdapterSlot *kept = malloc(sizeof *kept);
  if (!kept) scr_trap("procstate: out of memory\n");
  *kept = slot;
  procstate_add_source(&(procstate_source){.state = read_state, .dispatch = dispatch, .data = kept});
}

void scr_loop_set_watch(bool (*pending)(void), void (*serve)(void), int (*descriptor)(void)) {
  adapter_add_slot((AdapterSlot){.pending = pending, .dispatch = serve, .descriptor = descriptor});
}
