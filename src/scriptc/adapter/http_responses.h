/* What a server's response puts on the wire, and what it refuses. A part of scr_http.c, whose state it uses. */
#ifndef PROCSTATE_HTTP_RESPONSES_H
#define PROCSTATE_HTTP_RESPONSES_H

#include "http_heads.h"
#include "http_turns.h"

static Span span_of(const ScrStr *text) { return (Span){text->data, text->len}; }

static const ScrStr *header_of(const ScrHttpRes *response, const char *name) {
  for (size_t i = 0; i < response->nheaders; i++) {
    if (span_is(span_of(response->hnames[i]), name)) return response->hvalues[i];
  }
  return NULL;
}

static void throw_coded(int class, const char *code, const char *format, const char *subject) {
  char message[160];
  snprintf(message, sizeof message, format, subject);
  scr_throw_error_msg_code(class, message, strlen(message), code);
}

static bool can_change_head(const ScrHttpRes *response, const char *verb) {
  if (response->head_sent) throw_coded(SCR_ERR_ERROR, "ERR_HTTP_HEADERS_SENT", "Cannot %s headers after they are sent to the client", verb);
  return !scr_exc_pending();
}

/* Whether each character is printable, and is one byte in Latin-1. */
static bool is_header_text(const ScrStr *text) {
  for (size_t i = 0; i < text->len; i++) {
    if (!is_text_byte((unsigned char)text->data[i]) || (unsigned char)text->data[i] > 0xc3) return false;
  }
  return true;
}

static bool is_header(ScrStr *name, ScrStr *value) {
  static const ScrStr no_label;
  scr_http_validate_header_name(name, (ScrStr *)&no_label);
  if (scr_exc_pending() || is_header_text(value)) return !scr_exc_pending();
  throw_coded(SCR_ERR_TYPE, "ERR_INVALID_CHAR", "Invalid character in header content [\"%s\"]", name->data);
  return false;
}

static void set_header(ScrHttpRes *response, ScrStr *name, ScrStr *value) {
  if (can_change_head(response, "set") && is_header(name, value)) scr_http_res_set_header(response, name, value);
}

static void append_header(ScrHttpRes *response, ScrStr *name, ScrStr *value) {
  if (can_change_head(response, "append") && is_header(name, value)) unit_append_header(response, name, value);
}

static bool is_status(double status) {
  if (status >= 100 && status < 1000) return true;
  char text[32];
  text[scr_f64_to_str(status, text)] = '\0';
  throw_coded(SCR_ERR_RANGE, "ERR_HTTP_INVALID_STATUS_CODE", "Invalid status code: %s", text);
  return false;
}

static bool can_write_head(const ScrHttpRes *response, double status) { return can_change_head(response, "write") && is_status(status); }

void __wrap_scr_http_res_set_header(ScrHttpRes *response, ScrStr *name, ScrStr *value) { set_header(response, name, value); }

void __wrap_scr_http_res_remove_header(ScrHttpRes *response, ScrStr *name) {
  if (can_change_head(response, "remove")) scr_http_res_remove_header(response, name);
}

void __wrap_scr_http_res_write_head(ScrHttpRes *response, double status) {
  if (can_write_head(response, status)) scr_http_res_write_head(response, status);
}

void __wrap_scr_http_res_write_head_n(ScrHttpRes *response, double status, ScrArr *names, ScrArr *values) {
  if (can_write_head(response, status)) scr_http_res_write_head_n(response, status, names, values);
}

void __wrap_scr_http_res_write_head_pairs(ScrHttpRes *response, double status, ScrArr *pairs) {
  if (can_write_head(response, status)) scr_http_res_write_head_pairs(response, status, pairs);
}

static bool has_body(const ScrHttpRes *response) {
  int status = response->status;
  bool is_head = response->req_ref && span_is(span_of(response->req_ref->method), "HEAD");
  return response->h2_stream || !(is_head || status == 204 || status == 304 || (status >= 100 && status < 200));
}

static void add_text(ScrHttpBuf *head, const ScrStr *text) { scr_http_buf_append(head, text->data, text->len); }

static void add_number(ScrHttpBuf *head, const char *before, long long number, const char *after) {
  char digits[24], *at = digits + sizeof digits;
  do *--at = (char)('0' + number % 10);
  while (number /= 10);
  scr_http_buf_str(head, before);
  scr_http_buf_append(head, at, (size_t)(digits + sizeof digits - at));
  scr_http_buf_str(head, after);
}

/* Adds the headers that say where the body ends, and whether the connection does. */
static void add_framing(ScrHttpBuf *head, ScrHttpRes *response, long long body_length) {
  const ScrStr *coding = header_of(response, "transfer-encoding"), *connection = header_of(response, "connection");
  bool has_length = header_of(response, "content-length"), knows_chunks = !response->req_ref || !response->req_ref->http10;
  response->chunked = coding && lists(span_of(coding), "chunked");
  if (response->chunked && (response->status == 204 || response->status == 304)) response->keep_alive = false;
  response->keep_alive = connection ? !lists(span_of(connection), "close") : response->keep_alive && (has_length || knows_chunks);
  if (!connection) scr_http_buf_str(head, response->keep_alive ? "Connection: keep-alive\r\n" : "Connection: close\r\n");
  double idle_ms = adapter_keep_alive_timeout(response->sock);
  if (!connection && response->keep_alive && idle_ms > 0 && !header_of(response, "keep-alive")) {
    add_number(head, "Keep-Alive: timeout=", (long long)(idle_ms / 1000), "\r\n");
  }
  if (!has_body(response)) {
    response->chunked = false;
  } else if (has_length || coding) {
    return;
  } else if (!knows_chunks) {
    response->keep_alive = false;
  } else if (body_length >= 0 && !header_of(response, "trailer")) {
    add_number(head, "Content-Length: ", body_length, "\r\n");
  } else {
    scr_http_buf_str(head, "Transfer-Encoding: chunked\r\n");
    response->chunked = true;
  }
}

/* Fixes the head, which is sent with the body's first bytes. `body_length` is -1 if it is not known. */
static void store_head(ScrHttpRes *response, long long body_length) {
  if (response->h2_stream) unit_send_head(response, body_length);
  int status = response->status ? response->status : 200;
  if (response->head_sent || scr_exc_pending() || !is_status(status)) return;
  if (response->status_msg && !is_header_text(response->status_msg)) {
    throw_coded(SCR_ERR_TYPE, "ERR_INVALID_CHAR", "Invalid character in %s", "statusMessage");
    return;
  }
  ScrHttpBuf head = {0};
  add_number(&head, "HTTP/1.1 ", status, " ");
  if (response->status_msg && response->status_msg->len > 0) add_text(&head, response->status_msg);
  else scr_http_buf_str(&head, scr_http_reason(status));
  scr_http_buf_str(&head, "\r\n");
  for (size_t i = 0; i < response->nheaders; i++) {
    add_text(&head, response->hnames[i]);
    scr_http_buf_str(&head, ": ");
    add_text(&head, response->hvalues[i]);
    scr_http_buf_str(&head, "\r\n");
  }
  if (!response->no_date && !header_of(response, "date")) scr_http_buf_date(&head);
  add_framing(&head, response, body_length);
  scr_http_buf_str(&head, "\r\n");
  response->head_sent = true;
  if (response->conn) output_of(response)->head = head;
  else free(head.data);
}

void __wrap_scr_http_res_flush_headers(ScrHttpRes *response) {
  scr_http_res_flush_headers(response);
  release_head(response, false);
}

static void emit_write_after_end(void *unused) {
  (void)unused;
  throw_coded(SCR_ERR_ERROR, "ERR_STREAM_WRITE_AFTER_END", "%s", "write after end");
  adapter_leave();
}

/* How many of the bytes are sent. */
static size_t sent_of(const ScrHttpRes *response, size_t length) {
  if (response->finished && length > 0 && !response->destroyed) procstate_next_tick(emit_write_after_end, NULL);
  return has_body(response) ? length : 0;
}

static void write_body(ScrHttpRes *response, const char *bytes, size_t length) {
  ScrHttpRes *outer = writing;
  unit_write_body(writing = response, bytes, sent_of(response, length));
  writing = outer;
  if (has_body(response) && response->corked == 0) release_head(response, false);
}

static void end_body(ScrHttpRes *response, const char *bytes, size_t length) {
  ScrHttpRes *outer = writing;
  unit_end_body(writing = response, bytes, sent_of(response, length));
  writing = outer;
  adapter_uncork();
}

static void with_text(void send(ScrHttpRes *, ScrStr *), ScrHttpRes *response, ScrStr *text) {
  writes_text = true;
  send(response, text);
  writes_text = false;
}

void __wrap_scr_http_res_write_str(ScrHttpRes *response, ScrStr *text) { with_text(scr_http_res_write_str, response, text); }
void __wrap_scr_http_res_end_str(ScrHttpRes *response, ScrStr *text) { with_text(scr_http_res_end_str, response, text); }

#endif
