/* scriptc's children. The runtime starts them and serves their pipes; the core reaps them. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <unistd.h>

#include "error_events.h"
#include "executables.h"
#include "holders.h"
#include "node_errors.h"
#include "shared_process.h"

static void report_exit(void *pid, int32_t code, int32_t signal);
static void report_failure(void *unused);
static void expect_spawn_event(pid_t pid);

/* What the runtime has prepared for the next child. */
static struct {
  /* The descriptor that each of its 0, 1 and 2 is a copy of, or -1. */
  int stdio[3];
  /* Why a pipe could not be made, or 0. */
  int pipe_error;
} next_child = {.stdio = {0, 1, 2}};

static int add_copy(posix_spawn_file_actions_t *actions, int source, int target) {
  next_child.stdio[target] = source;
  return posix_spawn_file_actions_adddup2(actions, source, target);
}

static int add_open(posix_spawn_file_actions_t *actions, int target, const char *path, int flags, mode_t mode) {
  next_child.stdio[target] = -1;
  return posix_spawn_file_actions_addopen(actions, target, path, flags, mode);
}

/* With no pipe, the runtime aborts or starts the child without it. In Node the spawn fails. */
static int pipe_for_child(int ends[2]) {
  if (pipe(ends) == 0) return 0;
  next_child.pipe_error = errno;
  ends[0] = ends[1] = -1;
  return 0;
}

/* Node leaves its stdio non-blocking, and a terminal close-on-exec. Its children get neither. */
static void hand_down_stdio(posix_spawn_file_actions_t *actions) {
  for (int target = 0; target < 3; target++) {
    int source = next_child.stdio[target], flags = source < 0 ? -1 : fcntl(source, F_GETFL);
    if (flags < 0) continue;
    if (flags & O_NONBLOCK) fcntl(source, F_SETFL, flags & ~O_NONBLOCK);
    if (source == target) posix_spawn_file_actions_adddup2(actions, target, target);
  }
}

/* `process.execPath` with `process.argv[1]` starts this program again. */
static char *const *as_restart(char *const *command) {
  ScrStr *binary = scr_process_exec_path(), *main_file = adapter_main_file();
  command = (char *const *)scriptc_core_restart(binary->data, main_file->data, (const char *const *)command);
  scr_str_release(main_file);
  scr_str_release(binary);
  return command;
}

/* The runtime passes attributes exactly when it will not wait for the child by itself. */
static int spawn(pid_t *pid, const char *file, posix_spawn_file_actions_t *actions,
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
  hand_down_stdio(actions);
  int error = next_child.pipe_error;
  char *const *command = as_restart(arguments);
  if (command != arguments) {
    environment = (char *const *)scriptc_core_restart_environment((const char *const *)environment);
  }
  if (!error) error = start_executable(&(Start){pid, actions, &attributes, command, environment});
  posix_spawnattr_destroy(&attributes);
  next_child = (__typeof__(next_child)){.stdio = {0, 1, 2}};

  if (!requested) return error;
  if (error) {
    procstate_next_tick(report_failure, NULL);
    return error;
  }
  holders_note_child(*pid, file);
  expect_spawn_event(*pid);
  scriptc_core_adopt_child(*pid, file, report_exit, (void *)(intptr_t)*pid);
  return 0;
}

/* The core watches the child, so the runtime need not. */
static int no_pidfd(pid_t pid, unsigned flags) {
  (void)pid, (void)flags;
  return -1;
}

/* The runtime reads a pipe until it is empty, which a busy child can keep it from ever being. */
static enum { UNLIMITED, ONE_READ, HAS_READ, IS_EMPTY } reading;

static ssize_t read_in_turn(int descriptor, void *bytes, size_t room) {
  if (reading == UNLIMITED) return read(descriptor, bytes, room);
  if (reading != ONE_READ) return errno = EAGAIN, -1;
  ssize_t count = read(descriptor, bytes, room);
  reading = count > 0 ? HAS_READ : IS_EMPTY;
  return count;
}

/* Only that function's reads take turns, as its listeners may wait for a child of their own. */
#define read(...) (strcmp(__func__, "scr_child_stream_pump") == 0 ? read_in_turn : read)(__VA_ARGS__)
#define posix_spawnp spawn
#define posix_spawn_file_actions_adddup2 add_copy
#define posix_spawn_file_actions_addopen add_open
#define pipe(ends) pipe_for_child(ends)
#define pidfd_open no_pidfd
#define scr_lib_should_collapse_reexec_arg(command, arguments) ((void)(command), (void)(arguments), false)
/* Adds a case to the runtime's names of errors, which is the only place that has this one. */
enum { TOO_MANY_LINKS = ELOOP };
#undef ELOOP
#define ELOOP EMFILE: return "EMFILE"; case TOO_MANY_LINKS

#include <scr_child.c>

#include "spawn_event.h"
#include "sync_children.h"

/* Emits what a pipe holds, with a checkpoint after each event. False if a listener has thrown. */
static bool serve_stream(ScrChildStream *stream) {
  enum { READS_PER_TURN = 32 };
  for (int turn = 0; stream && turn < READS_PER_TURN && scr_child_stream_watching(stream); turn++) {
    reading = ONE_READ;
    scr_child_stream_drain_now(stream);
    bool has_read = reading == HAS_READ;
    reading = UNLIMITED;
    if ((has_read || stream->eof) && !adapter_checkpoint()) return false;
    if (!has_read) break;
  }
  return true;
}

static void serve_streams(void) {
  /* A listener may start a child, or destroy a stream. */
  size_t count = 0;
  for (const ScrChildStream *each = scr_child_streams; each; each = each->next) count++;
  ScrChildStream **streams = adapter_allocate(count * sizeof *streams), **place = streams + count;
  for (ScrChildStream *each = scr_child_streams; each; each = each->next) *--place = scr_child_stream_retain(each);
  for (; place < streams + count; place++) {
    if (!scr_exc_pending()) serve_stream(*place);
    scr_child_stream_release(*place);
  }
  free(streams);
}

void adapter_child_stream_destroy(ScrChildStream *stream) {
  ScrChildStream **link = &scr_child_streams;
  while (*link && *link != stream) link = &(*link)->next;
  if (!*link) return;
  *link = stream->next;
  scr_child_stream_dearm(stream);
  scr_child_stream_finish(stream, false);
  scr_child_stream_release(stream);
}

/* A socket's errors come this way too. The runtime takes the code from the message, and these two name none. */
void __wrap_scr_child_err_thunk_error(ScrClosure *listener, ScrStr *message) {
  const char *known = scr_child_err_code;
  if (strcmp(message->data, WRITE_AFTER_END) == 0) scr_child_err_code = "ERR_STREAM_WRITE_AFTER_END";
  if (strcmp(message->data, WRITE_AFTER_PEERS_END) == 0) scr_child_err_code = "EPIPE";
  scr_child_err_thunk_error(listener, message);
  scr_child_err_code = known;
}

ScrStr *adapter_checked_file(ScrStr *file) {
  if (file->len == 0) adapter_throw(SCR_ERR_TYPE, "ERR_INVALID_ARG_VALUE", "The argument 'file' cannot be empty. Received ''");
  return file->len > 0 && adapter_has_no_nul(file, "file") ? scr_str_retain(file) : NULL;
}

ScrArr *adapter_checked_arguments(ScrArr *arguments) {
  for (size_t i = 0; i < arguments->len && !scr_exc_pending(); i++) {
    char name[32];
    snprintf(name, sizeof name, "args[%zu]", i);
    ScrStr *argument = scr_arr_get_ref(arguments, (double)i);
    adapter_has_no_nul(argument, name);
    scr_str_release(argument);
  }
  return scr_exc_pending() ? NULL : scr_arr_retain(arguments);
}

/* `signalCode`, or an empty string. */
ScrStr *adapter_child_signal(const ScrChild *child) {
  const char *name = child->exit_signal ? child->exit_signal : "";
  return scr_str_new(name, strlen(name));
}

void adapter_child_ref(ScrChild *child) {
  if (child->reffed || child->settled) return;
  child->reffed = true;
  scr_children_reffed_n++;
}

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
  /* Its last output comes first. A grandchild may write on, so the runtime is kept from reading more. */
  if (!serve_stream(child->out_stream) || !serve_stream(child->err_stream)) adapter_report_uncaught(false);
  child->state = SCR_CHILD_EXITED;
  child->exit_signal = signal ? scr_signal_name(signal) : NULL;
  /* Node reports a death by a signal that has no name as code 0. */
  child->has_code = !child->exit_signal;
  child->code = code < 0 ? 0 : code;
  reading = IS_EMPTY;
  scr_child_settle(scr_child_retain(child));
  reading = UNLIMITED;
  /* As in Node, output that has no listener by now is read and dropped. */
  scr_child_stream_close_wait(child->out_stream);
  scr_child_stream_close_wait(child->err_stream);
  scr_child_release(child);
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
  if (adapter_checkpoint()) serve_streams();
  if (adapter_checkpoint()) scr_children_closing_poll();
}

static void list_holders(void) {
  for (const ScrChild *child = scr_children; child; child = child->next) {
    if (child->reffed) scriptc_core_add_holder("child", holders_child_key(child->pid), -1, false);
  }
  if (scr_children_reffed_n == 0 && scr_children_reffed_pending()) scriptc_core_add_holder("pipe", 0, -1, false);
}

void adapter_start_children(void) {
  holders_add_list(list_holders);
  /* Now, as there may be no descriptor for it later. */
  scr_child_ep = epoll_create1(EPOLL_CLOEXEC);
  adapter_add_slot((AdapterSlot){.pending = scr_children_reffed_pending,
                                 .ready = pipes_ready,
                                 .dispatch = serve_pipes,
                                 .descriptor = pipes_descriptor});
}
