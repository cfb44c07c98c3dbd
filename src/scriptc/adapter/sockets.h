/* What scr_net.c offers to the protocols above it. */
#ifndef PROCSTATE_SOCKETS_H
#define PROCSTATE_SOCKETS_H

#include "adapter.h"

/* What the adapter knows of an open socket. */
typedef struct {
  ScrNetSocket *set_aside;
  ScrNetLs drain_listeners, response_drain_listeners;
  /* Whether a write has returned false, and whether the adapter has stopped its reading. */
  bool needs_drain, is_held_back;

  /* When an HTTP connection that stays idle is closed. */
  double keep_alive_deadline;
  /* When the request that is still arriving began, or 0. */
  double request_began;
  bool has_request_head;
  /* Whether the head of the response that has the socket has left. */
  bool has_answered;
  /* Whether reading waits for the program. */
  bool has_unparsed_bytes;
} SocketNotes;

/* Null for one that is closed. It lasts until another socket opens. */
SocketNotes *adapter_notes_of(const ScrNetSocket *socket);

/* Calls `go_on` from the loop, once `must_wait` is false or `socket` is closed. Both get `data`.
 * With no `must_wait`, it waits until the socket has sent all that it has. */
void adapter_wait_on_socket(ScrNetSocket *socket, bool (*must_wait)(void *data), void (*go_on)(void *data), void *data);

/* Stops and starts reading, beside the program's own `pause`. */
void adapter_hold_back(ScrNetSocket *socket, bool holds);

/* If `destination` is full, `source` is not read until that has sent all that it has. */
void adapter_keep_pace(ScrNetSocket *source, ScrNetSocket *destination);

bool adapter_has_unsent(const ScrNetSocket *socket);

/* Sends the pieces of a response that have been held, to leave in one packet. */
void adapter_uncork(void);

/* That of the server which has accepted it, or 0. */
double adapter_keep_alive_timeout(const ScrNetSocket *socket);

/* The result of a `write`. After false, `drain` is emitted. */
bool adapter_socket_has_room(ScrNetSocket *socket);

/* Has `drain` emitted once all has been sent. */
void adapter_await_drain(ScrNetSocket *socket);

#endif
