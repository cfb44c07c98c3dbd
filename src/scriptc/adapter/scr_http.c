/* scriptc's HTTP/1 unit, with a server that does on the wire what Node's does. It reads no faster than the
 * program and the peer take what it has read. */
#include "sockets.h"

struct ScrHttpConn;
static bool start_request(struct ScrHttpConn *connection, size_t length);
static void refuse_request(struct ScrHttpConn *connection), end_request_body(struct ScrHttpConn *connection);
static void abort_request(struct ScrHttpConn *connection, bool fires_end), finish_request(ScrHttpReq *request, bool fires_end);
static void end_turns(struct ScrHttpConn *connection, bool unused), finish_response(ScrHttpRes *response);
static void store_head(ScrHttpRes *response, long long body_length);
static void write_body(ScrHttpRes *response, const char *bytes, size_t length), end_body(ScrHttpRes *response, const char *bytes, size_t length);
static void set_header(ScrHttpRes *response, ScrStr *name, ScrStr *value), append_header(ScrHttpRes *response, ScrStr *name, ScrStr *value);
static void receive(void *connection, const char *bytes, size_t length), receive_end(void *connection);
static void write_for_unit(ScrNetSocket *socket, const char *bytes, size_t length);
static bool is_idle(void *connection);

/* The unit's calls of these private functions become calls of ours. A definition starts with a type, and a call
 * with a variable. */
#define scr_http_conn_parse_head(first, ...) PARSE_##first __VA_OPT__(,) __VA_ARGS__)
#define PARSE_ScrHttpConn unit_parse_head(ScrHttpConn
#define PARSE_conn start_request(conn
#define scr_http_conn_bad_request(first, ...) BAD_##first __VA_OPT__(,) __VA_ARGS__)
#define BAD_ScrHttpConn unit_bad_request(ScrHttpConn
#define BAD_conn refuse_request(conn
#define scr_http_conn_body_done(first, ...) BODY_##first __VA_OPT__(,) __VA_ARGS__)
#define BODY_ScrHttpConn unit_body_done(ScrHttpConn
#define BODY_conn end_request_body(conn
#define scr_http_conn_drop_request(first, ...) DROP_##first __VA_OPT__(,) __VA_ARGS__)
#define DROP_ScrHttpConn unit_drop_request(ScrHttpConn
#define DROP_conn abort_request(conn
#define scr_http_conn_response_finished(first, ...) RELEASE_##first __VA_OPT__(,) __VA_ARGS__)
#define RELEASE_ScrHttpConn __attribute__((unused)) unit_response_finished(ScrHttpConn
#define RELEASE_struct unit_response_finished(struct
#define RELEASE_r end_turns(r
#define scr_http_req_finish(first, ...) FINISH_##first __VA_OPT__(,) __VA_ARGS__)
#define FINISH_ScrHttpReq unit_finish_request(ScrHttpReq
#define FINISH_req finish_request(req
#define FINISH_r finish_request(r
#define FINISH_conn finish_request(conn
#define FINISH_c finish_request(c
#define FINISH_res finish_request(res
#define scr_http_queue_res_finish(first, ...) SENT_##first __VA_OPT__(,) __VA_ARGS__)
#define SENT_ScrHttpRes unit_queue_finish(ScrHttpRes
#define SENT_r finish_response(r
#define scr_http_res_send_head(first, ...) HEAD_##first __VA_OPT__(,) __VA_ARGS__)
#define HEAD_ScrHttpRes unit_send_head(ScrHttpRes
#define HEAD_r store_head(r
#define scr_http_res_write_raw(first, ...) WRITE_##first __VA_OPT__(,) __VA_ARGS__)
#define WRITE_ScrHttpRes unit_write_body(ScrHttpRes
#define WRITE_r write_body(r
#define scr_http_res_end_raw(first, ...) END_##first __VA_OPT__(,) __VA_ARGS__)
#define END_ScrHttpRes unit_end_body(ScrHttpRes
#define END_r end_body(r
#define scr_http_res_append_header(first, ...) APPEND_##first __VA_OPT__(,) __VA_ARGS__)
#define APPEND_ScrHttpRes unit_append_header(ScrHttpRes
#define APPEND_r append_header(r
#define scr_http_res_set_header(first, ...) SET_##first __VA_OPT__(,) __VA_ARGS__)
#define SET_ScrHttpRes (scr_http_res_set_header)(ScrHttpRes
#define SET_r set_header(r
#define scr_net_sock_set_native_reader(socket, reader, at_end, ...)                                                   \
  scr_net_sock_set_native_reader(socket, IS_PARSER(#reader) ? receive : reader, IS_PARSER(#reader) ? receive_end : at_end, \
                                 __VA_ARGS__)
#define IS_PARSER(name) (__builtin_strcmp(name, "&scr_http_conn_data") == 0)
#define scr_net_sock_set_native_idle_checker(socket, checker) scr_net_sock_set_native_idle_checker(socket, is_idle)
#define scr_net_sock_write_native(...) write_for_unit(__VA_ARGS__)

/* For what http_turns.h keeps behind each object. */
enum { ROOM_BEHIND = 96 };
#define calloc(count, size) adapter_allocate_zeroed((count) * (size) + ROOM_BEHIND)

#include <scr_http.c>

#undef scr_http_res_set_header

#include "http_requests.h"

static bool is_idle(void *connection) { return scr_http_conn_is_idle(connection) && !turns_of(connection)->first; }

/* Whether much waits for the program to read it, or for its turn on the socket. */
static bool must_wait(void *data) {
  const ScrHttpConn *connection = data;
  bool is_full = connection->req && connection->req->pend_len >= HIGH_WATER_MARK;
  return is_full || turns_of(connection)->held >= HIGH_WATER_MARK;
}

static void parse_on(void *data) {
  ScrHttpConn *connection = data;
  SocketNotes *notes = adapter_notes_of(connection->sock);
  if (!notes) return;
  notes->has_unparsed_bytes = false;
  adapter_hold_back(connection->sock, false);
  if (connection->len > 0) receive(connection, "", 0);
}

static void keep_pace(ScrHttpConn *connection) {
  ScrNetSocket *socket = connection->sock;
  const ScrHttpReq *request = connection->req;
  if (request && request->pipe_res) adapter_keep_pace(socket, request->pipe_res->sock);
  if (request && request->pipe_client) adapter_keep_pace(socket, request->pipe_client->sock);
  if (request && request->pipe_sock) adapter_keep_pace(socket, request->pipe_sock);
  /* A client that goes on asking, and reads no answer. */
  if (connection->srv && (!request || turns_of(connection)->held > 0)) adapter_keep_pace(socket, socket);

  SocketNotes *notes = adapter_notes_of(socket);
  if (!notes || !must_wait(connection)) return;
  adapter_hold_back(socket, true);
  if (!notes->has_unparsed_bytes) adapter_wait_on_socket(socket, must_wait, parse_on, connection);
  notes->has_unparsed_bytes = true;
}

static void note_progress(const ScrHttpConn *connection) {
  SocketNotes *notes = adapter_notes_of(connection->sock);
  if (!notes) return;
  notes->has_request_head = connection->state != SCR_HTTP_HEAD;
  bool is_arriving = notes->has_request_head || connection->len > 0;
  if (!is_arriving) notes->request_began = 0;
  else if (notes->request_began == 0) notes->request_began = scr_now_ms();
}

static bool awaits_rest_of_head(const ScrHttpConn *connection) {
  return connection->srv && connection->state == SCR_HTTP_HEAD && connection->len > 0 && !connection->req;
}

static void receive(void *data, const char *bytes, size_t length) {
  ScrHttpConn *connection = data;
  /* What a request held while it was paused comes first. */
  if (connection->req && connection->req->drain_queued) scr_http_proto_sweep();
  turns_of(connection)->has_just_answered = false;
  if (length > 0) make_way(connection);
  scr_http_conn_data(connection, bytes, length);
  HeadVerdict verdict = awaits_rest_of_head(connection) ? judge_head(connection) : HEAD_IS_PARTIAL;
  if (verdict == HEAD_IS_BAD || verdict == HEAD_IS_TOO_LARGE) refuse(connection, verdict);
  if (connection->srv) note_progress(connection);
  keep_pace(connection);
}

static void receive_end(void *data) {
  ScrHttpConn *connection = data;
  turns_of(connection)->has_just_answered = false;
  if (awaits_rest_of_head(connection) || (connection->srv && connection->state != SCR_HTTP_HEAD)) refuse(connection, HEAD_IS_BAD);
  scr_http_conn_eof(connection);
}

/* The socket that is piped into a response. The runtime's pipe does not know it. */
typedef struct {
  ScrSockResPipe pipe;
  ScrNetSocket *source;
} Pipe;

static void receive_for_response(void *data, const char *bytes, size_t length) {
  const Pipe *pipe = data;
  scr_http_sock_res_data(data, bytes, length);
  adapter_keep_pace(pipe->source, pipe->pipe.res->sock);
}

void __wrap_scr_http_sock_pipe_res(ScrNetSocket *source, ScrHttpRes *response) {
  Pipe *pipe = adapter_allocate(sizeof *pipe);
  *pipe = (Pipe){{scr_http_res_retain(response)}, source};
  scr_net_sock_set_native_reader(source, receive_for_response, scr_http_sock_res_eof, scr_http_sock_res_closed, pipe,
                                 scr_http_sock_res_free);
}
