/* Keeps the cost of a turn apart from the number of open connections. A part of scr_net.c.
 *
 * At each turn the runtime looks through its list of sockets for events that it has deferred. So a
 * socket that has none is taken off a long list, until something happens to it that can make one. */
#ifndef PROCSTATE_QUIET_SOCKETS_H
#define PROCSTATE_QUIET_SOCKETS_H

#include "sockets.h"

static SocketNotes *socket_notes;
static size_t noted_descriptors;

static SocketNotes *notes_of(int descriptor) {
  if ((size_t)descriptor >= noted_descriptors) {
    size_t count = 2 * (size_t)descriptor + 64;
    socket_notes = realloc(socket_notes, count * sizeof *socket_notes);
    if (!socket_notes) scr_net_oom();
    memset(socket_notes + noted_descriptors, 0, (count - noted_descriptors) * sizeof *socket_notes);
    noted_descriptors = count;
  }
  return &socket_notes[descriptor];
}

/* Only an accepted one, as its server then holds the loop for it. */
static bool is_quiet(const ScrNetSocket *socket) {
  bool has_bytes = socket->rlen > socket->rhead || (socket->tops && socket->user_paused);
  return socket->server && socket->fd >= 0 && !socket->wr_ending && !socket->pending_err && socket->wcb_ls.n == 0 &&
         !has_bytes && !(socket->tops && socket->t_est && socket->tops->pending && socket->tops->pending(socket->tctx));
}

static void set_quiet_sockets_aside(void) {
  enum { SHORT_LIST = 16 };
  size_t listed = 0;
  for (ScrNetSocket **link = &scr_net_socks, *socket; (socket = *link);) {
    if (++listed > SHORT_LIST && is_quiet(socket)) {
      *link = socket->next;
      socket->next = NULL;
      notes_of(socket->fd)->set_aside = socket;
    } else {
      link = &socket->next;
    }
  }
}

static void list_again_from(size_t first, size_t end) {
  ScrNetSocket **link = &scr_net_socks;
  for (size_t descriptor = first; descriptor < end && descriptor < noted_descriptors; descriptor++) {
    if (!socket_notes[descriptor].set_aside) continue;
    while (*link) link = &(*link)->next;
    *link = socket_notes[descriptor].set_aside;
    socket_notes[descriptor].set_aside = NULL;
  }
}

static void list_again(int descriptor) { list_again_from((size_t)descriptor, (size_t)descriptor + 1); }

SocketNotes *adapter_notes_of(const ScrNetSocket *socket) { return socket && socket->fd >= 0 ? notes_of(socket->fd) : NULL; }

/* The descriptor is about to be closed. */
static void forget_notes(int descriptor) {
  if ((size_t)descriptor >= noted_descriptors) return;
  list_again(descriptor);
  SocketNotes notes = *notes_of(descriptor);
  *notes_of(descriptor) = (SocketNotes){0};
  scr_net_ls_drop(&notes.drain_listeners);
  scr_net_ls_drop(&notes.response_drain_listeners);
}

/* The runtime's list, with every socket in it. */
static ScrNetSocket *all_sockets(void) {
  list_again_from(0, noted_descriptors);
  return scr_net_socks;
}

#endif
