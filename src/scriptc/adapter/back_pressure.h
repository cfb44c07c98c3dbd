/* Keeps what is written to a socket in step with its reader. A part of scr_net.c, whose state it uses. */
#ifndef PROCSTATE_BACK_PRESSURE_H
#define PROCSTATE_BACK_PRESSURE_H

#include "quiet_sockets.h"

typedef struct Wait {
  ScrNetSocket *socket;
  bool (*must_wait)(void *data);
  void (*go_on)(void *data);
  void *data;
  struct Wait *next;
} Wait;

static Wait *waits;

void adapter_wait_on_socket(ScrNetSocket *socket, bool (*must_wait)(void *data), void (*go_on)(void *data), void *data) {
  Wait *wait = adapter_allocate(sizeof *wait);
  *wait = (Wait){scr_net_sock_retain(socket), must_wait, go_on, data, waits};
  waits = wait;
}

static bool is_gone(const ScrNetSocket *socket) { return socket->fd < 0 && !socket->connecting; }

static size_t unsent(const ScrNetSocket *socket) { return is_gone(socket) ? 0 : socket->wlen - socket->whead; }

bool adapter_has_unsent(const ScrNetSocket *socket) { return unsent(socket) > 0; }

static bool is_over(const Wait *wait) {
  return is_gone(wait->socket) || !(wait->must_wait ? wait->must_wait(wait->data) : unsent(wait->socket) > 0);
}

static bool any_wait_is_over(void) {
  for (const Wait *wait = waits; wait; wait = wait->next) {
    if (is_over(wait)) return true;
  }
  return false;
}

/* Those that begin meanwhile are left for the next turn. */
static void end_waits(void) {
  Wait *oldest = NULL;
  for (Wait **link = &waits, *wait; (wait = *link);) {
    if (is_over(wait)) {
      *link = wait->next;
      wait->next = oldest;
      oldest = wait;
    } else {
      link = &wait->next;
    }
  }
  for (Wait *wait; (wait = oldest); free(wait)) {
    oldest = wait->next;
    wait->go_on(wait->data);
    scr_net_sock_release(wait->socket);
    if (!adapter_checkpoint()) adapter_report_uncaught(false);
  }
}

static bool has_full_pipe(ScrNetSocket *source) { return source->pipe_dst && unsent(source->pipe_dst) >= HIGH_WATER_MARK; }

/* Or a connection would keep the room of its longest backlog. */
static void shrink_buffer(ScrNetSocket *socket) {
  if (socket->wlen > 0 || socket->wcap <= 2 * HIGH_WATER_MARK) return;
  free(socket->wbuf);
  socket->wbuf = NULL;
  socket->wcap = 0;
}

void adapter_hold_back(ScrNetSocket *socket, bool holds) {
  SocketNotes *notes = adapter_notes_of(socket);
  if (!notes || (holds ? socket->user_paused : !notes->is_held_back)) return;
  notes->is_held_back = socket->user_paused = holds;
  list_again(socket->fd);
  scr_net_sock_update_read(socket);
}

static void read_again(void *source) {
  adapter_hold_back(source, false);
  scr_net_sock_release(source);
}

void adapter_keep_pace(ScrNetSocket *source, ScrNetSocket *destination) {
  if (!destination || source->user_paused || unsent(destination) < HIGH_WATER_MARK) return;
  adapter_hold_back(source, true);
  adapter_wait_on_socket(destination, NULL, read_again, scr_net_sock_retain(source));
}

static void emit_drain(void *socket) {
  if (!adapter_notes_of(socket)) return;
  adapter_notes_of(socket)->needs_drain = false;
  if (((ScrNetSocket *)socket)->wr_ending) return;
  scr_net_fire0(&adapter_notes_of(socket)->drain_listeners);
  if (adapter_notes_of(socket) && !scr_exc_pending()) scr_net_fire0(&adapter_notes_of(socket)->response_drain_listeners);
}

void adapter_await_drain(ScrNetSocket *socket) {
  SocketNotes *notes = adapter_notes_of(socket);
  if (!notes->needs_drain) adapter_wait_on_socket(socket, NULL, emit_drain, socket);
  notes->needs_drain = true;
}

bool adapter_socket_has_room(ScrNetSocket *socket) {
  if (!adapter_notes_of(socket) || socket->wr_ending) return false;
  if (unsent(socket) < HIGH_WATER_MARK) return true;
  adapter_await_drain(socket);
  return false;
}

void adapter_socket_on_drain(ScrNetSocket *socket, ScrClosure *listener, bool once) {
  SocketNotes *notes = adapter_notes_of(socket);
  if (notes) scr_net_ls_add(&notes->drain_listeners, scr_closure_retain(listener), NULL, once);
}

#endif
