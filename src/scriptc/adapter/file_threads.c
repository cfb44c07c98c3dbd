/* The threads that asynchronous file operations run on, so that a FIFO or a stalled mount holds up no signal or timer.
 *
 * They take one trip at a time, which keeps the order that Node's mostly have. Only a slow trip is overtaken. */
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <time.h>

#include "file_work.h"

enum { USUAL_THREADS = 4, MOST_THREADS = 1024, PATIENCE_NS = 2000000, SECOND_NS = 1000000000 };

typedef struct {
  Trip *first, *last;
} Trips;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_trips = PTHREAD_COND_INITIALIZER, all_done = PTHREAD_COND_INITIALIZER;
static Trips waiting, done;
/* A watching thread waits to overtake a trip. */
static int threads, most_threads, running, watching;
/* The trip that began last, while it runs, and when another may begin beside it. */
static const Trip *newest;
static long long overtaken_at;

/* These are the loop's alone. `announcer` is readable while `done` has trips. */
static int announcer = -1;
static Trips to_report;
static size_t unreported;

static void append(Trips *list, Trip *trip) {
  trip->next = NULL;
  *(list->first ? &list->last->next : &list->first) = trip;
  list->last = trip;
}

static Trip *take_first(Trips *list) {
  Trip *trip = list->first;
  if (trip) list->first = trip->next;
  return trip;
}

static long long now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (long long)now.tv_sec * SECOND_NS + now.tv_nsec;
}

static void finish(Trip *trip) {
  if (!done.first) eventfd_write(announcer, 1);
  append(&done, trip);
}

static void *serve(void *unused);

/* Sees to it that some thread which is not busy looks at the waiting trips. */
static void call_a_thread(void) {
  if (newest && watching > 0) return;
  if (threads > running || threads == most_threads) {
    pthread_cond_signal(&has_trips);
    return;
  }
  sigset_t all;
  sigfillset(&all);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setsigmask_np(&attributes, &all);
  if (pthread_create(&(pthread_t){0}, &attributes, serve, NULL) == 0) threads++;
  pthread_attr_destroy(&attributes);
  if (threads == 0) scr_trap("procstate: cannot start a thread for file operations\n");
}

static void run_first(void) {
  Trip *trip = take_first(&waiting);
  if (trip->run) {
    newest = trip;
    overtaken_at = now_ns() + PATIENCE_NS;
    running++;
    if (waiting.first) call_a_thread();
    pthread_mutex_unlock(&lock);
    trip->run(trip);
    pthread_mutex_lock(&lock);
    running--;
    if (newest == trip) newest = NULL;
  }
  finish(trip);
  if (!waiting.first && running == 0) pthread_cond_signal(&all_done);
}

static void watch_newest(void) {
  struct timespec until = {overtaken_at / SECOND_NS, overtaken_at % SECOND_NS};
  watching++;
  pthread_cond_clockwait(&has_trips, &lock, CLOCK_MONOTONIC, &until);
  watching--;
}

static void *serve(void *unused) {
  pthread_mutex_lock(&lock);
  for (;;) {
    if (!waiting.first) pthread_cond_wait(&has_trips, &lock);
    else if (newest && now_ns() < overtaken_at) watch_newest();
    else run_first();
  }
  return unused;
}

/* Node too ends only when its threads have done all that they were given. */
static void wait_for_threads(void) {
  pthread_mutex_lock(&lock);
  while (waiting.first || running > 0) pthread_cond_wait(&all_done, &lock);
  pthread_mutex_unlock(&lock);
}

/* Trips that end meanwhile are left for the next turn. After a throw, the rest of these come first. */
static void report(void) {
  if (!to_report.first) {
    pthread_mutex_lock(&lock);
    eventfd_read(announcer, &(eventfd_t){0});
    to_report = done;
    done.first = NULL;
    pthread_mutex_unlock(&lock);
  }
  for (Trip *trip; (trip = take_first(&to_report));) {
    unreported--;
    trip->ended(trip);
    if (!adapter_checkpoint()) return;
  }
}

static bool is_pending(void) { return unreported > 0; }
static bool is_ready(void) { return to_report.first; }
static int descriptor(void) { return announcer; }

static void set_up(void) {
  const char *size = getenv("UV_THREADPOOL_SIZE");
  unsigned wanted = size ? (unsigned)atoi(size) : USUAL_THREADS;
  most_threads = wanted == 0 ? 1 : wanted > MOST_THREADS ? MOST_THREADS : (int)wanted;
  adapter_add_slot((AdapterSlot){.pending = is_pending, .ready = is_ready, .dispatch = report, .descriptor = descriptor});
  atexit(wait_for_threads);
}

/* At the start, as there may be no descriptor left for it later. */
void adapter_start_file_threads(void) {
  if ((announcer = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0) scr_trap("procstate: no descriptor is left for file operations\n");
}

void adapter_start_trip(Trip *trip) {
  if (most_threads == 0) set_up();
  unreported++;
  pthread_mutex_lock(&lock);
  if (!trip->run && !waiting.first && !newest) {
    finish(trip);
  } else {
    append(&waiting, trip);
    call_a_thread();
  }
  pthread_mutex_unlock(&lock);
}
