/* A client may send several requests before it has an answer. Each is handled at once, and the responses take turns on
 * the socket. A part of scr_http.c, whose state it uses. */
#ifndef PROCSTATE_HTTP_TURNS_H
#define PROCSTATE_HTTP_TURNS_H

/* These lie behind the runtime's connections, responses and requests. */
typedef struct {
  /* The responses whose turn is not over. The first has the socket. */
  ScrHttpRes *first, *last;
  /* How many bytes the others have written. */
  size_t held;
  /* Whether a request has said that none follows, and whether a turn has ended during this read. */
  bool has_last_request, has_just_answered;
} Turns;

typedef struct {
  ScrHttpRes *next;
  /* The head in UTF-8, until it leaves with the body's first bytes, and what was written before its turn. */
  ScrHttpBuf head, held;
  ScrNetLs drain_listeners;
  bool needs_drain;
} Output;

typedef struct {
  /* Whether the body waits for its first reader. */
  bool is_unread;
} Input;

_Static_assert(sizeof(Turns) <= ROOM_BEHIND && sizeof(Output) <= ROOM_BEHIND, "each object has room for its notes");

static Turns *turns_of(const ScrHttpConn *connection) { return (Turns *)(connection + 1); }
static Output *output_of(const ScrHttpRes *response) { return (Output *)(response + 1); }
static Input *input_of(const ScrHttpReq *request) { return (Input *)(request + 1); }

static bool waits_for_turn(const ScrHttpRes *response) {
  return response->conn && turns_of(response->conn)->first && turns_of(response->conn)->first != response;
}

static void join_queue(ScrHttpRes *response) {
  Turns *turns = turns_of(response->conn);
  *(turns->first ? &output_of(turns->last)->next : &turns->first) = scr_http_res_retain(response);
  turns->last = response;
}

/* Gives the queue's reference to the first response. */
static ScrHttpRes *leave_queue(ScrHttpConn *connection) {
  Turns *turns = turns_of(connection);
  ScrHttpRes *response = turns->first;
  Output *output = output_of(response);
  turns->first = output->next;
  turns->held -= output->held.len;
  free(output->head.data);
  free(output->held.data);
  scr_net_ls_drop(&output->drain_listeners);
  *output = (Output){0};
  response->conn = NULL;
  return response;
}

static void put_on_wire(ScrHttpRes *response, const char *bytes, size_t length) {
  if (length == 0 || !response->conn || response->conn->close_after) return;
  if (waits_for_turn(response)) {
    scr_http_buf_append(&output_of(response)->held, bytes, length);
    turns_of(response->conn)->held += length;
  } else {
    (scr_net_sock_write_native)(response->sock, bytes, length);
  }
}

static void note_answer_begun(const ScrHttpRes *response) {
  SocketNotes *notes = waits_for_turn(response) ? NULL : adapter_notes_of(response->sock);
  if (notes) notes->has_answered = response->head_sent && !output_of(response)->head.data;
}

static void to_latin1(ScrHttpBuf *text) {
  char *to = text->data;
  for (const char *from = to; from < text->data + text->len; from++) {
    char first = *from;
    *to++ = first & 0x80 ? (char)((first & 3) << 6 | (*++from & 0x3f)) : first;
  }
  text->len = (size_t)(to - text->data);
}

/* Node sends a head that leaves together with a text in that text's encoding, and any other as Latin-1. */
static void release_head(ScrHttpRes *response, bool is_with_text) {
  ScrHttpBuf head = output_of(response)->head;
  if (!head.data) return;
  output_of(response)->head = (ScrHttpBuf){0};
  if (!is_with_text) to_latin1(&head);
  put_on_wire(response, head.data, head.len);
  note_answer_begun(response);
  free(head.data);
}

/* The response whose bytes the runtime is writing, if any, and whether the program gave them as text. */
static ScrHttpRes *writing;
static bool writes_text;

static void write_for_unit(ScrNetSocket *socket, const char *bytes, size_t length) {
  if (!writing) {
    (scr_net_sock_write_native)(socket, bytes, length);
    return;
  }
  release_head(writing, writes_text && !writing->chunked && length > 0);
  put_on_wire(writing, bytes, length);
}

static void begin_turn(ScrHttpRes *response) {
  Output *output = output_of(response);
  turns_of(response->conn)->held -= output->held.len;
  put_on_wire(response, output->held.data, output->held.len);
  free(output->held.data);
  output->held = (ScrHttpBuf){0};
  note_answer_begun(response);
  SocketNotes *notes = adapter_notes_of(response->sock);
  if (!notes || response->finished) return;
  notes->response_drain_listeners = output->drain_listeners;
  output->drain_listeners = (ScrNetLs){0};
  if (output->needs_drain) adapter_await_drain(response->sock);
}

bool adapter_response_has_room(const ScrHttpRes *response) {
  if (response->h2_stream || response->finished) return response->h2_stream;
  if (!waits_for_turn(response)) return adapter_socket_has_room(response->sock);
  bool has_room = output_of(response)->held.len < HIGH_WATER_MARK;
  output_of(response)->needs_drain |= !has_room;
  return has_room;
}

void adapter_response_on_drain(const ScrHttpRes *response, ScrClosure *listener, bool once) {
  SocketNotes *notes = response->finished ? NULL : adapter_notes_of(response->sock);
  if (!notes) return;
  ScrNetLs *listeners = waits_for_turn(response) ? &output_of(response)->drain_listeners : &notes->response_drain_listeners;
  scr_net_ls_add(listeners, scr_closure_retain(listener), NULL, once);
}

#endif
