/* Runs a command, and prints its nanoseconds and peak resident kibibytes. A child's peak starts at
 * its parent's, so the parent must be this small. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  const double began = now_ns();
  const pid_t child = fork();
  if (child == 0) {
    execv(argv[1], argv + 1);
    _exit(127);
  }
  int status;
  struct rusage usage;
  if (wait4(child, &status, 0, &usage) != child || status != 0) return 1;
  printf("%.0f %ld\n", now_ns() - began, usage.ru_maxrss);
  return 0;
}
