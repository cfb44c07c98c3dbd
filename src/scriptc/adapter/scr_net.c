/* scriptc's TCP sockets and servers, on the core's loop. */
#include <scr_platform.h>

#include "adapter.h"
#include "error_events.h"

#define scrp_drain(poller, events, room) scrp_drain(poller, events, 1)
#define scr_loop_set_net(alive, serve, poller)                     \
  adapter_add_slot((AdapterSlot){.pending = alive,                 \
                                 .ready = scr_net_flags_pending,   \
                                 .dispatch = serve,                \
                                 .descriptor = poller,             \
                                 .single_events = true})

#include <scr_net.c>

/* The runtime emits a server's `listening` and `close` when it next polls. In Node they are ticks. */
static void emit_server_events(void *data) {
  ScrNetServer *server = data;
  if (server->emit_listening) {
    server->emit_listening = false;
    scr_net_fire0_this(&server->listening_cbs, server, SCR_DYNH_NET_SERVER);
  } else if (server->closing && server->nconns == 0 && !server->close_emitted) {
    scr_net_server_settle(server);
  }
  scr_net_server_release(server);
  adapter_leave();
}

/* Looking up a host takes a tick of its own, even for an address. */
static void after_lookup(void *server) { procstate_next_tick(emit_server_events, server); }

void __wrap_scr_net_listen(ScrNetServer *server, double port, ScrClosure *callback) {
  scr_net_listen(server, port, callback);
  procstate_next_tick(emit_server_events, scr_net_server_retain(server));
}

void __wrap_scr_net_listen_opts(ScrNetServer *server, double port, ScrStr *host, bool ipv6_only,
                                ScrClosure *callback) {
  procstate_job job = host && host->len > 0 ? after_lookup : emit_server_events;
  scr_net_listen_opts(server, port, host, ipv6_only, callback);
  procstate_next_tick(job, scr_net_server_retain(server));
}

void __wrap_scr_net_server_close(ScrNetServer *server, ScrClosure *callback) {
  scr_net_server_close(server, callback);
  procstate_next_tick(emit_server_events, scr_net_server_retain(server));
}
