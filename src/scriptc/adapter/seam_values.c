/* Compiled values becoming JavaScript values, and the reverse. */
#include <stdio.h>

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

/* The runtime has one type for a Buffer and a Uint8Array, and a Buffer serves as both. */
ScrJsval *scr_jsval_from_bytes(const ScrBytes *bytes) {
  static const char *const CLASSES[] = {
      [SCR_BYTES_U32] = "Uint32Array", [SCR_BYTES_F32] = "Float32Array",
      [SCR_BYTES_I32] = "Int32Array",  [SCR_BYTES_F64] = "Float64Array",
  };
  ScrJsval *buffer = scriptc_core_bytes(bytes->data, bytes->len * scr_bytes_elem_size(bytes->elem));
  if (bytes->elem == SCR_BYTES_U8) return buffer;
  ScrJsval *name = seam_literal(CLASSES[bytes->elem]);
  ScrJsval *array = HELPER("typedArray", name, buffer);
  scr_jsval_release(name);
  scr_jsval_release(buffer);
  return array;
}

ScrJsval *scr_jsval_from_url(ScrUrl *url) {
  ScrStr *text = scr_url_href(url);
  ScrJsval *href = scr_jsval_from_str(text);
  ScrJsval *value = HELPER("url", href);
  scr_jsval_release(href);
  scr_str_release(text);
  return value;
}

ScrJsval *scr_jsval_tpl_strings(int count, ScrJsval **texts) {
  return seam_helper("templateStrings", 2 * (size_t)count, texts);
}

bool scr_jsval_is_undefined(ScrJsval *value) { return IS(value, UNDEFINED); }
bool scr_jsval_is_nullish(ScrJsval *value) { return IS(value, UNDEFINED) || IS(value, NULL); }
bool scr_jsval_is_object(ScrJsval *value) { return IS(value, OBJECT) || IS(value, NULL); }

static const char *type_of(ScrJsval *value) {
  static const char *const NAMES[] = {
      [PROCSTATE_KIND_UNDEFINED] = "undefined", [PROCSTATE_KIND_NULL] = "object",   [PROCSTATE_KIND_BOOLEAN] = "boolean",
      [PROCSTATE_KIND_NUMBER] = "number",       [PROCSTATE_KIND_STRING] = "string", [PROCSTATE_KIND_SYMBOL] = "symbol",
      [PROCSTATE_KIND_BIGINT] = "bigint",       [PROCSTATE_KIND_OBJECT] = "object", [PROCSTATE_KIND_FUNCTION] = "function",
  };
  return NAMES[KIND(value)];
}

ScrStr *scr_jsval_typeof(ScrJsval *value) { return scr_str_new(type_of(value), strlen(type_of(value))); }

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
static void *copy_bytes(const uint8_t *bytes, size_t length) { return scr_bytes_from_data(bytes, length); }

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

/* A value leaves for a typed place only if it has that type. */
static bool expect(bool fits, const char *wanted, ScrJsval *value) {
  if (fits || scr_exc_pending()) return fits;
  char message[96];
  int length = snprintf(message, sizeof message, "expected %s, got %s", wanted, IS(value, NULL) ? "null" : type_of(value));
  scr_throw_error_msg(SCR_ERR_TYPE, message, (size_t)length);
  return false;
}

int scr_jsval_exit_f64(ScrJsval *value, double *number) {
  *number = scriptc_core_number_of(value);
  return expect(IS(value, NUMBER), "number", value);
}

int scr_jsval_exit_bool(ScrJsval *value, bool *flag) {
  *flag = scriptc_core_number_of(value) != 0;
  return expect(IS(value, BOOLEAN), "boolean", value);
}

ScrStr *scr_jsval_exit_str(ScrJsval *value) {
  return expect(IS(value, STRING), "string", value) ? scr_jsval_to_str(value) : NULL;
}

ScrBytes *scr_jsval_exit_bytes(ScrJsval *value) {
  if (!expect(seam_truth(HELPER("isUint8Array", value)) > 0, "a Uint8Array", value)) return NULL;
  ScrBytes *bytes = scriptc_core_bytes_of(value, copy_bytes);
  if (!bytes) seam_raise_last();
  return bytes;
}

ScrArr *scr_jsval_exit_jsval_arr(ScrJsval *value) {
  if (!expect(seam_truth(HELPER("isArray", value)) > 0, "an array", value)) return NULL;
  size_t length = seam_length(value);
  ScrArr *array = scr_arr_new_ref(scr_jsval_retain_v, scr_jsval_release_v, NULL, length);
  for (size_t i = 0; i < length && !scr_exc_pending(); i++) {
    ScrJsval *element = seam_element(value, i);
    if (element) scr_arr_push_ref(array, element);
  }
  if (!scr_exc_pending()) return array;
  scr_arr_release(array);
  return NULL;
}

ScrStr *scr_jsval_to_json(ScrJsval *value) {
  ScrJsval *json = HELPER("toJson", value);
  return expect(json && IS(json, STRING), "a value that JSON can express", value) ? seam_text(json) : NULL;
}

void scr_jsval_cast_fail(ScrJsval *value, const ScrStr *type) {
  ScrJsval *name = scr_jsval_from_str(type);
  HELPER("refuseCast", value, name);
  scr_jsval_release(name);
}

ScrStr *scr_insp_jsval(ScrJsval *value, double level, double depth) {
  return seam_text(HELPER("inspect", value, scr_jsval_from_f64(depth - level)));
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
