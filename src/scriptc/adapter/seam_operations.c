/* What compiled code does with JavaScript values: properties, calls, operators and iteration. */
#include "seam.h"

static inline ScrJsval *perform(scriptc_core_operation operation, ScrJsval *first, ScrJsval *second, int count,
                                ScrJsval **rest) {
  adapter_flush();
  ScrJsval *result = scriptc_core_perform(operation, first, second, (size_t)count, rest);
  if (!result) seam_raise_last();
  return result;
}

static inline ScrJsval *perform_by_name(scriptc_core_operation operation, ScrJsval *object, const ScrStr *name,
                                        int count, ScrJsval **rest) {
  ScrJsval *key = scr_jsval_from_str(name);
  ScrJsval *result = perform(operation, object, key, count, rest);
  scr_jsval_release(key);
  return result;
}

ScrJsval *scr_jsval_get_idx(ScrJsval *object, ScrJsval *key) { return perform(SCRIPTC_CORE_GET, object, key, 0, NULL); }

ScrJsval *scr_jsval_get_prop(ScrJsval *object, const ScrStr *name) {
  return perform_by_name(SCRIPTC_CORE_GET, object, name, 0, NULL);
}

int scr_jsval_set_idx(ScrJsval *object, ScrJsval *key, ScrJsval *value) {
  return perform(SCRIPTC_CORE_SET, object, key, 1, &value) != NULL;
}

int scr_jsval_set_prop(ScrJsval *object, const ScrStr *name, ScrJsval *value) {
  return perform_by_name(SCRIPTC_CORE_SET, object, name, 1, &value) != NULL;
}

ScrJsval *scr_jsval_global_get(const ScrStr *name) {
  static ScrJsval *global, *helpers;
  /* No variable has this name. By it, src/compile/scriptc asks for src/compile/in_binary/compiled_code.cjs. */
  if (strcmp(name->data, "%helpers") == 0) {
    if (!helpers) helpers = seam_helper("helpers", 0, NULL);
    return helpers ? scr_jsval_retain(helpers) : NULL;
  }
  if (!global) global = seam_helper("global", 0, NULL);
  return global ? scr_jsval_get_prop(global, name) : NULL;
}

size_t seam_length(ScrJsval *array) {
  ScrJsval *length = HELPER("length", array);
  return length ? (size_t)scriptc_core_number_of(length) : 0;
}

ScrJsval *seam_element(ScrJsval *array, size_t index) {
  return scr_jsval_get_idx(array, scr_jsval_from_f64((double)index));
}

ScrJsval *scr_jsval_call_this(ScrJsval *function, ScrJsval *receiver, int count, ScrJsval **arguments) {
  return perform(SCRIPTC_CORE_CALL, function, receiver, count, arguments);
}

ScrJsval *scr_jsval_call(ScrJsval *function, int count, ScrJsval **arguments) {
  return perform(SCRIPTC_CORE_CALL, function, NULL, count, arguments);
}

ScrJsval *scr_jsval_call_method(ScrJsval *object, const ScrStr *name, int count, ScrJsval **arguments) {
  return perform_by_name(SCRIPTC_CORE_CALL_METHOD, object, name, count, arguments);
}

ScrJsval *scr_jsval_opt_call_method(ScrJsval *object, const ScrStr *name, int count, ScrJsval **arguments) {
  ScrJsval *method = scr_jsval_get_prop(object, name);
  if (!method) return NULL;
  if (scr_jsval_is_nullish(method)) return scr_jsval_undefined();
  ScrJsval *result = scr_jsval_call_this(method, object, count, arguments);
  scr_jsval_release(method);
  return result;
}

ScrJsval *scr_jsval_call_spread(ScrJsval *function, ScrJsval *leading, ScrJsval *spread, const ScrStr *source) {
  ScrJsval *spelling = scr_jsval_from_str(source);
  ScrJsval *result = HELPER("callSpread", function, leading, spread, spelling);
  scr_jsval_release(spelling);
  return result;
}

ScrJsval *scr_jsval_construct(ScrJsval *class, int count, ScrJsval **arguments) {
  return perform(SCRIPTC_CORE_CONSTRUCT, class, NULL, count, arguments);
}

static const char *const OPERATORS[SCR_JSOP_COUNT] = {
    [SCR_JSOP_ADD] = "+", [SCR_JSOP_SUB] = "-",  [SCR_JSOP_MUL] = "*",  [SCR_JSOP_DIV] = "/",
    [SCR_JSOP_MOD] = "%", [SCR_JSOP_POW] = "**", [SCR_JSOP_LT] = "<",   [SCR_JSOP_LE] = "<=",
    [SCR_JSOP_GT] = ">",  [SCR_JSOP_GE] = ">=",  [SCR_JSOP_EQ] = "===", [SCR_JSOP_NEQ] = "!==",
};

ScrJsval *scr_jsval_binop(int operator, ScrJsval *left, ScrJsval *right) {
  if (IS(left, NUMBER) && IS(right, NUMBER)) {
    double a = scriptc_core_number_of(left), b = scriptc_core_number_of(right);
    switch (operator) {
      case SCR_JSOP_ADD: return scr_jsval_from_f64(a + b);
      case SCR_JSOP_SUB: return scr_jsval_from_f64(a - b);
      case SCR_JSOP_MUL: return scr_jsval_from_f64(a * b);
      case SCR_JSOP_DIV: return scr_jsval_from_f64(a / b);
    }
  }
  return HELPER(OPERATORS[operator], left, right);
}

/* 0 or 1 if `===` can be answered on this side, or else -1. */
static int known_equality(ScrJsval *left, ScrJsval *right) {
  if (KIND(left) != KIND(right)) return false;
  if (left == right) return true;
  if (IS(left, BOOLEAN)) return false;
  size_t a_length, b_length;
  const char *a = scriptc_core_known_text(left, &a_length), *b = scriptc_core_known_text(right, &b_length);
  return a && b ? a_length == b_length && memcmp(a, b, a_length) == 0 : -1;
}

int scr_jsval_cmp(int operator, ScrJsval *left, ScrJsval *right) {
  if (IS(left, NUMBER) && IS(right, NUMBER)) {
    double a = scriptc_core_number_of(left), b = scriptc_core_number_of(right);
    switch (operator) {
      case SCR_JSOP_LT: return a < b;
      case SCR_JSOP_LE: return a <= b;
      case SCR_JSOP_GT: return a > b;
      case SCR_JSOP_GE: return a >= b;
      default: return (a == b) == (operator == SCR_JSOP_EQ);
    }
  }
  int equal = operator == SCR_JSOP_EQ || operator == SCR_JSOP_NEQ ? known_equality(left, right) : -1;
  return equal >= 0 ? equal == (operator == SCR_JSOP_EQ) : seam_truth(HELPER(OPERATORS[operator], left, right));
}

ScrJsval *scr_jsval_neg(ScrJsval *value) { return HELPER("negate", value); }
ScrJsval *scr_jsval_plus(ScrJsval *value) { return IS(value, NUMBER) ? value : HELPER("toNumber", value); }
int scr_jsval_instance_of(ScrJsval *value, ScrJsval *class) { return seam_truth(HELPER("instanceof", value, class)); }

ScrJsval *scr_jsval_obj_spread(ScrJsval *object, ScrJsval *source) { return HELPER("spreadInto", object, source); }

ScrJsval *scr_jsval_define_getter(ScrJsval *object, ScrJsval *key, ScrJsval *getter) {
  return HELPER("defineGetter", object, key, getter);
}

ScrJsval *scr_jsval_iter_new(ScrJsval *iterable) { return HELPER("iterate", iterable); }

ScrJsval *scr_jsval_iter_n(ScrJsval *iterable, double count) {
  return HELPER("take", iterable, scr_jsval_from_f64(count));
}

ScrJsval *scr_jsval_destr_check(ScrJsval *value, const char *source, const char *first_key) {
  if (!scr_jsval_is_nullish(value)) return scr_jsval_retain(value);
  ScrJsval *spelling = seam_literal(source), *key = seam_literal(first_key);
  HELPER("refuseDestructuring", value, spelling, key);
  scr_jsval_release(spelling);
  scr_jsval_release(key);
  return NULL;
}
