/* scriptc's collector of cycles, and the freeing of objects, with no limit on how deep they nest. */
#include <stdlib.h>

#include "fibers.h"

/* A visit that waits until the stack has room. */
typedef struct {
  void *object;
  ScrTraceVisit visit;
} Visit;

typedef struct {
  Visit *items;
  size_t count, room;
} Visits;

static void add_visit(Visits *visits, Visit visit) {
  if (visits->count == visits->room) {
    visits->room = 2 * visits->room + 16;
    visits->items = adapter_reallocate(visits->items, visits->room * sizeof visit);
  }
  visits->items[visits->count++] = visit;
}

static Visits postponed;

static void postpone(void *object, void *visit) { add_visit(&postponed, (Visit){object, (ScrTraceVisit)visit}); }

static size_t depth;

/* Each of the collector's walks gives the same result in any order. */
static inline void walk(void *object, ScrTraceVisit visit) {
  enum { DEEPEST = 128 };
  ScrTraceFn trace = scr_cyc_hdr(object)->trace;
  if (depth >= DEEPEST) {
    trace(object, postpone, (void *)visit);
    return;
  }
  depth++;
  trace(object, visit, NULL);
  while (depth == 1 && postponed.count > 0) {
    Visit next = postponed.items[--postponed.count];
    next.visit(next.object, NULL);
  }
  depth--;
}

static void take_out_of_buffer(void *object);
static void collect_what_is_due(void);

#define calloc(count, size) adapter_allocate_zeroed(size)
#define trace(object, visit, context) trace ? walk(object, visit) : (void)0
#define scr_cyc_on_dead take_out_of_buffer
#define scr_cyc_collect_scheduled collect_what_is_due

#include <scr_cycle.c>

#undef trace
#undef scr_cyc_on_dead
#undef scr_cyc_collect_scheduled

/* An object frees what it holds by recursion. Where the stack ends, those get one more reference, which
 * is dropped when there is room. */
static ScrVec spared;

static void spare(void *object, void *unused) {
  (void)unused;
  if (!object || SCR_RC(object) == SIZE_MAX) return;
  SCR_RC(object)++;
  scr_cyc_push(&spared, object);
}

static __attribute__((cold)) void release_spared(void) {
  if (scr_collecting) return;
  /* No pass may start inside a walk. */
  scr_collecting = true;
  while (spared.n > 0) scr_xg_release(spared.v[--spared.n]);
  scr_collecting = false;
}

void scr_cyc_on_dead(void *object) {
  take_out_of_buffer(object);
  if (stack_is_full()) scr_cyc_hdr(object)->trace(object, spare, NULL);
  else if (spared.n > 0) release_spared();
}

void scr_cyc_collect_scheduled(void) {
  if (spared.n > 0) release_spared();
  collect_what_is_due();
}
