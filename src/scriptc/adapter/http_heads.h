/* Reads the head of a request as strictly as Node does. It needs nothing of the runtime's state. */
#ifndef PROCSTATE_HTTP_HEADS_H
#define PROCSTATE_HTTP_HEADS_H

#include <ctype.h>
#include <strings.h>

typedef struct {
  const char *start;
  size_t length;
} Span;

typedef enum { HEAD_IS_WHOLE, HEAD_IS_PARTIAL, HEAD_IS_BAD, HEAD_IS_TOO_LARGE } HeadVerdict;

typedef struct {
  Span method, url;
  bool is_old, has_host, has_length, has_coding, is_chunked, has_upgrade, asks_upgrade, asks_close, asks_keep_alive;
  Span expectation;
  size_t body_length;
  /* Gets each header, if it is set. */
  ScrHttpReq *request;
} Head;

static bool span_is(Span span, const char *word) { return span.length == strlen(word) && strncasecmp(span.start, word, span.length) == 0; }

static Span trimmed(const char *start, const char *end) {
  while (start < end && (*start == ' ' || *start == '\t')) start++;
  while (end > start && (end[-1] == ' ' || end[-1] == '\t')) end--;
  return (Span){start, (size_t)(end - start)};
}

/* Takes the next item from a list with commas. */
static Span next_item(Span *list) {
  const char *end = list->start + list->length, *comma = memchr(list->start, ',', list->length);
  Span item = trimmed(list->start, comma ? comma : end);
  *list = comma ? (Span){comma + 1, (size_t)(end - comma - 1)} : (Span){end, 0};
  return item;
}

static bool lists(Span list, const char *word) {
  while (list.length > 0) {
    if (span_is(next_item(&list), word)) return true;
  }
  return false;
}

static bool is_text_byte(unsigned char byte) { return byte == '\t' || (byte >= ' ' && byte != 127); }

static bool is_method(Span name, bool is_whole) {
  for (size_t i = 0; i < sizeof scr_http_methods_table / sizeof *scr_http_methods_table; i++) {
    const char *method = scr_http_methods_table[i];
    if (method[0] != name.start[0] || strlen(method) < name.length || memcmp(method, name.start, name.length) != 0) continue;
    if (!is_whole || !method[name.length]) return true;
  }
  return false;
}

/* A path, `*`, a whole URL, or for CONNECT a host. */
static bool is_target(const Head *head) {
  const char *at = head->url.start, *end = at + head->url.length;
  if (*at == '/' || *at == '*' || span_is(head->method, "CONNECT")) return true;
  while (at < end && isalpha((unsigned char)*at)) at++;
  return at > head->url.start && end - at >= 3 && memcmp(at, "://", 3) == 0;
}

/* A line that is not whole is judged as far as it goes. */
static bool read_request_line(Head *head, Span line, bool is_whole) {
  const char *at = line.start, *end = at + line.length;
  while (at < end && *at != ' ') at++;
  head->method = (Span){line.start, (size_t)(at - line.start)};
  if (!is_method(head->method, at < end)) return false;
  while (at < end && *at == ' ') at++;
  for (head->url.start = at; at < end && *at != ' '; at++) {
    if ((unsigned char)*at <= ' ' || (unsigned char)*at >= 127) return false;
  }
  head->url.length = (size_t)(at - head->url.start);
  if (!is_whole) return true;
  while (at < end && *at == ' ') at++;
  if (head->url.length == 0 || !is_target(head) || end - at != 8 || memcmp(at, "HTTP/", 5) != 0) return false;
  head->is_old = memcmp(at + 5, "1.1", 3) != 0;
  return !head->is_old || memcmp(at + 5, "1.0", 3) == 0 || memcmp(at + 5, "0.9", 3) == 0 || memcmp(at + 5, "2.0", 3) == 0;
}

static bool read_body_length(Head *head, Span value) {
  if (head->has_length || head->has_coding || value.length == 0) return false;
  head->has_length = true;
  for (size_t i = 0; i < value.length; i++) {
    if (!isdigit((unsigned char)value.start[i]) || head->body_length > (SIZE_MAX - 9) / 10) return false;
    head->body_length = 10 * head->body_length + (size_t)(value.start[i] - '0');
  }
  return true;
}

/* Each of its bytes is one character. */
static void add_header(ScrHttpReq *request, Span name, Span value) {
  size_t ascii = 0;
  while (ascii < value.length && !(value.start[ascii] & 0x80)) ascii++;
  char *wide = ascii < value.length ? adapter_allocate(2 * value.length) : NULL, *at = wide;
  for (size_t i = 0; wide && i < value.length; i++) {
    unsigned char byte = (unsigned char)value.start[i];
    if (byte & 0x80) *at++ = (char)(0xc0 | byte >> 6);
    *at++ = (char)(byte & 0x80 ? byte & 0xbf : byte);
  }
  scr_http_req_add_header(request, name.start, name.length, wide ? wide : value.start, wide ? (size_t)(at - wide) : value.length);
  free(wide);
}

static bool read_header(Head *head, Span line, bool is_whole) {
  const char *at = line.start, *end = at + line.length;
  while (at < end && scr_http_token_char((unsigned char)*at)) at++;
  if (at == end) return !is_whole;
  if (at == line.start || *at != ':') return false;
  Span name = {line.start, (size_t)(at - line.start)}, value = trimmed(at + 1, end);
  while (++at < end) {
    if (!is_text_byte((unsigned char)*at)) return false;
  }
  if (!is_whole) return true;
  if (head->request) add_header(head->request, name, value);
  if (span_is(name, "content-length")) return read_body_length(head, value);
  if (span_is(name, "host")) head->has_host = true;
  if (span_is(name, "upgrade")) head->has_upgrade = true;
  if (span_is(name, "expect")) head->expectation = value;
  if (span_is(name, "connection") || span_is(name, "proxy-connection")) {
    head->asks_upgrade |= lists(value, "upgrade");
    head->asks_close |= lists(value, "close");
    head->asks_keep_alive |= lists(value, "keep-alive");
  }
  for (bool is_coding = span_is(name, "transfer-encoding"); is_coding && value.length > 0;) {
    if (head->has_length || head->is_chunked) return false;
    head->has_coding = true;
    head->is_chunked = span_is(next_item(&value), "chunked");
  }
  return true;
}

/* `bytes` start with the request line, and may end anywhere. */
static HeadVerdict read_head(Head *head, Span bytes) {
  enum { LARGEST = 16 << 10 };
  const char *at = bytes.start, *end = at + bytes.length;
  for (size_t size = 0; at < end;) {
    const char *line_end = memchr(at, '\r', (size_t)(end - at));
    bool is_whole = line_end && line_end + 1 < end, is_first = at == bytes.start;
    Span line = {at, (size_t)((line_end ? line_end : end) - at)};
    if (is_whole && line_end[1] != '\n') return HEAD_IS_BAD;
    if (line.length == 0) return !is_whole ? HEAD_IS_PARTIAL : head->has_coding && !head->is_chunked ? HEAD_IS_BAD : HEAD_IS_WHOLE;
    if (!(is_first ? read_request_line : read_header)(head, line, is_whole)) return HEAD_IS_BAD;
    /* Node counts the URL, the names and the values. */
    size += is_first ? head->url.length : line.length > 2 ? line.length - 2 : 1;
    if (size >= LARGEST) return HEAD_IS_TOO_LARGE;
    at = is_whole ? line_end + 2 : end;
  }
  return HEAD_IS_PARTIAL;
}

#endif
