/* scriptc's UDP sockets and host look-ups, on the core's loop. */
#include <scr_platform.h>

#include "adapter.h"
#include "error_events.h"

#define scrp_drain(poller, events, room) scrp_drain(poller, events, 1)
#define scr_loop_set_dgram(alive, serve, poller)                   \
  adapter_add_slot((AdapterSlot){.pending = alive,                 \
                                 .ready = scr_dgram_flags_pending, \
                                 .dispatch = serve,                \
                                 .descriptor = poller,             \
                                 .single_events = true})

#include <scr_dgram.c>
