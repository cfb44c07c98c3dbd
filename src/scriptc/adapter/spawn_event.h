/* A child's `spawn` event, which comes in the tick after it has started. A part of scr_child.c. */
#ifndef PROCSTATE_SPAWN_EVENT_H
#define PROCSTATE_SPAWN_EVENT_H

/* A child whose tick has not run yet. Ticks run in order, so the oldest is always next. */
typedef struct Newborn {
  pid_t pid;
  ScrClosure **listeners;
  size_t count;
  struct Newborn *next;
} Newborn;

static Newborn *oldest_newborn, *youngest_newborn;

static void emit_spawn(void *data) {
  Newborn *newborn = data;
  oldest_newborn = newborn->next;
  for (size_t i = 0; i < newborn->count; i++) {
    if (!scr_exc_pending()) adapter_call(newborn->listeners[i]);
    scr_closure_release(newborn->listeners[i]);
  }
  free(newborn->listeners);
  free(newborn);
  adapter_leave();
}

static void expect_spawn_event(pid_t pid) {
  Newborn *newborn = adapter_allocate(sizeof *newborn);
  *newborn = (Newborn){.pid = pid};
  *(oldest_newborn ? &youngest_newborn->next : &oldest_newborn) = newborn;
  youngest_newborn = newborn;
  procstate_next_tick(emit_spawn, newborn);
}

void adapter_child_on_spawn(const ScrChild *child, ScrClosure *listener) {
  Newborn *newborn = oldest_newborn;
  while (newborn && newborn->pid != child->pid) newborn = newborn->next;
  if (!newborn) return;
  newborn->listeners = adapter_reallocate(newborn->listeners, (newborn->count + 1) * sizeof listener);
  newborn->listeners[newborn->count++] = scr_closure_retain(listener);
}

#endif
