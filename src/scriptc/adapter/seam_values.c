/* Conversions between typed compiled values and JavaScript values. */
#include <stdio.h>

#include "seam.h"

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

static void *copy_bytes(const uint8_t *bytes, size_t length) { return scr_bytes_from_data(bytes, length); }

/* A value leaves for a typed place only if it has that type. */
static bool expect(bool fits, const char *wanted, ScrJsval *value) {
  if (fits || scr_exc_pending()) return fits;
  char message[96];
  int length = snprintf(message, sizeof message, "expected %s, got %s", wanted, IS(value, NULL) ? "null" : seam_type_of(value));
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
