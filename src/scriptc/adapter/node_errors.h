/* Errors with the text and the code that Node gives them. A function that throws makes one the pending exception. */
#ifndef PROCSTATE_NODE_ERRORS_H
#define PROCSTATE_NODE_ERRORS_H

#include "adapter.h"

/* The name of an `errno`, such as "ENOENT". */
const char *adapter_errno_name(int error);

/* `kind` is one of the runtime's SCR_ERR_ classes. */
__attribute__((format(printf, 3, 4))) void adapter_throw(int kind, const char *code, const char *format, ...);

/* "ENOENT: no such file or directory, rename 'a' -> 'b'". Either path may be null. */
void adapter_throw_system_error(int error, const char *call, const char *path, const char *target);

/* An error that is yet to be thrown. Any thread may make one, and only the first is kept. */
typedef struct {
  int kind;
  /* Both are null while nothing has failed. */
  char *code, *message;
} AdapterFailure;

__attribute__((format(printf, 4, 5))) void adapter_fail(AdapterFailure *failure, int kind, const char *code, const char *format, ...);
void adapter_fail_in_system(AdapterFailure *failure, int error, const char *call, const char *path, const char *target);

/* Throws and frees it. False if there was none. */
bool adapter_throw_failure(AdapterFailure *failure);

/* These return false once they have thrown. */
bool adapter_is_path(const ScrStr *path, const char *name);
bool adapter_has_no_nul(const ScrStr *text, const char *name);
bool adapter_is_descriptor(double number);
bool adapter_is_mode(double number);

void adapter_throw_out_of_range(const char *name, const char *range, double number);

/* Bytes from outside as a string, which must be valid UTF-8. */
ScrStr *adapter_decode(const char *bytes, size_t length);

static inline ScrStr *adapter_decode_text(const char *text) { return adapter_decode(text, strlen(text)); }

/* The caller frees the result. */
__attribute__((format(printf, 1, 2))) char *adapter_format(const char *format, ...);

#endif
