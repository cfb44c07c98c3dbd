/* In its `--dynamic` mode, scriptc turns each use of one of Node's values into a call of one of some sixty functions,
 * which it would supply on QuickJS. The seam_*.c files supply them on `src/value`.
 *
 * This is what those files share. As in scriptc's runtime, arguments are borrowed, a result is a
 * new reference, and a null result means that an exception is pending. */
#ifndef PROCSTATE_SEAM_H
#define PROCSTATE_SEAM_H

#define SCR_DYNAMIC
#include <stdlib.h>
#include <string.h>

#include "errors.h"

#define KIND(value) scriptc_core_kind_of(value)
#define IS(value, kind) (KIND(value) == PROCSTATE_KIND_##kind)

/* Calls a function of src/compile/in_binary/compiled_code.cjs. */
#define HELPER(name, ...) \
  seam_helper(name, sizeof((ScrJsval *[]){__VA_ARGS__}) / sizeof(ScrJsval *), (ScrJsval *[]){__VA_ARGS__})
ScrJsval *seam_helper(const char *name, size_t count, ScrJsval **arguments);

/* Each of these three takes over its argument, and passes a failure on. */
int seam_truth(ScrJsval *result); /* 0 or 1, or -1 */
ScrStr *seam_text(ScrJsval *result);
ScrDyn *seam_unknown(ScrJsval *result);

/* An array's length, and one of its elements. */
size_t seam_length(ScrJsval *array);
ScrJsval *seam_element(ScrJsval *array, size_t index);

const char *seam_type_of(ScrJsval *value);

/* A string for a C string of the compiler's, or `undefined` for null. */
ScrJsval *seam_literal(const char *text);

/* Throws what the core's last call threw. */
void seam_raise_last(void);
void seam_throw(ScrJsval *value);
/* Takes the pending exception. */
ScrJsval *seam_catch(void);
/* The compiled form of an island error, or null for any other value. */
ScrError *seam_error_of(ScrJsval *value);
ScrJsval *seam_from_error(ScrError *error);
/* The function by which a JavaScript error keeps the compiled one that it stands for. */
ScrJsval *seam_recall(void *caught, size_t count, ScrJsval *const *arguments, bool *threw);

/* What the runtime does with a JavaScript value of the type `unknown`. Two of those operations follow. */
extern const ScrDynJsvalOps *seam_unknown_operations;
ScrDyn *seam_call(ScrJsval *function, ScrDyn *const *given, size_t count);
ScrDyn *seam_call_on(ScrJsval *function, ScrJsval *receiver, ScrDyn *const *given, size_t count);

/* Ends a call from JavaScript: `result`, or else the pending exception. */
ScrJsval *seam_return(ScrJsval *result, bool *threw);

/* The payload of a promise that went through `unknown`, beside scriptc's own SCR_ISLP_ tags. */
enum { SEAM_PAYLOAD_UNKNOWN = -1 };

#endif
