/* What compiled code can make of JavaScript values, and ask of them, with no call into Node. */
#include "seam.h"

ScrJsval *scr_jsval_retain(ScrJsval *value) { return value ? scriptc_core_retain(value) : NULL; }
void scr_jsval_release(ScrJsval *value) { scriptc_core_release(value); }
void *scr_jsval_retain_v(void *value) { return scr_jsval_retain(value); }
void scr_jsval_release_v(void *value) { scriptc_core_release(value); }

ScrJsval *scr_jsval_undefined(void) { return scriptc_core_primitive(PROCSTATE_KIND_UNDEFINED, 0); }
ScrJsval *scr_jsval_null(void) { return scriptc_core_primitive(PROCSTATE_KIND_NULL, 0); }
ScrJsval *scr_jsval_from_bool(bool flag) { return scriptc_core_primitive(PROCSTATE_KIND_BOOLEAN, flag); }
ScrJsval *scr_jsval_from_f64(double number) { return scriptc_core_primitive(PROCSTATE_KIND_NUMBER, number); }
ScrJsval *scr_jsval_from_json(const ScrStr *json) { return scriptc_core_json(json->data, json->len); }
ScrJsval *scr_jsval_obj_lit(int pairs, ScrJsval **items) { return scriptc_core_object(2 * (size_t)pairs, items); }
ScrJsval *scr_jsval_arr_lit(int count, ScrJsval **items) { return scriptc_core_array((size_t)count, items); }

ScrJsval *scr_jsval_from_str(const ScrStr *text) {
  bool is_literal = text->rc == SIZE_MAX;
  return (is_literal ? scriptc_core_constant : scriptc_core_text)(text->data, text->len);
}

ScrJsval *seam_literal(const char *text) {
  return text ? scriptc_core_constant(text, strlen(text)) : scr_jsval_undefined();
}

bool scr_jsval_is_undefined(ScrJsval *value) { return IS(value, UNDEFINED); }
bool scr_jsval_is_nullish(ScrJsval *value) { return IS(value, UNDEFINED) || IS(value, NULL); }
bool scr_jsval_is_object(ScrJsval *value) { return IS(value, OBJECT) || IS(value, NULL); }

const char *seam_type_of(ScrJsval *value) {
  static const char *const NAMES[] = {
      [PROCSTATE_KIND_UNDEFINED] = "undefined", [PROCSTATE_KIND_NULL] = "object",   [PROCSTATE_KIND_BOOLEAN] = "boolean",
      [PROCSTATE_KIND_NUMBER] = "number",       [PROCSTATE_KIND_STRING] = "string", [PROCSTATE_KIND_SYMBOL] = "symbol",
      [PROCSTATE_KIND_BIGINT] = "bigint",       [PROCSTATE_KIND_OBJECT] = "object", [PROCSTATE_KIND_FUNCTION] = "function",
  };
  return NAMES[KIND(value)];
}

ScrStr *scr_jsval_typeof(ScrJsval *value) { return scr_str_new(seam_type_of(value), strlen(seam_type_of(value))); }
