/* Compiled listeners in the core's lists. */
#ifndef PROCSTATE_LISTENERS_H
#define PROCSTATE_LISTENERS_H

#include "adapter.h"

/* `call` gets the function's record as its data. The function is borrowed. */
void listeners_add(const char *event, procstate_listener call, ScrDyn *function, uint32_t flags);
void listeners_remove(const char *event, procstate_listener call, const ScrDyn *function);

const ScrDyn *listeners_function(const void *record);

/* Calls a record's function with two arguments, and releases them. */
void listeners_call(void *record, const procstate_event *event, ScrDyn *first, ScrDyn *second);

void listeners_call_with_signal(void *record, const procstate_event *event);
void listeners_call_with_code(void *record, const procstate_event *event);

/* The `process.emit` of compiled code that is in progress, whose arguments compiled listeners get. */
typedef struct {
  const char *event;
  ScrDyn *arguments[2];
} ListenersEmit;
extern const ListenersEmit *listeners_emit;

#endif
