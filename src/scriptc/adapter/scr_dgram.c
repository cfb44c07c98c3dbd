/* scriptc's UDP sockets and host look-ups, on the core's loop. */
#include <scr_platform.h>

#include "adapter.h"
#include "error_events.h"
#include "holders.h"

static void list_holders(void);

#define scrp_drain(poller, events, room) scrp_drain(poller, events, 1)
#define scr_loop_set_dgram(alive, serve, poller)                   \
  holders_add_list(list_holders),                                  \
  adapter_add_slot((AdapterSlot){.pending = alive,                 \
                                 .ready = scr_dgram_flags_pending, \
                                 .dispatch = serve,                \
                                 .descriptor = poller,             \
                                 .single_events = true})

#include <scr_dgram.c>

static void list_holders(void) {
  for (const ScrDgramSocket *each = scr_dgram_socks; each; each = each->next) {
    if (!each->unrefed) scriptc_core_add_holder("udp-socket", (uintptr_t)each, each->fd, false);
  }
}

ScrDgramSocket * __wrap_scr_dgram_create(bool reuse_address) {
  ScrDgramSocket *made = scr_dgram_create(reuse_address);
  holders_note((uintptr_t)made);
  return made;
}
