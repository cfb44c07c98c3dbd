/* `Promise.all` and `Promise.race`. A part of scr_async.c, whose state it uses.
 *
 * The runtime's hear of an entry as it settles. In Node that takes a job, as for any `then`. */
#ifndef PROCSTATE_COMBINATORS_H
#define PROCSTATE_COMBINATORS_H

#include "abandoned_calls.h"

typedef void Adapt(ScrPromise *result, ScrPromise *entry);

/* It waits on its promise like a fiber, and has no stack. */
typedef struct {
  ScrFiber waiter;
  ScrPromise *promise, *result;
  /* One or the other. */
  Adapt *adapt;
  ScrAllState *all;
  size_t index;
} Entry;

/* It is also called for a promise that has been given up. */
static void hear_of_entry(ScrFiber *waiter, void *unused) {
  (void)unused;
  Entry *entry = (Entry *)waiter;
  if (entry->promise->state != SCR_PROM_PENDING) {
    if (entry->all) scr_promise_all_settle(entry->all, entry->result, entry->index, entry->promise);
    else scr_promise_race_add(entry->result, entry->promise, entry->adapt);
  }
  if (entry->all) scr_promise_all_state_release(entry->all);
  release_settler(entry->result);
  scr_promise_release(entry->promise);
  free(entry);
}

static Entry *add_entry(ScrPromise *result, ScrPromise *promise) {
  Entry *entry = adapter_allocate(sizeof *entry);
  *entry = (Entry){.waiter.entry = hear_of_entry, .promise = scr_promise_retain(promise), .result = scr_promise_retain(result)};
  fate_of(result)->settlers++;
  scr_prom_observe(promise);
  if (promise->state == SCR_PROM_PENDING) add_waiter(promise, &entry->waiter);
  else scr_ready_push(&entry->waiter);
  return entry;
}

ScrPromise * __wrap_scr_promise_all(ScrArr *promises, ScrArr *values, void (*store)(ScrArr *, double, ScrPromise *)) {
  if (promises->len == 0) return scr_promise_all(promises, values, store);
  if (values) scr_arr_set_len(values, (double)promises->len);
  ScrAllState *all = adapter_allocate(sizeof *all);
  *all = (ScrAllState){promises->len, promises->len, values ? scr_arr_retain(values) : NULL, store};
  ScrPromise *result = scr_promise_new();
  for (size_t index = 0; index < promises->len; index++) {
    ScrPromise *promise = scr_arr_get_ref(promises, (double)index);
    Entry *entry = add_entry(result, promise);
    entry->all = all;
    entry->index = index;
    scr_promise_release(promise);
  }
  return result;
}

/* The runtime also gives a promise the type `unknown` by a race of one, which must take no job. */
static bool is_converting;

ScrDyn *__real_scr_dyn_new_promise_adapting(ScrPromise *promise, Adapt *adapt);

ScrDyn * __wrap_scr_dyn_new_promise_adapting(ScrPromise *promise, Adapt *adapt) {
  is_converting = true;
  ScrDyn *unknown = __real_scr_dyn_new_promise_adapting(promise, adapt);
  is_converting = false;
  return unknown;
}

void __wrap_scr_promise_race_add(ScrPromise *result, ScrPromise *promise, Adapt *adapt) {
  if (is_converting) scr_promise_race_add(result, promise, adapt);
  else add_entry(result, promise)->adapt = adapt;
}

#endif
