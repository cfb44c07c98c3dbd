/* The identity of compiled listeners, and the calls that scriptc compiles for signals and `exit`. */
#include "listeners.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* A function is boxed anew each time it is passed, so all its registrations for one event share a
 * record, whose address is their identity in the core. */
typedef struct Record {
  ScrDyn *function;
  size_t registrations;
  struct Record *next;
  char event[];
} Record;

enum { BUCKETS = 1021 };
static Record *buckets[BUCKETS];

const ListenersEmit *listeners_emit;

/* A package's function has no address to go by. */
static Record **bucket_of(const ScrDyn *function) {
  return &buckets[function->kind == SCR_DYN_FUNC ? (uintptr_t)function->v.fn.clo % BUCKETS : 0];
}

static Record *find(const char *event, const ScrDyn *function) {
  Record *record = *bucket_of(function);
  while (record && (strcmp(record->event, event) != 0 || !scr_dyn_strict_eq(record->function, function))) {
    record = record->next;
  }
  return record;
}

static void release(void *data) {
  Record *record = data;
  if (--record->registrations > 0) return;
  Record **link = bucket_of(record->function);
  while (*link != record) link = &(*link)->next;
  *link = record->next;
  scr_dyn_release(record->function);
  free(record);
}

void listeners_add(const char *event, procstate_listener call, ScrDyn *function, uint32_t flags) {
  /* Island code can hear of a change to a list, so jobs are flushed first. */
  adapter_flush();
  Record *record = find(event, function);
  if (!record) {
    record = malloc(sizeof *record + strlen(event) + 1);
    if (!record) scr_trap("procstate: out of memory\n");
    *record = (Record){.function = scr_dyn_retain(function), .next = *bucket_of(function)};
    strcpy(record->event, event);
    *bucket_of(function) = record;
  }
  record->registrations++;
  scriptc_core_on(event, flags, call, release, record, function->kind == SCR_DYN_FUNC ? function->v.fn.clo->fn : NULL);
}

void listeners_remove(const char *event, procstate_listener call, const ScrDyn *function) {
  adapter_flush();
  Record *record = find(event, function);
  if (record) procstate_off(event, call, record);
}

const ScrDyn *listeners_function(const void *record) { return ((const Record *)record)->function; }

void listeners_call(void *record, const procstate_event *event, ScrDyn *first, ScrDyn *second) {
  ScrDyn *given[] = {first, second};
  bool by_hand = listeners_emit && strcmp(listeners_emit->event, event->name) == 0;
  ScrDyn *const *arguments = by_hand ? listeners_emit->arguments : given;
  if (!by_hand && strcmp(event->name, "exit") == 0) scr_process_in_exit = true;
  scr_dyn_release(scr_dyn_call(((Record *)record)->function, arguments, 2, "listener"));
  scr_dyn_release(first);
  scr_dyn_release(second);
  /* Only a signal that has arrived is sure to have no compiled code below it on the stack. */
  if (event->signal && !by_hand) {
    adapter_leave_turn();
  } else {
    adapter_leave();
  }
}

void listeners_call_with_signal(void *record, const procstate_event *event) {
  ScrStr *name = scr_str_new(event->name, strlen(event->name));
  listeners_call(record, event, scr_dyn_new_str(name), event->signal ? scr_dyn_new_num(event->signal) : scr_dyn_undefined());
  scr_str_release(name);
}

void listeners_call_with_code(void *record, const procstate_event *event) {
  listeners_call(record, event, scr_dyn_new_num(event->code), scr_dyn_undefined());
}

static ScrDyn *pass_nothing(ScrClosure *closure, ScrDyn *const *arguments, size_t count) {
  (void)arguments, (void)count;
  adapter_call(closure);
  return NULL;
}

static ScrDyn *pass_code(ScrClosure *closure, ScrDyn *const *arguments, size_t count) {
  (void)count;
  scr_exit_thunk_code(closure, scr_dyn_number_coerce(arguments[0]));
  return NULL;
}

/* Takes over the reference to `closure`. */
static void add_closure(const char *event, procstate_listener call, ScrClosure *closure, ScrDynThunk pass, bool once) {
  ScrDyn *function = scr_dyn_new_func(closure, pass, 0, "", "");
  listeners_add(event, call, function, once ? PROCSTATE_ONCE : 0);
  scr_dyn_release(function);
}

static void remove_closure(const char *event, procstate_listener call, ScrClosure *closure) {
  listeners_remove(event, call, &(ScrDyn){.kind = SCR_DYN_FUNC, .v.fn.clo = closure});
}

/* scriptc compiles listeners for no other signal. */
static const char *signal_name(double number) { return number == SIGINT ? "SIGINT" : "SIGTERM"; }

void __wrap_scr_signal_on(double number, ScrClosure *closure, bool once) {
  add_closure(signal_name(number), listeners_call_with_signal, closure, pass_nothing, once);
}

void __wrap_scr_signal_off(double number, ScrClosure *closure) {
  remove_closure(signal_name(number), listeners_call_with_signal, closure);
}

void __wrap_scr_process_on_exit(ScrClosure *closure, void (*call)(ScrClosure *, double), bool once) {
  add_closure("exit", listeners_call_with_code, closure, call == scr_exit_thunk0 ? pass_nothing : pass_code, once);
}

void __wrap_scr_process_off_exit(ScrClosure *closure) { remove_closure("exit", listeners_call_with_code, closure); }
