/* scriptc's children. The runtime starts them and serves their pipes; the core reaps them. */
#include <signal.h>
#include <spawn.h>
#include <stdint.h>

#include "adapter.h"
#include "error_events.h"

static void report_exit(void *pid, int32_t code, int32_t signal);
static void report_failure(void *unused);

/* The runtime passes attributes exactly when it will not wait for the child by itself. */
static int spawn(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *requested, char *const *arguments, char *const *environment) {
  short flags = 0;
  if (requested) posix_spawnattr_getflags(requested, &flags);

  /* Node's children start with default dispositions and an empty mask. */
  const sigset_t reset = {{scriptc_core_signals_to_reset()}}, none = {{0}};
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &reset);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, flags | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  int error = posix_spawnp(pid, file, actions, &attributes, arguments, environment);
  posix_spawnattr_destroy(&attributes);

  if (!requested) return error;
  if (error) procstate_next_tick(report_failure, NULL);
  else scriptc_core_adopt_child(*pid, file, report_exit, (void *)(intptr_t)*pid);
  return error;
}

/* The core watches the child, so the runtime need not. */
static int no_pidfd(pid_t pid, unsigned flags) {
  (void)pid, (void)flags;
  return -1;
}

#define posix_spawnp spawn
#define pidfd_open no_pidfd

#include <scr_child.c>

/* Takes the oldest child in `state` out of the runtime's list, which has the newest first. */
static ScrChild *take_child(ScrChildState state, pid_t pid) {
  ScrChild **oldest = NULL;
  for (ScrChild **link = &scr_children; *link; link = &(*link)->next) {
    if ((*link)->state == state && (*link)->pid == pid) oldest = link;
  }
  ScrChild *child = *oldest;
  *oldest = child->next;
  child->next = NULL;
  return child;
}

static void report_exit(void *pid, int32_t code, int32_t signal) {
  ScrChild *child = take_child(SCR_CHILD_RUNNING, (pid_t)(intptr_t)pid);
  child->state = SCR_CHILD_EXITED;
  child->exit_signal = signal ? scr_signal_name(signal) : NULL;
  /* Node reports a death by a signal that has no name as code 0. */
  child->has_code = !child->exit_signal;
  child->code = code < 0 ? 0 : code;
  scr_child_settle(child);
  adapter_leave_turn();
}

static void report_failure(void *unused) {
  (void)unused;
  ScrChild *child = take_child(SCR_CHILD_SPAWN_FAILED, 0);
  if (child->n_err == 0 && !child->exec_cb) {
    scr_child_on_error(child, adapter_rethrowing_listener(), scr_child_err_thunk_error);
  }
  scr_child_settle(child);
  adapter_leave();
}

static bool pipes_ready(void) {
  for (const ScrChildWriter *writer = scr_child_writers; writer; writer = writer->next) {
    if (writer->drain_pending || writer->finish_pending || writer->error_pending) return true;
  }
  for (const ScrChild *child = scr_children_closing; child; child = child->next) {
    if (scr_child_close_ready(child)) return true;
  }
  return scr_children_ready();
}

/* The runtime's set holds the pipes that it reads. A full one that it writes joins for one event. */
static int pipes_descriptor(void) {
  if (scr_child_streams_watching == 0 && !scr_child_writers_pending()) return -1;
  if (scr_child_ep < 0) scr_child_ep = epoll_create1(EPOLL_CLOEXEC);
  for (const ScrChildWriter *writer = scr_child_writers; writer; writer = writer->next) {
    if (scr_child_writer_queued(writer) == 0) continue;
    struct epoll_event writable = {.events = EPOLLOUT | EPOLLONESHOT};
    if (epoll_ctl(scr_child_ep, EPOLL_CTL_MOD, writer->fd, &writable) != 0) {
      epoll_ctl(scr_child_ep, EPOLL_CTL_ADD, writer->fd, &writable);
    }
  }
  return scr_child_ep;
}

static void serve_pipes(void) {
  struct epoll_event consumed[64];
  epoll_wait(scr_child_ep, consumed, 64, 0);
  scr_ipc_service();
  if (adapter_checkpoint()) scr_child_writers_service();
  if (adapter_checkpoint()) scr_child_streams_service();
  if (adapter_checkpoint()) scr_children_closing_poll();
}

void adapter_start_children(void) {
  adapter_add_slot((AdapterSlot){.pending = scr_children_reffed_pending,
                                 .ready = pipes_ready,
                                 .dispatch = serve_pipes,
                                 .descriptor = pipes_descriptor});
}
