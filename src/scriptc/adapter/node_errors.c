/* Errors with the text and the code that Node gives them. */
#include "node_errors.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#define KNOWN(name, text) [name] = {#name, text}
static const struct {
  const char *name, *text;
} known[] = {
    KNOWN(E2BIG, "argument list too long"), KNOWN(EACCES, "permission denied"),
    KNOWN(EAGAIN, "resource temporarily unavailable"), KNOWN(EBADF, "bad file descriptor"),
    KNOWN(EBUSY, "resource busy or locked"), KNOWN(ECONNRESET, "connection reset by peer"),
    KNOWN(EEXIST, "file already exists"), KNOWN(EFAULT, "bad address in system call argument"),
    KNOWN(EFBIG, "file too large"), KNOWN(EINTR, "interrupted system call"), KNOWN(EINVAL, "invalid argument"),
    KNOWN(EIO, "i/o error"), KNOWN(EISDIR, "illegal operation on a directory"),
    KNOWN(ELOOP, "too many symbolic links encountered"), KNOWN(EMFILE, "too many open files"),
    KNOWN(ENAMETOOLONG, "name too long"), KNOWN(ENFILE, "file table overflow"),
    KNOWN(ENOBUFS, "no buffer space available"), KNOWN(ENODEV, "no such device"),
    KNOWN(ENOENT, "no such file or directory"), KNOWN(ENOMEM, "not enough memory"),
    KNOWN(ENOSPC, "no space left on device"), KNOWN(ENOSYS, "function not implemented"),
    KNOWN(ENOTCONN, "socket is not connected"), KNOWN(ENOTDIR, "not a directory"),
    KNOWN(ENOTEMPTY, "directory not empty"), KNOWN(ENOTSUP, "operation not supported on socket"),
    KNOWN(EOVERFLOW, "value too large for defined data type"), KNOWN(EPERM, "operation not permitted"),
    KNOWN(EPIPE, "broken pipe"), KNOWN(EPROTO, "protocol error"), KNOWN(ERANGE, "result too large"),
    KNOWN(EROFS, "read-only file system"), KNOWN(ESPIPE, "invalid seek"), KNOWN(ESRCH, "no such process"),
    KNOWN(ETIMEDOUT, "connection timed out"), KNOWN(ETXTBSY, "text file is busy"),
    KNOWN(EXDEV, "cross-device link not permitted"), KNOWN(ENXIO, "no such device or address"),
    KNOWN(EMLINK, "too many links"), KNOWN(EREMOTEIO, "remote I/O error"),
    KNOWN(ENOTTY, "inappropriate ioctl for device"), KNOWN(EILSEQ, "illegal byte sequence"),
    KNOWN(ENODATA, "no data available"), KNOWN(ENOEXEC, "exec format error"),
};

static bool is_known(int error) { return (size_t)error < sizeof known / sizeof *known && known[error].name; }

const char *adapter_errno_name(int error) {
  static _Thread_local char unknown[40];
  if (is_known(error)) return known[error].name;
  snprintf(unknown, sizeof unknown, "Unknown system error -%d", error);
  return unknown;
}

ScrStr *adapter_decode(const char *bytes, size_t length) {
  unsigned char all = 0;
  for (size_t i = 0; i < length; i++) all |= bytes[i];
  return all < 0x80 ? scr_str_new(bytes, length) : scr_str_from_utf8_lossy((const uint8_t *)bytes, length);
}

static char *format_list(const char *format, va_list values) {
  char *text;
  if (vasprintf(&text, format, values) < 0) scr_trap("procstate: out of memory\n");
  return text;
}

char *adapter_format(const char *format, ...) {
  va_list values;
  va_start(values, format);
  char *text = format_list(format, values);
  va_end(values);
  return text;
}

static void fail_with_list(AdapterFailure *failure, int kind, const char *code, const char *format, va_list values) {
  if (!failure->message) *failure = (AdapterFailure){kind, adapter_format("%s", code), format_list(format, values)};
}

void adapter_fail(AdapterFailure *failure, int kind, const char *code, const char *format, ...) {
  va_list values;
  va_start(values, format);
  fail_with_list(failure, kind, code, format, values);
  va_end(values);
}

void adapter_fail_in_system(AdapterFailure *failure, int error, const char *call, const char *path, const char *target) {
  const char *name = adapter_errno_name(error), *text = is_known(error) ? known[error].text : name;
  if (target) adapter_fail(failure, SCR_ERR_ERROR, name, "%s: %s, %s '%s' -> '%s'", name, text, call, path, target);
  else if (path) adapter_fail(failure, SCR_ERR_ERROR, name, "%s: %s, %s '%s'", name, text, call, path);
  else adapter_fail(failure, SCR_ERR_ERROR, name, "%s: %s, %s", name, text, call);
}

bool adapter_throw_failure(AdapterFailure *failure) {
  if (!failure->message) return false;
  ScrStr *message = adapter_decode_text(failure->message);
  ScrError *error = scr_error_new(failure->kind, message);
  scr_error_set_code(error, failure->code);
  if (strcmp(failure->code, "ERR_FS_EISDIR") == 0) {
    scr_str_release(error->name);
    error->name = adapter_decode_text("SystemError");
  }
  scr_throw_obj(error, scr_error_retain_v, scr_error_release_v, scr_error_trace_arg());
  scr_str_release(message);
  free(failure->code);
  free(failure->message);
  return true;
}

void adapter_throw(int kind, const char *code, const char *format, ...) {
  AdapterFailure failure = {0};
  va_list values;
  va_start(values, format);
  fail_with_list(&failure, kind, code, format, values);
  va_end(values);
  adapter_throw_failure(&failure);
}

void adapter_throw_system_error(int error, const char *call, const char *path, const char *target) {
  AdapterFailure failure = {0};
  adapter_fail_in_system(&failure, error, call, path, target);
  adapter_throw_failure(&failure);
}

static void put_line_quoted(ScrJsonBuf *out, const unsigned char *line, size_t length) {
  char quote = '\'';
  if (memchr(line, '\'', length)) {
    if (!memchr(line, '"', length)) quote = '"';
    else if (!memchr(line, '`', length) && !memmem(line, length, "${", 2)) quote = '`';
  }
  scr_jb_putc(out, quote);
  for (size_t i = 0; i < length; i++) {
    static const char named[] = "\b\t\n\f\r\\", names[] = "btnfr\\";
    bool is_high_control = line[i] == 0xc2 && line[i + 1] < 0xa0;
    unsigned char letter = line[i += is_high_control];
    const char *name = memchr(named, letter, sizeof named - 1);
    char piece[5] = {letter};
    if (name || letter == quote) snprintf(piece, sizeof piece, "\\%c", name ? names[name - named] : quote);
    else if (letter < ' ' || letter == 0x7f || is_high_control) snprintf(piece, sizeof piece, "\\x%02X", letter);
    scr_jb_puts(out, piece);
  }
  scr_jb_putc(out, quote);
}

/* A string as `util.inspect` shows it, which breaks a long one after each line. */
static ScrStr *quoted(const ScrStr *text) {
  enum { LONGEST_UNBROKEN = 76 };
  bool is_long = scr_str_utf16_len((ScrStr *)text) > LONGEST_UNBROKEN;
  ScrJsonBuf out;
  scr_jb_init(&out);
  for (const char *line = text->data, *end = line + text->len, *next; line < end; line = next) {
    const char *newline = is_long ? memchr(line, '\n', end - line) : NULL;
    next = newline ? newline + 1 : end;
    put_line_quoted(&out, (const unsigned char *)line, next - line);
    if (next < end) scr_jb_puts(&out, " +\n  ");
  }
  return scr_jb_finish(&out);
}

static bool refuses_nul(const ScrStr *text, const char *name, const char *expected) {
  enum { LONGEST_SHOWN = 128 };
  if (!memchr(text->data, 0, text->len)) return true;
  ScrStr *whole = quoted(text), *shown = scr_str_slice(whole, 0, LONGEST_SHOWN);
  adapter_throw(SCR_ERR_TYPE, "ERR_INVALID_ARG_VALUE", "The %s '%s' must be %s without null bytes. Received %s%s",
                strchr(name, '.') ? "property" : "argument", name, expected, shown->data, shown->len < whole->len ? "..." : "");
  scr_str_release(shown);
  scr_str_release(whole);
  return false;
}

bool adapter_is_path(const ScrStr *path, const char *name) { return refuses_nul(path, name, "a string, Uint8Array, or URL"); }
bool adapter_has_no_nul(const ScrStr *text, const char *name) { return refuses_nul(text, name, "a string"); }

void adapter_throw_out_of_range(const char *name, const char *range, double number) {
  char received[48];
  scr_num_received(number, received);
  adapter_throw(SCR_ERR_RANGE, "ERR_OUT_OF_RANGE", "The value of \"%s\" is out of range. It must be %s. Received %s", name, range, received);
}

static bool is_integer(double number) { return isfinite(number) && number == trunc(number); }

bool adapter_is_mode(double number) {
  if (is_integer(number) && number >= 0 && number <= UINT32_MAX) return true;
  adapter_throw_out_of_range("mode", is_integer(number) ? ">= 0 && <= 4294967295" : "an integer", number);
  return false;
}

bool adapter_is_descriptor(double number) {
  if (is_integer(number) && number >= 0 && number <= INT32_MAX) return true;
  bool is_outside = isfinite(number) && (number < 0 || number > INT32_MAX);
  char received[32];
  int length = scr_f64_to_str(number, received);
  adapter_throw(SCR_ERR_RANGE, "ERR_OUT_OF_RANGE", "The value of \"fd\" is out of range. It must be %s. Received %.*s",
                is_outside ? ">= 0 && <= 2147483647" : "an integer", length, received);
  return false;
}

static bool comes_from_cxx(const ScrError *error) {
  static const char of_descriptor[] = "The value of \"fd\" is out of range";
  return strcmp(error->code->data, "ERR_INVALID_URL") == 0 || strcmp(error->code->data, "ERR_STRING_TOO_LONG") == 0 ||
         strcmp(error->code->data, "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH") == 0 ||
         strncmp(error->message->data, of_descriptor, sizeof of_descriptor - 1) == 0;
}

/* The runtime shows every ERR_ code. Node does not for the errors that its C++ makes. */
ScrStr *__real_scr_error_to_string(ScrError *error);
ScrStr * __wrap_scr_error_to_string(ScrError *error) {
  ScrError shown = *error;
  if (shown.code && comes_from_cxx(error)) shown.code = NULL;
  return __real_scr_error_to_string(&shown);
}

void adapter_refuse_nul(const ScrStr *text, const ScrStr *name, bool is_path) {
  (is_path ? adapter_is_path : adapter_has_no_nul)(text, name->data);
}

void adapter_refuse_number(const ScrStr *name, const ScrStr *range, double number) {
  adapter_throw_out_of_range(name->data, range->data, number);
}

void adapter_refuse_value(const ScrStr *code, const ScrStr *message) {
  scr_throw_node_coded(SCR_ERR_TYPE, code, message);
}
