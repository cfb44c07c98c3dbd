/* The connections of HTTP/1 servers, as Node treats them. A part of scr_net.c, whose state it uses. */
#ifndef PROCSTATE_HTTP_CONNECTIONS_H
#define PROCSTATE_HTTP_CONNECTIONS_H

#include <math.h>

#include "quiet_sockets.h"

/* Places in a server's `http_timeouts`. */
enum { KEEP_ALIVE_TIMEOUT = 1, HEADERS_TIMEOUT, REQUEST_TIMEOUT, KEEP_ALIVE_TIMEOUT_BUFFER };

static bool is_http_connection(const ScrNetSocket *connection) {
  return connection->native_idle && connection->server && connection->fd >= 0;
}

/* A connection that has had no answer yet is not idle: its first request may be on the way. */
static bool is_idle(const ScrNetSocket *connection) {
  return is_http_connection(connection) && connection->bytes_written > 0 &&
         connection->native_idle(connection->native_ctx);
}

static void close_once_sent(ScrNetSocket *connection) {
  if (connection->wlen > connection->whead) scr_net_sock_destroy_soon(connection);
  else scr_net_sock_destroy(connection);
}

static void close_idle_connections(const ScrNetServer *server) {
  for (ScrNetSocket *connection = all_sockets(); connection; connection = connection->next) {
    if (connection->server == server && is_idle(connection)) close_once_sent(connection);
  }
}

/* One timer serves the time-outs of all idle connections. */
static struct {
  procstate_handle timer;
  double timer_deadline;
} keep_alive = {.timer_deadline = INFINITY};

static void close_expired_connections(void *unused);

static void wake_by(double deadline, double now) {
  if (deadline >= keep_alive.timer_deadline) return;
  if (keep_alive.timer) procstate_clear(keep_alive.timer);
  procstate_set_timer(deadline - now + 1, 0, false, close_expired_connections, NULL, NULL, &keep_alive.timer);
  procstate_set_ref(keep_alive.timer, false);
  keep_alive.timer_deadline = deadline;
}

static void renew_keep_alive(const ScrNetSocket *connection, double now) {
  const double *timeouts = connection->server->http_timeouts;
  double timeout = timeouts[KEEP_ALIVE_TIMEOUT];
  double deadline = timeout > 0 ? now + timeout + timeouts[KEEP_ALIVE_TIMEOUT_BUFFER] : INFINITY;
  notes_of(connection->fd)->keep_alive_deadline = deadline;
  wake_by(deadline, now);
}

static void close_expired_connections(void *unused) {
  /* Connections whose time ends this close together are closed in one pass. */
  enum { GRAIN_MS = 100 };
  (void)unused;
  keep_alive.timer = 0;
  keep_alive.timer_deadline = INFINITY;
  double now = scr_now_ms(), next = INFINITY;
  for (ScrNetSocket *connection = all_sockets(); connection; connection = connection->next) {
    if (!is_http_connection(connection) || connection->bytes_written == 0) continue;
    double deadline = notes_of(connection->fd)->keep_alive_deadline;
    if (!is_idle(connection) || connection->wlen > connection->whead) renew_keep_alive(connection, now);
    else if (deadline <= now) scr_net_sock_destroy(connection);
    else if (deadline < next) next = deadline;
  }
  set_quiet_sockets_aside();
  wake_by(next > now + GRAIN_MS ? next : now + GRAIN_MS, now);
}

/* The runtime sends each piece of a response by itself. As in Node, they are held until the response
 * ends or the next tick, and leave in one packet. */
static ScrNetSocket *corked;
static bool uncork_is_queued;

void adapter_uncork(void) {
  ScrNetSocket *connection = corked;
  if (!connection) return;
  corked = NULL;
  if (is_http_connection(connection)) renew_keep_alive(connection, scr_now_ms());
  scr_net_sock_flush(connection);
  scr_net_sock_update_write(connection);
  scr_net_sock_release(connection);
}

static void uncork_at_tick(void *unused) {
  (void)unused;
  uncork_is_queued = false;
  adapter_uncork();
}

static void write_response(ScrNetSocket *connection, const char *bytes, size_t length) {
  /* A larger piece is not worth copying, and each connection would keep the buffer. */
  enum { LARGEST_HELD = 16 << 10 };
  if (connection->wr_ending) return;
  bool fits = connection->wlen + length <= LARGEST_HELD;
  if (corked != connection || !fits) adapter_uncork();
  if (!corked) corked = scr_net_sock_retain(connection);
  if (!uncork_is_queued) procstate_next_tick(uncork_at_tick, NULL);
  uncork_is_queued = true;
  if (!fits) {
    scr_net_sock_write_native(connection, bytes, length);
    return;
  }
  connection->bytes_written += length;
  scr_net_sock_buffer(connection, bytes, length);
}

double adapter_keep_alive_timeout(const ScrNetSocket *socket) {
  return socket && socket->server ? socket->server->http_timeouts[KEEP_ALIVE_TIMEOUT] : 0;
}

#endif
