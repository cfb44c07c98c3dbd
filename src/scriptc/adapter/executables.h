/* Finds and starts a child's program as Node does. A part of scr_child.c.
 *
 * `posix_spawnp` would look in this process's `PATH` and not the child's, and refuses a script with no `#!`. */
#ifndef PROCSTATE_EXECUTABLES_H
#define PROCSTATE_EXECUTABLES_H

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <unistd.h>

#include "adapter.h"

typedef struct {
  pid_t *pid;
  const posix_spawn_file_actions_t *actions;
  const posix_spawnattr_t *attributes;
  char *const *command, *const *environment;
} Start;

static int start_file(const Start *start, char *file) {
  int error = posix_spawn(start->pid, file, start->actions, start->attributes, start->command, start->environment);
  if (error != ENOEXEC) return error;
  size_t words = 1;
  while (start->command[words]) words++;
  char **command = adapter_allocate((words + 2) * sizeof *command);
  command[0] = "/bin/sh";
  command[1] = file;
  memcpy(command + 2, start->command + 1, words * sizeof *command);
  error = posix_spawn(start->pid, command[0], start->actions, start->attributes, command, start->environment);
  free(command);
  return error;
}

static const char *search_path(char *const *environment) {
  for (; *environment; environment++) {
    if (strncmp(*environment, "PATH=", 5) == 0) return *environment + 5;
  }
  return "/bin:/usr/bin";
}

/* Returns 0, or the number of an error. */
static int start_executable(const Start *start) {
  char *name = start->command[0];
  if (!name[0] || strchr(name, '/')) return start_file(start, name);
  int failure = ENOENT;
  for (const char *folder = search_path(start->environment), *end;; folder = end + 1) {
    end = strchrnul(folder, ':');
    char file[PATH_MAX];
    if (snprintf(file, sizeof file, "%.*s%s%s", (int)(end - folder), folder, end > folder ? "/" : "", name) < PATH_MAX) {
      /* Only the child can try a relative path, which starts at its own working directory. */
      int error = file[0] == '/' && access(file, F_OK) != 0 ? errno : start_file(start, file);
      if (error == EACCES) failure = error;
      else if (error != ENOENT && error != ENOTDIR) return error;
    }
    if (!*end) return failure;
  }
}

#endif
