/* A server's request from its head to its `close`. A part of scr_http.c, whose state it uses.
 *
 * The runtime knows only a connection's latest request and response. It holds the request until the body has ended and so
 * has the response, and the response until its turn is over. Both are set aside when another request begins. */
#ifndef PROCSTATE_HTTP_REQUESTS_H
#define PROCSTATE_HTTP_REQUESTS_H

#include "http_responses.h"

static void emit_queued_events(void *unused) {
  (void)unused;
  scr_http_proto_sweep();
  adapter_leave();
}

/* The runtime emits what it has queued when it next polls. In Node those events are ticks. */
static void emit_soon(void) { procstate_next_tick(emit_queued_events, NULL); }

static void emit_aborted(void *data) {
  ScrHttpReq *request = data;
  ScrNetL *listeners;
  size_t count = scr_net_ls_snapshot(&request->err_ls, &listeners);
  ScrStr *message = scr_str_new("aborted", 7);
  ScrError *error = scr_error_new(SCR_ERR_ERROR, message);
  scr_error_set_code(error, "ECONNRESET");
  for (const ScrNetL *each = listeners; each < listeners + count; each++) {
    if (each->fn != (void *)scr_child_err_thunk_error) ((ScrChildErrFn)each->fn)(each->cb, message);
    else ((void (*)(ScrClosure *, ScrError *))each->cb->fn)(each->cb, scr_error_retain(error));
    scr_closure_release(each->cb);
    if (scr_exc_pending()) adapter_report_uncaught(false);
  }
  free(listeners);
  scr_error_release(error);
  scr_str_release(message);
  scr_http_queue_req_close(request);
  scr_http_req_release(request);
  emit_queued_events(NULL);
}

static void abort_latest(ScrHttpConn *connection, bool fires_end) {
  ScrHttpReq *request = connection->req;
  bool is_heard = !connection->client_mode && request && !request->ended && request->err_ls.n > 0 && !request->close_queued;
  /* Its `close` must wait for the `error`. */
  if (is_heard) scr_http_req_retain(request)->close_queued = true;
  unit_drop_request(connection, fires_end);
  if (!is_heard) return;
  request->close_queued = false;
  emit_soon();
  procstate_next_tick(emit_aborted, request);
}

/* The queue keeps what is still needed. */
static void set_latest_aside(ScrHttpConn *connection) {
  scr_http_res_release(connection->res);
  scr_http_req_release(connection->req);
  connection->res = NULL;
  connection->req = NULL;
}

/* The connection is lost. */
static void abort_request(ScrHttpConn *connection, bool fires_end) {
  if (turns_of(connection)->first) set_latest_aside(connection);
  else abort_latest(connection, fires_end);
  while (turns_of(connection)->first) {
    connection->res = leave_queue(connection);
    connection->req = scr_http_req_retain(connection->res->req_ref);
    abort_latest(connection, fires_end);
  }
}

static void refuse(ScrHttpConn *connection, HeadVerdict verdict) {
  static const char bad[] = "HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n";
  static const char large[] = "HTTP/1.1 431 Request Header Fields Too Large\r\nConnection: close\r\n\r\n";
  const char *answer = verdict == HEAD_IS_TOO_LARGE ? large : bad;
  const SocketNotes *notes = adapter_notes_of(connection->sock);
  bool is_answering = turns_of(connection)->has_just_answered || (notes && notes->has_answered);
  if (!is_answering) scr_net_sock_write_native(connection->sock, answer, strlen(answer));
  adapter_uncork();
  scr_net_sock_destroy_soon(connection->sock);
  connection->len = 0;
  connection->state = SCR_HTTP_HEAD;
  abort_request(connection, false);
}

static void take_bytes(ScrHttpConn *connection, size_t count) {
  memmove(connection->buf, connection->buf + count, connection->len -= count);
}

/* Skips the empty lines before a request, and says how many bytes those were. */
static size_t skip_empty_lines(ScrHttpConn *connection) {
  size_t count = 0;
  while (count < connection->len && (connection->buf[count] == '\r' || connection->buf[count] == '\n')) count++;
  if (count > 0) take_bytes(connection, count);
  return count;
}

static HeadVerdict judge_head(ScrHttpConn *connection) {
  skip_empty_lines(connection);
  if (turns_of(connection)->has_last_request && connection->len > 0) return HEAD_IS_BAD;
  return read_head(&(Head){0}, (Span){connection->buf, connection->len});
}

/* The runtime's parser has found a fault. */
static void refuse_request(ScrHttpConn *connection) {
  if (connection->client_mode) unit_bad_request(connection);
  else refuse(connection, connection->state == SCR_HTTP_HEAD ? judge_head(connection) : HEAD_IS_BAD);
}

/* Lets go of a request whose body and response have both ended. Its events may still be queued. */
static void forget_request(ScrHttpConn *connection) {
  ScrHttpReq *request = connection->req;
  if (!request || connection->res || connection->state != SCR_HTTP_HEAD) return;
  connection->req = NULL;
  if (!request->paused) scr_http_queue_req_close(request);
  scr_http_req_release(request);
}

/* The runtime would let the next request wait for the latest one's response. */
static void make_way(ScrHttpConn *connection) {
  if (connection->state == SCR_HTTP_HEAD && connection->res && turns_of(connection)->first) set_latest_aside(connection);
}

static void finish_request(ScrHttpReq *request, bool fires_end) {
  unit_finish_request(request, fires_end);
  if (request->ended && fires_end && request->status < 0 && !request->h2_stream) scr_http_queue_req_close(request);
}

static void end_request_body(ScrHttpConn *connection) {
  ScrHttpReq *request = connection->req;
  if (connection->client_mode || !request) {
    unit_body_done(connection);
    return;
  }
  connection->state = SCR_HTTP_HEAD;
  scr_http_req_retain(request);
  if (request->drain_queued) request->end_pending = true;
  else finish_request(request, true);
  scr_http_req_release(request);
  forget_request(connection);
  if (connection->len > 0) make_way(connection);
}

/* Says whether the body was waiting for a reader, and ends that. */
static bool take_unread_body(const ScrHttpReq *request) {
  if (!input_of(request)->is_unread || !request->paused) return false;
  input_of(request)->is_unread = false;
  return true;
}

static ScrHttpReq *with_reader(ScrHttpReq *request) {
  if (take_unread_body(request)) scr_http_req_resume(request);
  return request;
}

static void queue_response_events(void *data) {
  ScrHttpRes *response = data;
  if (scr_net_sock_destroyed(response->sock)) scr_net_ls_drop(&response->finish_ls);
  unit_queue_finish(response);
  scr_http_queue_res_close(response);
  scr_http_res_release(response);
}

/* `finish` and `close` wait until the last byte has been sent. Takes over the reference. */
static void announce_end(ScrHttpRes *response) {
  adapter_uncork();
  if (response->finish_ls.n + response->close_ls.n > 0) emit_soon();
  if (adapter_has_unsent(response->sock)) adapter_wait_on_socket(response->sock, NULL, queue_response_events, response);
  else queue_response_events(response);
}

/* For a response that has a connection, `end_turns` comes next. */
static void finish_response(ScrHttpRes *response) {
  if (response->conn) release_head(response, false);
  else unit_queue_finish(response);
}

static void close_connection(void *socket) {
  scr_net_sock_destroy_soon(socket);
  scr_net_sock_release(socket);
}

static void end_turn(ScrHttpConn *connection) {
  ScrHttpRes *response = leave_queue(connection);
  SocketNotes *notes = adapter_notes_of(connection->sock);
  if (notes) notes->has_answered = false;
  if (notes) scr_net_ls_drop(&notes->response_drain_listeners);
  turns_of(connection)->has_just_answered = true;
  announce_end(scr_http_res_retain(response));
  if (connection->res == response) {
    connection->res = NULL;
    scr_http_res_release(response);
  }
  /* As in Node, a body that no one has read is thrown away. */
  ScrHttpReq *request = with_reader(response->req_ref);
  if (request != connection->req && !request->paused) scr_http_queue_req_close(request);
  else if (request == connection->req && (request->ended || request->end_pending)) forget_request(connection);
  connection->close_after = !response->keep_alive;
  if (connection->close_after) procstate_next_tick(close_connection, scr_net_sock_retain(connection->sock));
  scr_http_res_release(response);
}

static void end_turns(ScrHttpConn *connection, bool unused) {
  (void)unused;
  const Turns *turns = turns_of(connection);
  while (turns->first && turns->first->finished && !connection->close_after) {
    end_turn(connection);
    if (turns->first && !connection->close_after) begin_turn(turns->first);
  }
}

static void emit_request(ScrHttpConn *connection, ScrHttpReq *request, ScrHttpRes *response) {
  ScrNetL *listeners;
  size_t count = scr_net_ls_snapshot(&connection->srv->request_ls, &listeners);
  scr_dyn_this_push(scr_net_sock_server(connection->sock), SCR_DYNH_NET_SERVER);
  for (const ScrNetL *each = listeners; each < listeners + count; each++) {
    if (!scr_exc_pending()) ((ScrHttpReqFn)each->fn)(each->cb, scr_http_req_retain(request), scr_http_res_retain(response));
    scr_closure_release(each->cb);
  }
  scr_dyn_this_pop();
  free(listeners);
  if (scr_exc_pending()) adapter_report_uncaught(false);
}

/* Node answers these by itself. */
static void decline(ScrHttpRes *response, int status) {
  ScrStr *name = scr_str_new("Connection", 10), *value = scr_str_new("close", 5);
  if (status == 400) set_header(response, name, value);
  scr_str_release(name);
  scr_str_release(value);
  scr_http_res_write_head(response, status);
  scr_http_res_end(response);
}

static void serve_request(ScrHttpConn *connection, const Head *head, size_t length, SocketNotes *notes) {
  ScrHttpReq *request = connection->req = head->request;
  request->method = scr_str_new(head->method.start, head->method.length);
  request->url = scr_str_new(head->url.start, head->url.length);
  request->http10 = head->is_old;
  ScrHttpRes *response = connection->res = calloc(1, sizeof *response);
  *response = (ScrHttpRes){.rc = 2, .sock = scr_net_sock_retain(connection->sock), .conn = connection, .req_ref = scr_http_req_retain(request),
                           .keep_alive = head->is_old ? head->asks_keep_alive : !head->asks_close};
  connection->state = head->is_chunked ? SCR_HTTP_CHUNK_SIZE : head->body_length > 0 ? SCR_HTTP_BODY_CL : SCR_HTTP_HEAD;
  connection->body_remaining = head->body_length;
  connection->head_bytes = connection->head_fields = connection->trailer_bytes = connection->trailer_fields = 0;
  bool has_no_body = connection->state == SCR_HTTP_HEAD, expects = !head->is_old && head->expectation.start;
  bool continues = expects && lists(head->expectation, "100-continue");
  take_bytes(connection, length);
  join_queue(response);
  turns_of(connection)->has_last_request = !response->keep_alive;
  if (has_no_body) notes->request_began = 0;

  if (!head->is_old && !head->has_host && connection->srv->require_host_header) {
    decline(response, 400);
  } else if (expects && !continues) {
    decline(response, 417);
  } else {
    static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
    if (continues) put_on_wire(response, go_on, sizeof go_on - 1);
    emit_request(connection, request, response);
  }
  /* The runtime would drop a body that has no reader yet, as when the listener awaits something first. */
  bool has_reader = request->data_ls.n + request->end_ls.n > 0 || request->pipe_res || request->pipe_client || request->pipe_sock;
  if (connection->res && !has_reader && !request->paused) input_of(request)->is_unread = request->paused = true;
  if (has_no_body) end_request_body(connection);
  scr_http_res_release(response);
}

/* The runtime has found an empty line at `length`. It goes on with what is left afterwards. */
static bool start_request(ScrHttpConn *connection, size_t length) {
  SocketNotes *notes = adapter_notes_of(connection->sock);
  /* Node parses the rest of what it has read even after a response that closes the connection. */
  if (!notes || (connection->close_after && !turns_of(connection)->has_just_answered)) connection->len = 0;
  if (connection->len == 0 || skip_empty_lines(connection) > 0) return true;
  Head head = {.request = calloc(1, sizeof(ScrHttpReq))};
  *head.request = (ScrHttpReq){.rc = 1, .status = -1, .sock = scr_net_sock_retain(connection->sock), .join_dup = connection->srv->join_dup};
  HeadVerdict verdict = turns_of(connection)->has_last_request ? HEAD_IS_BAD : read_head(&head, (Span){connection->buf, length});
  bool takes_socket = span_is(head.method, "CONNECT") || (head.has_upgrade && head.asks_upgrade && connection->srv->upgrade_ls.n > 0);
  if (verdict == HEAD_IS_WHOLE && !takes_socket) {
    serve_request(connection, &head, length, notes);
    return true;
  }
  scr_http_req_release(head.request);
  if (verdict != HEAD_IS_WHOLE) refuse(connection, verdict);
  return verdict != HEAD_IS_WHOLE || unit_parse_head(connection, length);
}

void __wrap_scr_http_req_on_data(ScrHttpReq *request, ScrClosure *listener, ScrNetDataFn call, bool once) {
  scr_http_req_on_data(with_reader(request), listener, call, once);
}

void __wrap_scr_http_req_pipe_res(ScrHttpReq *request, ScrHttpRes *to) { scr_http_req_pipe_res(with_reader(request), to); }
void __wrap_scr_http_req_pipe_client(ScrHttpReq *request, ScrHttpClientReq *to) { scr_http_req_pipe_client(with_reader(request), to); }
void __wrap_scr_http_req_pipe_sock(ScrHttpReq *request, ScrNetSocket *to) { scr_http_req_pipe_sock(with_reader(request), to); }

void __wrap_scr_http_req_pause(ScrHttpReq *request) {
  take_unread_body(request);
  scr_http_req_pause(request);
}

/* A repeated header has one value, made by the rules that the runtime has for trailers. */
ScrStr * __wrap_scr_http_req_header(ScrHttpReq *request, ScrStr *name) {
  if (request->join_dup) return scr_http_req_header(request, name);
  ScrHttpReq as_trailers = {.ended = true, .tnames = request->hnames, .tvalues = request->hvalues, .ntrailers = request->nheaders};
  return scr_http_req_trailer(&as_trailers, name);
}

ScrArr * __wrap_scr_http_req_header_pairs(ScrHttpReq *request) {
  if (request->join_dup) return scr_http_req_header_pairs(request);
  ScrHttpReq as_trailers = {.ended = true, .tnames = request->hnames, .tvalues = request->hvalues, .ntrailers = request->nheaders};
  return scr_http_req_trailer_pairs(&as_trailers);
}

#endif
