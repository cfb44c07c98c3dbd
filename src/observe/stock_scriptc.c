/* Writes a trace of a stock scriptc binary, and decides nothing.
 *
 * The runtime keeps its listener lists private, so this unit includes the installed source of the
 * unit that holds them and is linked in its place. Each `__wrap_` function gets a linker flag. The
 * trace goes beside the binary, one write per event, so it is whole when the binary crashes. */
#include "scr_events.c"

#include <math.h>
#include <spawn.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <time.h>

enum { EXIT_EVENT = 0, MAX_ENTRIES = 4096, TRACE_DESCRIPTOR = 200 };

typedef void (*ExitAdapter)(ScrClosure *, double);

typedef struct {
  unsigned id;
  ScrClosure *closure;
  bool once;
  ExitAdapter adapter;
} Entry;

/* The tables are static, so that the program's heap is as it would be unobserved. */
typedef struct {
  size_t length;
  Entry entries[MAX_ENTRIES];
} List;

/* The runtime calls a signal's closure directly, so it is given one of ours. There is one for each
 * function and signal, as the runtime tells listeners apart by their closures. */
typedef struct {
  _Alignas(ScrClosure) char closure[sizeof(ScrClosure)];
  ScrClosure *listener;
  int signal;
} StandIn;

static int trace = -1;
static struct timespec began;
static List known[SCR_SIG_MAX];
static StandIn stand_ins[MAX_ENTRIES];
static size_t stand_in_count;
static unsigned last_id;

__attribute__((format(printf, 2, 3))) static void record(const char *type, const char *fields, ...) {
  int saved_errno = errno;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  char text[200], line[300];
  va_list values;
  va_start(values, fields);
  vsnprintf(text, sizeof text, fields, values);
  va_end(values);
  long micros = (now.tv_sec - began.tv_sec) * 1000000 + (now.tv_nsec - began.tv_nsec) / 1000;
  int length = snprintf(line, sizeof line, "{\"t\":%ld,\"type\":\"%s\",%s}\n", micros, type, text);
  if (write(trace, line, (size_t)length) != length) trace = -1;
  errno = saved_errno;
}

static const char *event_name(int event) {
  static char name[16];
  if (event == EXIT_EVENT) return "exit";
  const char *short_name = event == SIGIO ? "IO" : sigabbrev_np(event);
  snprintf(name, sizeof name, "SIG%s", short_name ? short_name : "RT");
  return name;
}

static void require_room(size_t used) {
  if (used == MAX_ENTRIES) scr_trap("procstate: explain --stock follows at most 4096 listeners\n");
}

/* The runtime's own entry at `index`, with no closure past the end. */
static Entry real_entry(int event, size_t index) {
  if (event == EXIT_EVENT && index < scr_exit_n) {
    return (Entry){.closure = scr_exit_ls[index].cb, .once = scr_exit_ls[index].once};
  }
  for (ScrSigReg *list = scr_sig_regs; list; list = list->next) {
    if (list->sig == event && index < list->n) return (Entry){.closure = list->ls[index].cb, .once = list->ls[index].once};
  }
  return (Entry){0};
}

static void record_disposition(int signal) {
  struct sigaction action;
  sigaction(signal, NULL, &action);
  const char *to = action.sa_handler == SIG_DFL ? "default" : action.sa_handler == SIG_IGN ? "ignored" : "caught";
  record("disposition", "\"signal\":\"%s\",\"to\":\"%s\"", event_name(signal), to);
}

static void record_addition(int event, ExitAdapter adapter) {
  List *list = &known[event];
  Entry added = real_entry(event, list->length);
  if (!added.closure) return;
  require_room(list->length);
  if (event != EXIT_EVENT && list->length == 0) record_disposition(event);
  added.id = ++last_id;
  added.adapter = adapter;
  record("add", "\"event\":\"%s\",\"id\":%u,\"position\":%zu,\"once\":%s", event_name(event), added.id, list->length,
         added.once ? "true" : "false");
  list->entries[list->length++] = added;
}

/* Finds the entry that the runtime really took out, if any. */
static void record_removal(int event, const char *reason) {
  List *list = &known[event];
  for (size_t index = 0; index < list->length; index++) {
    Entry *entry = &list->entries[index], real = real_entry(event, index);
    if (real.closure == entry->closure && real.once == entry->once) continue;
    record("remove", "\"event\":\"%s\",\"id\":%u,\"reason\":\"%s\"", event_name(event), entry->id, reason);
    memmove(entry, entry + 1, (--list->length - index) * sizeof *entry);
    if (event != EXIT_EVENT && list->length == 0) record_disposition(event);
    return;
  }
}

static void record_call(int event, unsigned id) {
  record("call", "\"event\":\"%s\",\"id\":%u", event_name(event), id);
}

/* Deliveries do not nest, and each walks a copy of its list, so a call past the end of one starts the next. */
static void call_signal_listener(ScrClosure *closure) {
  static unsigned snapshot[MAX_ENTRIES];
  static size_t length, next;
  const StandIn *stand_in = (StandIn *)(void *)closure;
  if (next == length) {
    record("delivery", "\"event\":\"%s\"", event_name(stand_in->signal));
    record("emit", "\"event\":\"%s\"", event_name(stand_in->signal));
    const List *list = &known[stand_in->signal];
    for (length = next = 0; length < list->length; length++) snapshot[length] = list->entries[length].id;
  }
  record_removal(stand_in->signal, "expired");
  record_call(stand_in->signal, snapshot[next++]);
  ((void (*)(ScrClosure *))stand_in->listener->fn)(stand_in->listener);
}

/* Exit listeners are called by their place in the live list. */
static void call_exit_listener(ScrClosure *closure, double code) {
  static size_t next;
  if (next == 0) record("emit", "\"event\":\"exit\",\"code\":%.17g", isfinite(code) ? code : 0);
  Entry entry = known[EXIT_EVENT].entries[next++];
  record_call(EXIT_EVENT, entry.id);
  entry.adapter(closure, code);
}

static ScrClosure *find_stand_in(int signal, ScrClosure *listener) {
  for (StandIn *each = stand_ins; each < stand_ins + stand_in_count; each++) {
    if (each->signal == signal && each->listener == listener) return (ScrClosure *)(void *)each;
  }
  return NULL;
}

void __wrap_scr_signal_on(double signal, ScrClosure *listener, bool once) {
  ScrClosure *closure = find_stand_in((int)signal, listener);
  if (!closure) {
    require_room(stand_in_count);
    stand_ins[stand_in_count] = (StandIn){.listener = listener, .signal = (int)signal};
    closure = (ScrClosure *)(void *)&stand_ins[stand_in_count++];
    closure->rc = SIZE_MAX; /* never freed */
    closure->fn = (void *)call_signal_listener;
  }
  scr_signal_on(signal, closure, once);
  record_addition((int)signal, NULL);
}

void __wrap_scr_signal_off(double signal, ScrClosure *listener) {
  scr_signal_off(signal, find_stand_in((int)signal, listener));
  record_removal((int)signal, "off");
}

void __wrap_scr_process_on_exit(ScrClosure *listener, ExitAdapter adapter, bool once) {
  scr_process_on_exit(listener, call_exit_listener, once);
  record_addition(EXIT_EVENT, adapter);
}

void __wrap_scr_process_off_exit(ScrClosure *listener) {
  scr_process_off_exit(listener);
  record_removal(EXIT_EVENT, "off");
}

static void record_code(double code) {
  if (isfinite(code)) record("exit-code", "\"value\":%.17g", code);
}

__typeof__(scr_process_set_exit_code) __real_scr_process_set_exit_code;
void __wrap_scr_process_set_exit_code(double code) {
  __real_scr_process_set_exit_code(code);
  if (!scr_exc_pending()) record_code(code);
}

__typeof__(scr_process_exit) __real_scr_process_exit;
void __wrap_scr_process_exit(double code) {
  if (code != scr_exit_code_hint_get()) record_code(code);
  __real_scr_process_exit(code);
}

static void record_uncaught(const char *origin) { record("uncaught", "\"origin\":\"%s\",\"message\":\"\"", origin); }

__typeof__(scr_exc_print_uncaught) __real_scr_exc_print_uncaught;
void __wrap_scr_exc_print_uncaught(void) {
  record_uncaught("uncaughtException");
  __real_scr_exc_print_uncaught();
}

__typeof__(kill) __real_kill;
int __wrap_kill(pid_t pid, int signal) {
  if (pid == getpid() && signal > 0) record("raise", "\"signal\":\"%s\"", event_name(signal));
  return __real_kill(pid, signal);
}

__typeof__(posix_spawnp) __real_posix_spawnp;
int __wrap_posix_spawnp(pid_t *pid, const char *program, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const arguments[], char *const variables[]) {
  int error = __real_posix_spawnp(pid, program, actions, attributes, arguments, variables);
  if (!error) record("spawn", "\"pid\":%d", *pid);
  return error;
}

__typeof__(waitpid) __real_waitpid;
pid_t __wrap_waitpid(pid_t pid, int *status, int options) {
  pid_t reaped = __real_waitpid(pid, status, options);
  if (reaped <= 0 || !status) return reaped;
  if (WIFEXITED(*status)) record("reap", "\"pid\":%d,\"code\":%d", reaped, WEXITSTATUS(*status));
  if (WIFSIGNALED(*status)) record("reap", "\"pid\":%d,\"signal\":\"%s\"", reaped, event_name(WTERMSIG(*status)));
  return reaped;
}

static ssize_t write_all(int descriptor, const char *bytes, size_t length) {
  size_t done = 0;
  for (ssize_t count; done < length && (count = write(descriptor, bytes + done, length - done)) > 0;) {
    done += (size_t)count;
  }
  return (ssize_t)done;
}

static ssize_t write_output(void *cookie, const char *bytes, size_t length) {
  (void)cookie;
  ssize_t done = write_all(STDOUT_FILENO, bytes, length);
  record("output", "\"bytes\":%zd", done);
  return done;
}

/* A fatal rejection is reported within one unit, where no call can be wrapped, so it is known by its words. */
static ssize_t write_errors(void *cookie, const char *bytes, size_t length) {
  (void)cookie;
  static const char report[] = "Unhandled promise rejection: ";
  if (length == strlen(report) && memcmp(bytes, report, length) == 0) record_uncaught("unhandledRejection");
  return write_all(STDERR_FILENO, bytes, length);
}

__attribute__((constructor)) static void start_trace(void) {
  char path[4200];
  snprintf(path, sizeof path, "%s.jsonl", program_invocation_name);
  int opened = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  /* Out of the way of the numbers that the program would get. */
  trace = fcntl(opened, F_DUPFD_CLOEXEC, TRACE_DESCRIPTOR);
  close(opened);
  clock_gettime(CLOCK_MONOTONIC, &began);
  dprintf(trace, "{\"format\":\"procstate-trace\",\"version\":1,\"pid\":%d,\"program\":\"stock scriptc\"}\n", getpid());
  stdout = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_output});
  stderr = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_errors});
  setvbuf(stderr, NULL, _IONBF, 0);
}
