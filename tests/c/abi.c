/* Checks of the C ABI. The argument names the one to run, as each needs a process of its own. */
#define _GNU_SOURCE
#include <pthread.h>
#include <procstate.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition)                                                                       \
  do {                                                                                         \
    if (!(condition)) {                                                                        \
      const procstate_thrown *last = procstate_last_error();                                   \
      fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition, last ? last->message : ""); \
      _exit(99);                                                                               \
    }                                                                                          \
  } while (0)
#define OK(call) CHECK((call) == PROCSTATE_OK)
#define FAILS(call, status, text) CHECK((call) == status && strstr(procstate_last_error()->message, text))

static void say(void *text) {
  OK(procstate_write(1, text, strlen(text)));
  OK(procstate_write(1, "\n", 1));
}

static void tell(void *label, const procstate_event *event) {
  char line[200];
  snprintf(line, sizeof line, "%s: %s %d %d %s", (char *)label, event->name, event->signal, event->code,
           event->thrown ? event->thrown->message : "-");
  say(line);
}

static int released;
static void count_release(void *data) { (void)data, released++; }

static void *from_another_thread(void *unused) {
  FAILS(procstate_on("exit", 0, tell, NULL, NULL), PROCSTATE_WRONG_THREAD, "thread");
  return unused;
}

static void run_again(void *unused) {
  (void)unused;
  FAILS(procstate_run_from(PROCSTATE_PHASE_MAIN), PROCSTATE_WRONG_PLACE, "callback");
  FAILS(procstate_dispatch(), PROCSTATE_WRONG_PLACE, "callback");
  say("refused");
}

static void bad_arguments(void) {
  CHECK(procstate_last_error() == NULL && procstate_abi_version() == PROCSTATE_ABI_VERSION);
  char *result;
  bool holds;
  FAILS(procstate_on(NULL, 0, tell, count_release, NULL), PROCSTATE_NULL_POINTER, "event");
  FAILS(procstate_on("exit", 0, NULL, count_release, NULL), PROCSTATE_NULL_POINTER, "listener");
  FAILS(procstate_on("exit", 64, tell, count_release, NULL), PROCSTATE_INVALID_ARGUMENT, "flag");
  FAILS(procstate_on("SIGKILL", 0, tell, count_release, NULL), PROCSTATE_INVALID_ARGUMENT, "SIGKILL");
  FAILS(procstate_set_timer(1, 0, false, NULL, count_release, NULL, NULL), PROCSTATE_NULL_POINTER, "job");
  FAILS(procstate_set_immediate(NULL, count_release, NULL, NULL), PROCSTATE_NULL_POINTER, "job");
  CHECK(released == 6);
  FAILS(procstate_off("sigterm", tell, NULL), PROCSTATE_INVALID_ARGUMENT, "sigterm");
  FAILS(procstate_remove_all(NULL), PROCSTATE_NULL_POINTER, "event");
  FAILS(procstate_listener_count("exit", NULL), PROCSTATE_NULL_POINTER, "count");
  FAILS(procstate_exit_code(NULL, NULL), PROCSTATE_NULL_POINTER, "code");
  FAILS(procstate_next_tick(NULL, NULL), PROCSTATE_NULL_POINTER, "job");
  FAILS(procstate_queue_microtask(NULL, NULL), PROCSTATE_NULL_POINTER, "job");
  FAILS(procstate_write(1, NULL, 1), PROCSTATE_NULL_POINTER, "bytes");
  FAILS(procstate_write(7, "x", 1), PROCSTATE_INVALID_ARGUMENT, "7");
  FAILS(procstate_spawn(NULL, NULL, NULL, NULL, NULL), PROCSTATE_NULL_POINTER, "command");
  FAILS(procstate_spawn(&(procstate_command){0}, NULL, NULL, NULL, NULL), PROCSTATE_NULL_POINTER, "program");
  FAILS(procstate_add_source(NULL), PROCSTATE_NULL_POINTER, "source");
  FAILS(procstate_add_source(&(procstate_source){0}), PROCSTATE_NULL_POINTER, "state");
  FAILS(procstate_source_watch(0, PROCSTATE_READABLE, 0), PROCSTATE_WRONG_PLACE, "state");
  FAILS(procstate_descriptor(NULL), PROCSTATE_NULL_POINTER, "descriptor");
  FAILS(procstate_throw(NULL), PROCSTATE_NULL_POINTER, "thrown");
  FAILS(procstate_throw(&(procstate_thrown){0}), PROCSTATE_WRONG_PLACE, "callback");
  FAILS(procstate_call_sync(NULL, "f", "[]", &result), PROCSTATE_NULL_POINTER, "specifier");
  FAILS(procstate_call_sync("m", "f", "{}", &result), PROCSTATE_INVALID_ARGUMENT, "array");
  FAILS(procstate_call("m", "f", "[]", NULL, NULL), PROCSTATE_NULL_POINTER, "settled");
  FAILS(procstate_set_base(NULL), PROCSTATE_NULL_POINTER, "directory");
  FAILS(procstate_run_from(9), PROCSTATE_INVALID_ARGUMENT, "phase");
  procstate_string_free(NULL);

  procstate_handle old, new;
  OK(procstate_set_immediate(say, NULL, "never", &old));
  FAILS(procstate_has_ref(old, NULL), PROCSTATE_NULL_POINTER, "holds");
  FAILS(procstate_refresh(old), PROCSTATE_INVALID_ARGUMENT, "timer");
  FAILS(procstate_kill(old, SIGTERM), PROCSTATE_INVALID_ARGUMENT, "child");
  FAILS(procstate_clear(old ^ (1ull << 32)), PROCSTATE_STALE_HANDLE, "stale");
  OK(procstate_clear(old));
  OK(procstate_set_immediate(run_again, NULL, NULL, &new));
  FAILS(procstate_clear(old), PROCSTATE_STALE_HANDLE, "stale");
  FAILS(procstate_set_ref(0, true), PROCSTATE_STALE_HANDLE, "stale");
  FAILS(procstate_has_ref(UINT64_MAX, &holds), PROCSTATE_STALE_HANDLE, "stale");

  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, from_another_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void throw_up(void *unused, const procstate_event *event) {
  (void)unused, (void)event;
  OK(procstate_throw(&(procstate_thrown){.name = "RangeError", .message = "from C"}));
}

static void end_signals(void *unused) {
  (void)unused;
  OK(procstate_remove_all("SIGUSR2"));
  CHECK(released == 4);
  OK(procstate_exit(&(int32_t){300}));
}

static void listeners(void) {
  static char twice[] = "twice";
  size_t count;
  OK(procstate_on("SIGUSR2", 0, tell, count_release, twice));
  OK(procstate_on("SIGUSR2", PROCSTATE_ONCE, tell, count_release, twice));
  OK(procstate_on("SIGUSR2", PROCSTATE_PREPEND, tell, count_release, "first"));
  OK(procstate_on("SIGUSR2", 0, tell, count_release, twice));
  OK(procstate_off("SIGUSR2", tell, twice));
  OK(procstate_listener_count("SIGUSR2", &count));
  CHECK(count == 3 && released == 1);
  OK(procstate_on("SIGHUP", 0, throw_up, NULL, NULL));
  OK(procstate_on("uncaughtException", 0, tell, NULL, "handler"));
  OK(procstate_on("exit", 0, tell, NULL, "last"));
  raise(SIGUSR2), raise(SIGUSR2), raise(SIGHUP);
  OK(procstate_set_immediate(end_signals, NULL, NULL, NULL));
}

static procstate_handle timer;

static void refresh_once(void *unused) {
  static int fired;
  (void)unused;
  say("timer");
  if (++fired == 1) OK(procstate_refresh(timer));
}

static void timer_has_ended(void *unused, const procstate_event *event) {
  (void)unused, (void)event;
  FAILS(procstate_refresh(timer), PROCSTATE_STALE_HANDLE, "stale");
  CHECK(released == 2);
  OK(procstate_set_exit_code(&(int32_t){5}));
}

static void first_immediate(void *unused) {
  (void)unused;
  OK(procstate_set_timer(1, 0, false, refresh_once, count_release, NULL, &timer));
  OK(procstate_queue_microtask(say, "microtask"));
  OK(procstate_next_tick(say, "tick"));
}

static void jobs(void) {
  procstate_handle idle;
  bool holds, is_set;
  int32_t code;
  OK(procstate_exit_code(&code, &is_set));
  CHECK(code == 0 && !is_set);
  OK(procstate_set_timer(1e6, 0, true, say, NULL, "never", &idle));
  OK(procstate_set_ref(idle, false));
  OK(procstate_has_ref(idle, &holds));
  CHECK(!holds);
  OK(procstate_set_immediate(first_immediate, count_release, NULL, NULL));
  OK(procstate_on("beforeExit", 0, timer_has_ended, NULL, NULL));
}

static procstate_handle sleeper;

static void sleeper_ended(void *unused, int32_t code, int32_t signal) {
  (void)unused;
  CHECK(code == -1 && signal == SIGTERM);
  FAILS(procstate_kill(sleeper, SIGTERM), PROCSTATE_STALE_HANDLE, "stale");
  say("killed");
}

static void printer_ended(void *unused, int32_t code, int32_t signal) {
  (void)unused;
  CHECK(code == 3 && signal == 0);
  OK(procstate_kill(sleeper, SIGTERM));
}

/* Not for valgrind, under which posix_spawn never learns of a failed exec. */
static void no_program(void) {
  FAILS(procstate_spawn(&(procstate_command){.program = "/nonexistent"}, NULL, NULL, NULL, NULL),
        PROCSTATE_SYSTEM, "/nonexistent");
  CHECK(strcmp(procstate_last_error()->code, "ENOENT") == 0);
  say("refused");
}

static void children(void) {
  uint32_t pid = 0;
  procstate_command sleep = {.program = "sleep", .arguments = (const char *[]){"60", NULL}};
  OK(procstate_spawn(&sleep, sleeper_ended, NULL, &sleeper, &pid));
  CHECK(pid > 1);
  procstate_command print = {
      .program = "/bin/sh",
      .arguments = (const char *[]){"-c", "echo \"$GREETING $HOME$(pwd)\" >&2; echo lost; exit 3", NULL},
      .environment = (const char *[]){"GREETING=a=b", NULL},
      .directory = "/",
      .stdio = (int32_t[]){-1, -1, 1},
  };
  OK(procstate_spawn(&print, printer_ended, NULL, NULL, NULL));
}

static void settled(void *unused, const char *result, const procstate_thrown *thrown) {
  (void)unused;
  say((void *)(thrown ? thrown->json : result));
}

static void calls(void) {
  char *result;
  bool loaded;
  OK(procstate_on("unhandledRejection", 0, tell, NULL, "native"));
  OK(procstate_set_base(getenv("ISLAND")));
  OK(procstate_node_is_loaded(&loaded));
  CHECK(!loaded);
  OK(procstate_call_sync("./abi.island.cjs", "add", "[1, 2]", &result));
  say(result);
  procstate_string_free(result);
  OK(procstate_node_is_loaded(&loaded));
  CHECK(loaded);
  FAILS(procstate_call_sync("./abi.island.cjs", "fail", NULL, &result), PROCSTATE_THROWN, "no luck");
  const procstate_thrown *error = procstate_last_error();
  CHECK(!strcmp(error->name, "TypeError") && !strcmp(error->code, "E_LUCK") && strstr(error->stack, "abi.island"));
  OK(procstate_call("./abi.island.cjs", "later", "[\"é\"]", settled, NULL));
  OK(procstate_call("./abi.island.cjs", "refuse", NULL, settled, NULL));
}

static void tell_finding(void *unused, const char *event, const char *problem) {
  (void)unused;
  say((void *)event);
  say((void *)problem);
}

static void audit(void) {
  FAILS(procstate_audit(NULL, NULL), PROCSTATE_NULL_POINTER, "report");
  OK(procstate_on("SIGHUP", 0, tell, NULL, "hup"));
  OK(procstate_audit(tell_finding, NULL));
  signal(SIGHUP, SIG_IGN);
  OK(procstate_audit(tell_finding, NULL));
}

static void no_node(void) {
  char *result;
  FAILS(procstate_call_sync("node:os", "type", NULL, &result), PROCSTATE_NO_NODE, "PROCSTATE_NODE");
  say("goes on");
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*start)(void);
  } checks[] = {{"bad_arguments", bad_arguments}, {"listeners", listeners}, {"jobs", jobs},
                {"children", children},           {"calls", calls},         {"no_node", no_node},
                {"no_program", no_program},       {"audit", audit}};
  for (size_t i = 0; argc == 2 && i < sizeof checks / sizeof *checks; i++) {
    if (strcmp(argv[1], checks[i].name) != 0) continue;
    checks[i].start();
    OK(procstate_run_from(PROCSTATE_PHASE_MAIN));
  }
  return 98;
}
