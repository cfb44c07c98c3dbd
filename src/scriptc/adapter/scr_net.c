/* scriptc's TCP sockets and servers, on the core's loop. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <scr_platform.h>
#include <sys/socket.h>
#include <unistd.h>

#include "adapter.h"
#include "error_events.h"
#include "holders.h"
#include "node_errors.h"
#include "sockets.h"

static bool is_out_of_descriptors(void) { return errno == EMFILE || errno == ENFILE; }

/* The runtime aborts if it gets no socket. With this one, `bind` or `connect` fails instead. */
enum { NO_DESCRIPTOR_LEFT = INT_MAX };

static int socket_or_stand_in(int family, int type, int protocol) {
  int made = socket(family, type, protocol);
  if (made >= 0) holders_note(holders_descriptor_key(made));
  return made < 0 && is_out_of_descriptors() ? NO_DESCRIPTOR_LEFT : made;
}

/* Cluster workers cannot be handed their primary's connections, so the kernel shares the port out. */
static int bind_server(int server, const struct sockaddr *address, socklen_t size) {
  if (server == NO_DESCRIPTOR_LEFT) return errno = EMFILE, -1;
  if (adapter_is_cluster_worker) setsockopt(server, SOL_SOCKET, SO_REUSEPORT, &(int){1}, sizeof(int));
  return bind(server, address, size);
}

static int connect_client(int client, const struct sockaddr *address, socklen_t size) {
  return client == NO_DESCRIPTOR_LEFT ? (errno = EMFILE, -1) : connect(client, address, size);
}

static int spare_descriptor = -1;

static void keep_a_spare_descriptor(void) {
  if (spare_descriptor < 0) spare_descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
}

static void note_accepted(int descriptor);

/* Connections that cannot be accepted would wake the loop for ever. As in Node, they are dropped. */
static int accept_or_shed(int server) {
  keep_a_spare_descriptor();
  int accepted = accept(server, NULL, NULL);
  if (accepted >= 0) note_accepted(accepted);
  if (accepted >= 0 || !is_out_of_descriptors() || spare_descriptor < 0) return accepted;
  close(spare_descriptor);
  while ((accepted = accept(server, NULL, NULL)) >= 0) close(accepted);
  spare_descriptor = -1;
  keep_a_spare_descriptor();
  return errno = EAGAIN, -1;
}

/* A short read has emptied the socket, so no system call need say so until the next event. */
static int emptied = -1;

/* The socket whose event is being served, or null. */
static ScrNetSocket *served;

static bool has_full_pipe(ScrNetSocket *source);

static ssize_t read_unless_emptied(int connection, void *bytes, size_t room) {
  if (connection == emptied || (served && has_full_pipe(served))) return errno = EAGAIN, -1;
  ssize_t count = read(connection, bytes, room);
  if (count > 0 && (size_t)count < room) emptied = connection;
  return count;
}

/* The event that the runtime's dispatch is to serve, if any. */
static const ScrPollerEvent *offered;

static int take_offered(ScrPollerEvent *event) {
  *event = offered ? *offered : (ScrPollerEvent){0};
  return offered != NULL;
}

static void start_slot(void);
static void list_again(int descriptor);
static void forget_notes(int descriptor);

/* It lies behind each of the runtime's servers. */
typedef struct {
  /* `connectionsCheckingInterval`, or 0 for the default. */
  double checking_interval;
  procstate_handle checker;
} ServerNotes;

#define calloc(count, size) adapter_allocate_zeroed((count) * (size) + sizeof(ServerNotes))
#define socket(...) socket_or_stand_in(__VA_ARGS__)
#define bind(...) bind_server(__VA_ARGS__)
#define connect(...) connect_client(__VA_ARGS__)
#define accept(server, ...) accept_or_shed(server)
#define read(...) read_unless_emptied(__VA_ARGS__)
#define shutdown(descriptor, how) (list_again(descriptor), shutdown(descriptor, how))
#define scrp_forget(poller, descriptor) (forget_notes(descriptor), scrp_forget(poller, descriptor))
#define scrp_drain(poller, events, room) take_offered(events)
#define scr_loop_set_net(alive, serve, poller) start_slot()
/* Adds a case to the runtime's names of errors, which is the only place that has this one. */
enum { HOST_IS_DOWN = EHOSTDOWN };
#undef EHOSTDOWN
#define EHOSTDOWN EMFILE: return "EMFILE"; case HOST_IS_DOWN

#include <scr_net.c>

#undef scrp_drain

#include "back_pressure.h"
#include "http_connections.h"
#include "quiet_sockets.h"
#include "stalled_requests.h"

static bool is_server(const ScrPollerEvent *event) { return *(int *)event->udata == SCR_NET_K_SERVER; }

static void serve_event(const ScrPollerEvent *event) {
  ScrNetSocket *connection = is_server(event) ? NULL : event->udata;
  if (connection) list_again(connection->fd);
  emptied = -1;
  served = connection;
  ScrPollerEvent rest = *event;
  /* The runtime's dispatch would look at every open socket, twice. And it would write first, so that a reset
   * would be an error of `write`, where Node's is one of `read`. */
  if (connection && (rest.events & SCRP_READABLE) && !connection->tops && !connection->connecting) {
    rest.events &= ~SCRP_READABLE;
    scr_net_sock_read(connection);
    if (!scr_exc_pending()) scr_net_proto_sweep();
  }
  if (rest.events && !scr_exc_pending()) {
    offered = &rest;
    scr_net_dispatch();
    offered = NULL;
  }
  emptied = -1;
  served = NULL;
  if (connection && connection->pipe_dst) adapter_keep_pace(connection, connection->pipe_dst);
  if (connection) shrink_buffer(connection);
}

/* One batch of events, each with its own checkpoint, and then the events that they have deferred. */
static void serve_sockets(void) {
  ScrPollerEvent events[EVENTS_PER_TURN];
  int count = scr_net_poller ? scrp_drain(scr_net_poller, events, EVENTS_PER_TURN) : 0;
  for (const ScrPollerEvent *event = events; event < events + count; event++) {
    (is_server(event) ? scr_net_server_retain_v : scr_net_sock_retain_v)(event->udata);
  }
  for (const ScrPollerEvent *event = events; event < events + count; event++) {
    serve_event(event);
    (is_server(event) ? scr_net_server_release_v : scr_net_sock_release_v)(event->udata);
    if (!adapter_checkpoint()) adapter_report_uncaught(false);
  }
  end_waits();
  scr_net_sweep();
  set_quiet_sockets_aside();
}

static void list_holders(void) {
  for (const ScrNetServer *server = scr_net_servers; server; server = server->next) {
    if (server->listening && !server->closing) scriptc_core_add_holder("server", (uintptr_t)server, server->fd, false);
  }
  for (const ScrNetSocket *each = all_sockets(); each; each = each->next) {
    if (each->fd < 0) continue;
    if (each->server) scriptc_core_add_holder("connection", (uintptr_t)each->server, each->fd, each->server->closing);
    else scriptc_core_add_holder("socket", holders_descriptor_key(each->fd), each->fd, false);
  }
}

static bool has_deferred_work(void) { return scr_net_flags_pending() || any_wait_is_over(); }

static void start_slot(void) {
  holders_add_list(list_holders);
  /* Now, as there may be no descriptor for it later. */
  scr_net_poller_init();
  adapter_add_slot((AdapterSlot){.pending = scr_net_pending,
                                 .ready = has_deferred_work,
                                 .dispatch = serve_sockets,
                                 .descriptor = scr_net_pollfd});
}

/* The runtime emits a server's `listening` and `close` when it next polls. In Node they are ticks. */
static void emit_server_events(void *data) {
  ScrNetServer *server = data;
  if (server->emit_listening) {
    server->emit_listening = false;
    scr_net_fire0_this(&server->listening_cbs, server, SCR_DYNH_NET_SERVER);
  } else if (server->pending_err) {
    /* The runtime would drop the listeners, which a second try needs. */
    ScrStr *message = server->pending_err;
    server->pending_err = NULL;
    scr_net_server_unregister(server);
    scr_net_fire_err_this(&server->err_ls, message, server, SCR_DYNH_NET_SERVER);
    scr_str_release(message);
  } else if (server->closing && server->nconns == 0 && !server->close_emitted) {
    scr_net_server_settle(server);
  }
  scr_net_server_release(server);
  adapter_leave();
}

/* Looking up a host takes a tick of its own, even for an address. */
static void after_lookup(void *server) { procstate_next_tick(emit_server_events, server); }

static void started_listening(ScrNetServer *server, const ScrStr *host) {
  holders_note((uintptr_t)server);
  keep_a_spare_descriptor();
  start_checking(server);
  procstate_next_tick(host && host->len > 0 ? after_lookup : emit_server_events, scr_net_server_retain(server));
}

static double checked_port(double port, const char *name) {
  if (port >= 0 && port < 65536 && port == (int)port) return port;
  char number[32];
  number[scr_f64_to_str(port, number)] = '\0';
  adapter_throw(SCR_ERR_RANGE, "ERR_SOCKET_BAD_PORT", "%s should be >= 0 and < 65536. Received type number (%s).", name, number);
  return 0;
}

/* Compiled code looks for no exception after `listen` or `connect`, so it calls these first. */
double adapter_checked_own_port(double port) { return checked_port(port, "options.port"); }
double adapter_checked_peer_port(double port) { return checked_port(port, "Port"); }

ScrNetServer *adapter_checked_server(ScrNetServer *server) {
  if (!server->listening || server->closing) return scr_net_server_retain(server);
  adapter_throw(SCR_ERR_ERROR, "ERR_SERVER_ALREADY_LISTEN", "Listen method has been called more than once without closing.");
  return NULL;
}

/* The runtime drops what is written after `end`. */
static bool refuses_writing(ScrNetSocket *socket) {
  if (!socket->wr_ending || is_gone(socket)) return false;
  const char *message = socket->rd_eof ? WRITE_AFTER_PEERS_END : WRITE_AFTER_END;
  if (!socket->pending_err) socket->pending_err = scr_str_new(message, strlen(message));
  socket->had_error = true;
  list_again(socket->fd);
  scr_net_sock_destroy(socket);
  return true;
}

void __wrap_scr_net_sock_write_str(ScrNetSocket *socket, ScrStr *text) {
  if (!refuses_writing(socket)) scr_net_sock_write_str(socket, text);
}

void __wrap_scr_net_sock_write_bytes(ScrNetSocket *socket, ScrBytes *bytes) {
  if (!refuses_writing(socket)) scr_net_sock_write_bytes(socket, bytes);
}

void __wrap_scr_net_sock_end_str(ScrNetSocket *socket, ScrStr *text) {
  if (!refuses_writing(socket)) scr_net_sock_end_str(socket, text);
}

void __wrap_scr_net_listen(ScrNetServer *server, double port, ScrClosure *callback) {
  scr_net_listen(server, port, callback);
  started_listening(server, NULL);
}

void __wrap_scr_net_listen_opts(ScrNetServer *server, double port, ScrStr *host, bool ipv6_only,
                                ScrClosure *callback) {
  scr_net_listen_opts(server, port, host, ipv6_only, callback);
  started_listening(server, host);
}

void __wrap_scr_net_listen_opts_reuse_port(ScrNetServer *server, double port, ScrStr *host, bool ipv6_only,
                                           bool reuse_port, ScrClosure *callback) {
  scr_net_listen_opts_reuse_port(server, port, host, ipv6_only, reuse_port, callback);
  started_listening(server, host);
}

static void started_closing(ScrNetServer *server) {
  if (server->closing) stop_checking(server);
  if (server->closing) close_idle_connections(server);
  procstate_next_tick(emit_server_events, scr_net_server_retain(server));
}

void __wrap_scr_net_server_close(ScrNetServer *server, ScrClosure *callback) {
  scr_net_server_close(server, callback);
  started_closing(server);
}

void __wrap_scr_net_server_close_direct(ScrNetServer *server, ScrClosure *callback) {
  scr_net_server_close_direct(server, callback);
  started_closing(server);
}

void __wrap_scr_net_server_close_idle_connections(ScrNetServer *server) { close_idle_connections(server); }

void __wrap_scr_net_server_close_all_connections(ScrNetServer *server) {
  all_sockets();
  scr_net_server_close_all_connections(server);
}

void __wrap_scr_net_sock_on_write_flush(ScrNetSocket *connection, ScrClosure *callback) {
  list_again(connection->fd);
  scr_net_sock_on_write_flush(connection, callback);
}

void __wrap_scr_net_sock_unshift_bytes(ScrNetSocket *connection, ScrBytes *bytes) {
  list_again(connection->fd);
  scr_net_sock_unshift_bytes(connection, bytes);
}

/* What the HTTP unit writes goes through here. */
void __wrap_scr_net_sock_write_native(ScrNetSocket *connection, const char *bytes, size_t length) {
  if (is_http_connection(connection)) write_response(connection, bytes, length);
  else scr_net_sock_write_native(connection, bytes, length);
}

/* The parts of `address()`. The host is empty unless the server listens. */
ScrStr *adapter_server_host(ScrNetServer *server) { return server->listening ? scr_net_server_addr_ip(server) : scr_str_new("", 0); }
double adapter_server_port(const ScrNetServer *server) { return server->port; }
