/* What comes back from a call into Node: its result or its throw. A thrown value that comes back is the one that left. */
#include "seam.h"

const ScrDynJsvalOps *seam_unknown_operations;

ScrJsval *seam_helper(const char *name, size_t count, ScrJsval **arguments) {
  adapter_flush();
  ScrJsval *result = scriptc_core_helper(name, count, arguments);
  if (!result) seam_raise_last();
  return result;
}

int scr_jsval_truthy(ScrJsval *value) {
  double number = scriptc_core_number_of(value);
  size_t length = 1;
  switch (KIND(value)) {
    case PROCSTATE_KIND_STRING: scriptc_core_known_text(value, &length); return length > 0;
    case PROCSTATE_KIND_BIGINT: return seam_truth(HELPER("isTruthy", value)) > 0;
    case PROCSTATE_KIND_SYMBOL:
    case PROCSTATE_KIND_OBJECT:
    case PROCSTATE_KIND_FUNCTION: return true;
    default: return number != 0 && number == number;
  }
}

static void *copy_text(const uint8_t *text, size_t length) { return scr_str_new((const char *)text, length); }

ScrStr *scr_jsval_to_str(ScrJsval *value) {
  size_t length;
  const char *known = scriptc_core_known_text(value, &length);
  if (known) return scr_str_new(known, length);
  if (IS(value, NUMBER)) return scr_f64_to_scrstr(scriptc_core_number_of(value));
  adapter_flush();
  ScrStr *text = scriptc_core_text_of(value, copy_text);
  if (!text) seam_raise_last();
  return text;
}

ScrStr *seam_text(ScrJsval *result) {
  ScrStr *text = result ? scr_jsval_to_str(result) : NULL;
  scr_jsval_release(result);
  return text;
}

int seam_truth(ScrJsval *result) {
  int truth = result ? scr_jsval_truthy(result) : -1;
  scr_jsval_release(result);
  return truth;
}

/* A compiled error is kept by a function that its stand-in in JavaScript holds. Calling that puts it here. */
static ScrCaught *recalled;

ScrJsval *seam_recall(void *caught, size_t count, ScrJsval *const *arguments, bool *threw) {
  (void)count, (void)arguments, (void)threw;
  recalled = caught;
  return NULL;
}

/* Throws `value` if it is an error or stands for a compiled value. These calls report no failure of
 * their own, as that would come back here. */
static bool throw_error(ScrJsval *value) {
  recalled = NULL;
  adapter_flush();
  ScrJsval *is_error = scriptc_core_helper("recall", 1, &value);
  if (recalled) {
    scr_rethrow(recalled);
    return true;
  }
  if (is_error && !scr_jsval_truthy(is_error)) return false;
  scriptc_core_perform(SCRIPTC_CORE_THROW, value, NULL, 0, NULL);
  adapter_raise(procstate_last_error());
  return true;
}

void seam_throw(ScrJsval *value) {
  if (IS(value, OBJECT) && throw_error(value)) return;
  ScrDyn *unknown = scr_dyn_from_jsval(value);
  adapter_raise_unknown(unknown);
  scr_dyn_release(unknown);
}

void seam_raise_last(void) {
  ScrJsval *value = scriptc_core_last_thrown();
  if (value) seam_throw(value);
  else adapter_raise(procstate_last_error());
  scr_jsval_release(value);
}

ScrError *seam_error_of(ScrJsval *value) {
  if (!IS(value, OBJECT) || scr_exc_pending() || !throw_error(value)) return NULL;
  ScrCaught *caught = scr_exc_take();
  bool is_error = caught->kind == SCR_EXC_OBJ && scr_error_is(caught->payload);
  ScrError *error = is_error ? scr_error_retain(caught->payload) : NULL;
  scr_caught_release(caught);
  return error;
}

/* An error takes the runtime's own form, which alone passes `instanceof` and a cast to `Error`. */
ScrDyn *scr_dyn_from_jsval(ScrJsval *value) {
  switch (KIND(value)) {
    case PROCSTATE_KIND_UNDEFINED: return scr_dyn_undefined();
    case PROCSTATE_KIND_NULL: return scr_dyn_new_null();
    case PROCSTATE_KIND_BOOLEAN: return scr_dyn_new_bool(scr_jsval_truthy(value));
    case PROCSTATE_KIND_NUMBER: return scr_dyn_new_num(scriptc_core_number_of(value));
    default: break;
  }
  ScrStr *text = IS(value, STRING) ? scr_jsval_to_str(value) : NULL;
  ScrError *error = seam_error_of(value);
  ScrDyn *unknown = text    ? scr_dyn_new_str(text)
                    : error ? scr_dyn_from_error(error)
                            : scr_dyn_alloc_jsval(scr_jsval_retain(value), seam_unknown_operations);
  scr_str_release(text);
  scr_error_release(error);
  return unknown;
}

ScrDyn *seam_unknown(ScrJsval *result) {
  ScrDyn *unknown = result ? scr_dyn_from_jsval(result) : NULL;
  scr_jsval_release(result);
  return unknown;
}
