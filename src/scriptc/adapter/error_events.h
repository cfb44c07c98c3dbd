/* For a runtime unit that ends the process by itself when an `error` event has no listener: the
 * report becomes a throw, and the exit a return. These units use the two functions for nothing else. */
#ifndef PROCSTATE_ERROR_EVENTS_H
#define PROCSTATE_ERROR_EVENTS_H

#include <stdio.h>
#include <stdlib.h>

#include "adapter.h"

#define WRITE_AFTER_END "write after end"
#define WRITE_AFTER_PEERS_END "This socket has been ended by the other party"

#undef fprintf
#define fprintf(stream, format, message) adapter_raise_error_event(message)
#define _Exit(status) return

#endif
