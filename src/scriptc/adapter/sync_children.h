/* Runs a child to its end, as `spawnSync` does. A part of scr_child.c. */
#ifndef PROCSTATE_SYNC_CHILDREN_H
#define PROCSTATE_SYNC_CHILDREN_H

#include <math.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "node_errors.h"

typedef struct {
  pid_t pid;
  int kill_signal, error, status;
  bool has_ended, is_killed;
  /* Our ends of the child's 0, 1 and 2, and then its pidfd. Each is -1 once closed. */
  struct pollfd watched[4];
  const ScrBytes *input;
  size_t written;
  ScrCapBuf output[2];
  double most_output;
} SyncChild;

static void stop_watching(SyncChild *child, int index) {
  if (child->watched[index].fd >= 0) close(child->watched[index].fd);
  child->watched[index].fd = -1;
}

static void give_up_on(SyncChild *child, int error) {
  if (!child->error || child->error == EPIPE) child->error = error;
  if (!child->has_ended) kill(child->pid, child->kill_signal);
  child->is_killed = true;
  for (int index = 0; index < 3; index++) stop_watching(child, index);
}

static void feed(SyncChild *child) {
  int socket = child->watched[0].fd;
  size_t left = child->input->len - child->written;
  ssize_t count = left > 0 ? send(socket, child->input->data + child->written, left, MSG_DONTWAIT | MSG_NOSIGNAL) : 0;
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
  if (count < 0) child->error = EPIPE;
  else child->written += count;
  if (count < 0 || child->written == child->input->len) stop_watching(child, 0);
}

static void collect(SyncChild *child, int index) {
  enum { BLOCK = 64 << 10 };
  ScrCapBuf *output = &child->output[index - 1];
  if (output->len == output->cap) output->data = adapter_reallocate(output->data, output->cap = output->cap ? output->cap * 2 : BLOCK);
  ssize_t count = recv(child->watched[index].fd, output->data + output->len, BLOCK - output->len % BLOCK, MSG_DONTWAIT);
  if (count > 0) output->len += count;
  else if (count == 0 || (errno != EAGAIN && errno != EINTR)) stop_watching(child, index);
  if (child->most_output > 0 && child->output[0].len + child->output[1].len > child->most_output) give_up_on(child, ENOBUFS);
}

static void wait_for(SyncChild *child, double timeout) {
  double deadline = timeout > 0 ? scr_now_ms() + timeout : INFINITY;
  struct pollfd *watched = child->watched;
  watched[3] = (struct pollfd){.fd = syscall(SYS_pidfd_open, child->pid, 0), .events = POLLIN};
  if (watched[0].fd >= 0) feed(child);
  while (!child->has_ended || watched[0].fd >= 0 || watched[1].fd >= 0 || watched[2].fd >= 0) {
    /* Where there is no pidfd, nothing announces the end. */
    bool must_look = watched[3].fd < 0 && !child->has_ended;
    double left = child->is_killed ? INFINITY : fmax(ceil(deadline - scr_now_ms()), 0);
    if (poll(watched, 4, (int)fmin(left, must_look ? 1 : INT32_MAX)) < 0) continue;
    if (watched[0].revents) feed(child);
    for (int index = 1; index < 3; index++) {
      if (watched[index].fd >= 0 && watched[index].revents) collect(child, index);
    }
    if ((must_look || watched[3].revents) && waitpid(child->pid, &child->status, WNOHANG) != 0) {
      child->has_ended = true;
      stop_watching(child, 3);
    }
    if (left == 0 && !child->is_killed) give_up_on(child, ETIMEDOUT);
  }
}

/* Returns 0 or an error. As in Node, a "pipe" is a socket. */
static int start_with(SyncChild *child, const ScrStr *stdio, const ScrStr *folder, char *const *command, char *const *environment) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int theirs[3] = {-1, -1, -1};
  for (int index = 0; index < 3; index++) {
    int ends[2] = {-1, -1}, room = 64 << 10;
    if (stdio->data[index] == 'n') add_open(&actions, index, "/dev/null", index == 0 ? O_RDONLY : O_RDWR, 0);
    if (stdio->data[index] == 'p' && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) next_child.pipe_error = errno;
    for (int end = 0; end < 2 && ends[end] >= 0; end++) setsockopt(ends[end], SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
    if (ends[1] >= 0) add_copy(&actions, ends[1], index);
    child->watched[index] = (struct pollfd){.fd = ends[0], .events = index == 0 ? POLLOUT : POLLIN};
    theirs[index] = ends[1];
  }
  if (folder) posix_spawn_file_actions_addchdir_np(&actions, folder->data);
  fflush(NULL);
  int error = spawn(&child->pid, command[0], &actions, NULL, command, environment);
  posix_spawn_file_actions_destroy(&actions);
  for (int index = 0; index < 3; index++) {
    if (theirs[index] >= 0) close(theirs[index]);
    if (error) stop_watching(child, index);
  }
  return error;
}

/* In a result, an output that Node has as `undefined`, and one that it has as `null`. Both read as empty. */
static ScrStr *not_started, *not_piped;

static ScrStr *take_output(SyncChild *child, const ScrStr *stdio, int index, bool is_text) {
  if (!not_started) not_started = scr_str_new("", 0), not_piped = scr_str_new("", 0);
  ScrCapBuf *output = &child->output[index - 1];
  const char *bytes = output->data ? output->data : "";
  ScrStr *text = !child->has_ended             ? scr_str_retain(not_started)
                 : stdio->data[index] != 'p' ? scr_str_retain(not_piped)
                 : is_text                   ? adapter_decode(bytes, output->len)
                                             : scr_str_new(bytes, output->len);
  free(output->data);
  return text;
}

/* `stdio` has a letter for each of 0, 1 and 2: p for "pipe", n for "ignore" and i for "inherit".
 * `variables` has each name and then its value. Unless `is_text`, the result's strings are raw bytes. */
ScrSpawnRes *adapter_child_run(ScrStr *file, ScrArr *args, const ScrStr *stdio, const ScrBytes *input, bool has_folder,
                               const ScrStr *folder, bool has_variables, ScrArr *variables, double timeout, const ScrStr *kill_signal,
                               double most_output, bool is_text) {
  SyncChild child = {.kill_signal = scr_signal_from_name(kill_signal), .input = input, .most_output = most_output};
  char **command = scr_child_argv(file, args), **environment = has_variables ? scr_exec_envp(variables) : NULL;
  child.error = start_with(&child, stdio, has_folder ? folder : NULL, command, has_variables ? environment : environ);
  scr_exec_envp_free(environment);
  free(command);
  if (!child.error) wait_for(&child, timeout);

  bool has_status = child.has_ended && WIFEXITED(child.status);
  ScrSpawnRes *result = scr_spawn_res_new(has_status, WEXITSTATUS(child.status), take_output(&child, stdio, 1, is_text),
                                          take_output(&child, stdio, 2, is_text));
  if (child.has_ended && !has_status) {
    const char *name = scr_signal_name(WTERMSIG(child.status));
    result->signal_name = name ? name : "";
  }
  if (child.error) result->spawn_errname = adapter_errno_name(child.error), result->cmd = scr_str_retain(file);
  return result;
}

/* "undefined" or "null" if that is what Node has for output 1 or 2, and else an empty string. */
ScrStr *adapter_child_output_lack(const ScrSpawnRes *result, double index) {
  const ScrStr *output = index == 1 ? result->out : result->err;
  return adapter_decode_text(output == not_started ? "undefined" : output == not_piped ? "null" : "");
}

ScrBytes *adapter_child_output_bytes(const ScrSpawnRes *result, double index) {
  const ScrStr *output = index == 1 ? result->out : result->err;
  return scr_bytes_from_data((const uint8_t *)output->data, output->len);
}

#endif
