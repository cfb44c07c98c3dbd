/* A program with a small loop of its own, which has one timer and one pipe.
 *
 * The loop polls the core's descriptor for signals and children. When a listener calls into Node, the
 * pending timer moves to the core and the pipe is watched by Node's loop from then on.
 *
 *   procstate install-lib prefix
 *   cc own_loop.c -Iprefix/include prefix/lib/libprocstate.a -lm -o own_loop
 */
#define _POSIX_C_SOURCE 200809L
#include <poll.h>
#include <procstate.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static void check(procstate_status status) {
  if (status == PROCSTATE_OK) return;
  fprintf(stderr, "own_loop: %s\n", procstate_last_error()->message);
  exit(1);
}

/* Printing through the core keeps these lines in order with the island's. */
#define say(...)                                               \
  do {                                                         \
    char line[200];                                            \
    int length = snprintf(line, sizeof line, __VA_ARGS__);     \
    check(procstate_write(STDOUT_FILENO, line, (size_t)length)); \
  } while (0)

static double now_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

/* The loop. */

static struct {
  procstate_job timer;
  double timer_delay, timer_started;
  int pipe[2];
  bool reading, handed_over;
} loop;

static void start_timer(procstate_job timer, double delay) {
  if (loop.handed_over) {
    check(procstate_set_timer(delay, 0, false, timer, NULL, NULL, NULL));
    return;
  }
  loop.timer = timer;
  loop.timer_delay = delay;
  loop.timer_started = now_ms();
}

static void read_pipe(void *unused) {
  (void)unused;
  char message[32] = {0};
  if (read(loop.pipe[0], message, sizeof message - 1) > 0) say("pipe: %s\n", message);
  loop.reading = false;
}

static void describe(void *unused, procstate_source_state *state) {
  (void)unused;
  state->alive = loop.reading;
  if (loop.reading) check(procstate_source_watch(loop.pipe[0], PROCSTATE_READABLE, 0));
}

static void hand_over(void *unused) {
  (void)unused;
  loop.handed_over = true;
  if (!loop.timer) return;
  double elapsed = now_ms() - loop.timer_started;
  check(procstate_set_timer(loop.timer_delay, elapsed, false, loop.timer, NULL, NULL, NULL));
  loop.timer = NULL;
}

/* Turns until the work is done or Node has loaded, and then leaves the rest to the core. */
static void run(void) {
  struct pollfd core = {.events = POLLIN};
  check(procstate_descriptor(&core.fd));
  while (loop.reading) {
    if (loop.timer && now_ms() >= loop.timer_started + loop.timer_delay) {
      procstate_job due = loop.timer;
      loop.timer = NULL;
      due(NULL);
      check(procstate_checkpoint());
      if (loop.handed_over) check(procstate_run_from(PROCSTATE_PHASE_TIMERS));
    }
    double left = loop.timer_started + loop.timer_delay - now_ms();
    struct pollfd watched[] = {core, {.fd = loop.pipe[0], .events = POLLIN}};
    if (poll(watched, 2, !loop.timer ? -1 : left > 0 ? (int)left + 1 : 0) <= 0) continue;
    if (watched[1].revents) read_pipe(NULL);
    if (watched[0].revents) check(procstate_dispatch());
    if (loop.handed_over) break;
  }
  check(procstate_run_from(PROCSTATE_PHASE_POLL));
}

/* The program. */

static void say_goodbye(void *unused) {
  (void)unused;
  say("timer: set before Node loaded\n");
  if (write(loop.pipe[1], "goodbye", 7) != 7) exit(1);
}

static void on_sigterm(void *unused, const procstate_event *event) {
  (void)unused;
  say("signal: %s\n", event->name);
  start_timer(say_goodbye, 20);
  char *text;
  check(procstate_call_sync("node:util", "format", "[\"%d from Node\", 42]", &text));
  say("call: %s\n", text);
  procstate_string_free(text);
}

static void on_child_exit(void *unused, int32_t code, int32_t signal) {
  (void)unused, (void)signal;
  say("child: exited with %d\n", code);
  raise(SIGTERM);
}

static void start_child(void *unused) {
  (void)unused;
  const char *arguments[] = {"-c", "exit 3", NULL};
  procstate_command command = {.program = "sh", .arguments = arguments};
  check(procstate_spawn(&command, on_child_exit, NULL, NULL, NULL));
}

static void on_exit_event(void *unused, const procstate_event *event) {
  (void)unused;
  say("exit: %d\n", event->code);
}

int main(void) {
  if (pipe(loop.pipe) != 0) return 1;
  loop.reading = true;
  check(procstate_add_source(&(procstate_source){.state = describe, .dispatch = read_pipe, .hand_over = hand_over}));
  check(procstate_on("SIGTERM", PROCSTATE_ONCE, on_sigterm, NULL, NULL));
  check(procstate_on("exit", 0, on_exit_event, NULL, NULL));
  start_timer(start_child, 10);
  run();
}
