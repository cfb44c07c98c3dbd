/* `headersTimeout` and `requestTimeout`. A part of scr_net.c, whose state it uses. */
#ifndef PROCSTATE_STALLED_REQUESTS_H
#define PROCSTATE_STALLED_REQUESTS_H

#include "http_connections.h"

static ServerNotes *server_notes(ScrNetServer *server) { return (ServerNotes *)(server + 1); }

/* The first request's time counts from here. */
static void note_accepted(int descriptor) { notes_of(descriptor)->request_began = scr_now_ms(); }

static bool has_stalled(const SocketNotes *notes, const double *timeouts, double now) {
  double for_head = timeouts[HEADERS_TIMEOUT], for_all = timeouts[REQUEST_TIMEOUT];
  /* Node gives the head the shorter of the two. */
  if (for_all > 0 && for_head > for_all) for_head = for_all, for_all = timeouts[HEADERS_TIMEOUT];
  double limit = notes->has_request_head || !(for_head > 0) ? for_all : for_head;
  return notes->request_began > 0 && limit > 0 && now - notes->request_began > limit;
}

static void end_stalled_requests(void *data) {
  static const char answer[] = "HTTP/1.1 408 Request Timeout\r\nConnection: close\r\n\r\n";
  const ScrNetServer *server = data;
  double now = scr_now_ms();
  for (ScrNetSocket *connection = all_sockets(); connection; connection = connection->next) {
    if (connection->server != server || !is_http_connection(connection)) continue;
    const SocketNotes *notes = notes_of(connection->fd);
    if (!has_stalled(notes, server->http_timeouts, now)) continue;
    if (!notes->has_answered) scr_net_sock_write_raw(connection, answer, sizeof answer - 1);
    scr_net_sock_destroy(connection);
  }
  set_quiet_sockets_aside();
}

/* As in Node, a server looks for them at intervals, from `listen` until `close`. */
static void start_checking(ScrNetServer *server) {
  enum { DEFAULT_INTERVAL_MS = 30000 };
  ServerNotes *notes = server_notes(server);
  if (!server->http_timeout_surface || !server->listening || notes->checker) return;
  double interval = notes->checking_interval > 0 ? notes->checking_interval : DEFAULT_INTERVAL_MS;
  procstate_set_timer(interval, 0, true, end_stalled_requests, scr_net_server_release_v, scr_net_server_retain(server), &notes->checker);
  procstate_set_ref(notes->checker, false);
}

static void stop_checking(ScrNetServer *server) {
  ServerNotes *notes = server_notes(server);
  if (notes->checker) procstate_clear(notes->checker);
  notes->checker = 0;
}

void adapter_server_set_checking_interval(ScrNetServer *server, double interval) {
  server_notes(server)->checking_interval = interval;
}

#endif
