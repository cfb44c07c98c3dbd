/* Thrown values between compiled code and packages. One that comes back is the one that left. */
#include "seam.h"

/* A compiled error is kept by a function that its JavaScript twin holds. Calling that puts it here. */
static ScrCaught *recalled;

static ScrJsval *recall(void *caught, size_t count, ScrJsval *const *arguments, bool *threw) {
  (void)count, (void)arguments, (void)threw;
  recalled = caught;
  return NULL;
}

static void release_caught(void *caught) { scr_caught_release(caught); }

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

static ScrJsval *twin_of(ScrCaught *caught) {
  AdapterThrown described = adapter_describe(caught);
  adapter_flush();
  ScrJsval *copy = scriptc_core_error(&described.thrown);
  scr_str_release(described.json);
  bool came_from_island = described.thrown.stack != NULL;
  if (!copy || came_from_island) return copy;
  scriptc_core_signature signature = {.identity = caught->payload};
  ScrJsval *arguments[] = {scriptc_core_function(recall, release_caught, scr_caught_retain(caught), signature), copy};
  ScrJsval *twin = scriptc_core_helper("twinOf", 2, arguments);
  scr_jsval_release(arguments[0]);
  if (!twin) return copy;
  scr_jsval_release(copy);
  return twin;
}

static ScrJsval *value_of(ScrCaught *caught) {
  switch (caught->kind) {
    case SCR_EXC_F64: return scr_jsval_from_f64(caught->f64);
    case SCR_EXC_BOOL: return scr_jsval_from_bool(caught->b);
    case SCR_EXC_STR: return scr_jsval_from_str(caught->payload);
    default: break;
  }
  if (caught->retain_fn == scr_jsval_retain_v) return scr_jsval_retain(caught->payload);
  return caught->retain_fn == scr_dyn_retain_v ? scr_jsval_from_dyn(caught->payload) : twin_of(caught);
}

ScrJsval *seam_catch(void) {
  ScrCaught *caught = scr_exc_take();
  ScrJsval *value = value_of(caught);
  scr_caught_release(caught);
  if (value) return value;
  /* The value cannot cross, or the stack is full. The reason for that is thrown in its place. */
  return scr_exc_pending() ? seam_catch() : scriptc_core_last_thrown();
}

ScrJsval *seam_from_error(ScrError *error) {
  scr_throw_obj(scr_error_retain(error), scr_error_retain_v, scr_error_release_v, scr_error_trace_arg());
  return seam_catch();
}
