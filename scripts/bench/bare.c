/* The floor: each operation with nothing but its system calls. Usage: bare OPERATION COUNT */
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

extern char **environ;
static int wake;

static void on_signal(int number) {
  const uint64_t count = (uint64_t)number;
  if (write(wake, &count, sizeof count) < 0) abort();
}

static void signal_self(long count) {
  const int poller = epoll_create1(0);
  const pid_t self = getpid();
  struct epoll_event event = {.events = EPOLLIN};
  epoll_ctl(poller, EPOLL_CTL_ADD, wake = eventfd(0, EFD_NONBLOCK), &event);
  signal(SIGUSR2, on_signal);
  for (uint64_t drained; count-- > 0;) {
    kill(self, SIGUSR2);
    if (epoll_wait(poller, &event, 1, -1) != 1 || read(wake, &drained, sizeof drained) < 0) abort();
  }
}

static void spawn(long count) {
  char *arguments[] = {"/bin/true", NULL};
  for (pid_t child; count-- > 0;) {
    if (posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ) || waitpid(child, NULL, 0) < 0) abort();
  }
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  const long count = atol(argv[2]);
  const double began = now_ns();
  (!strcmp(argv[1], "signal") ? signal_self : spawn)(count);
  printf("%f\n", (now_ns() - began) / (double)count);
  return 0;
}
