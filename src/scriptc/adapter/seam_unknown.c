/* JavaScript values in a place of type `unknown`, which the runtime calls dyn. */
#include "seam.h"

/* Takes over a JavaScript array, and gives a compiled one. `levels` is 2 for an array of arrays. */
static ScrDyn *unpack(ScrJsval *array, int levels) {
  if (!array || levels == 0) return seam_unknown(array);
  ScrDyn *list = scr_dyn_new_arr();
  for (size_t i = 0, length = seam_length(array); i < length && !scr_exc_pending(); i++) {
    ScrDyn *element = unpack(seam_element(array, i), levels - 1);
    if (element) scr_dyn_arr_push(list, element);
  }
  scr_jsval_release(array);
  if (!scr_exc_pending()) return list;
  scr_dyn_release(list);
  return NULL;
}

static bool truthy(ScrJsval *value) { return scr_jsval_truthy(value); }
static bool strict_eq(ScrJsval *a, ScrJsval *b) { return scr_jsval_cmp(SCR_JSOP_EQ, a, b) > 0; }
static bool is_array(ScrJsval *value) { return seam_truth(HELPER("isArray", value)) > 0; }
static bool is_error(ScrJsval *value) { return seam_truth(HELPER("isError", value)) > 0; }
static ScrDyn *key_get(ScrJsval *object, const ScrStr *key) { return seam_unknown(scr_jsval_get_prop(object, key)); }

static bool key_set(ScrJsval *object, const ScrStr *key, const ScrDyn *unknown) {
  ScrJsval *value = scr_jsval_from_dyn(unknown);
  bool done = value && scr_jsval_set_prop(object, key, value);
  scr_jsval_release(value);
  return done;
}

static ScrDyn *invoke(ScrJsval *object, const char *name, ScrDyn *const *given, size_t count, const char *source) {
  ScrJsval *key = scriptc_core_text(name, strlen(name)), *spelling = scriptc_core_text(source, strlen(source));
  ScrJsval *method = HELPER("methodOf", object, key, spelling);
  ScrDyn *result = method ? seam_call_on(method, object, given, count) : NULL;
  scr_jsval_release(method);
  scr_jsval_release(spelling);
  scr_jsval_release(key);
  return result;
}

static ScrDyn *obj_walk(ScrJsval *object, int mode) {
  static const char *const WALKS[] = {"keys", "values", "entries"};
  return unpack(HELPER(WALKS[mode], object), mode == 2 ? 2 : 1);
}

static int has_own(ScrJsval *object, const ScrStr *name) {
  ScrJsval *key = scr_jsval_from_str(name);
  int found = seam_truth(HELPER("hasOwn", object, key));
  scr_jsval_release(key);
  return found;
}

static bool assign(ScrJsval *object, const ScrDyn *unknown) {
  ScrJsval *source = scr_jsval_from_dyn(unknown);
  bool done = source && seam_truth(HELPER("assign", object, source)) >= 0;
  scr_jsval_release(source);
  return done;
}

static ScrDyn *iter_drain(ScrJsval *iterable, bool is_spread, const ScrStr *complaint) {
  ScrJsval *message = complaint && complaint->len > 0 ? scr_jsval_from_str(complaint) : scr_jsval_undefined();
  ScrJsval *array = HELPER("drain", iterable, scr_jsval_from_bool(is_spread), message);
  scr_jsval_release(message);
  return unpack(array, 1);
}

static const ScrDynJsvalOps OPERATIONS = {
    .release = scr_jsval_release, .type_of = scr_jsval_typeof, .truthy = truthy, .to_str = scr_jsval_to_str,
    .strict_eq = strict_eq, .is_array = is_array, .is_error = is_error, .key_get = key_get, .key_set = key_set,
    .call = seam_call, .invoke = invoke, .is_nullish = scr_jsval_is_nullish, .obj_walk = obj_walk, .has_own = has_own,
    .assign = assign, .to_json = scr_jsval_to_json, .iter_drain = iter_drain,
};

/* Gives the `unknown` form of an island error the fields of its original. */
static void add_error_fields(const ScrError *copy, ScrDyn *unknown) {
  procstate_thrown original = adapter_describe_error(copy);
  /* A field may be an error that leads back here. */
  static int depth;
  if (!original.stack || depth > 4 || scr_exc_pending()) return;
  depth++;
  ScrJsval *error = scriptc_core_error(&original);
  ScrDyn *fields = error ? unpack(HELPER("fieldsOf", error), 1) : NULL;
  for (size_t i = 0; fields && i < fields->v.arr.len; i += 2) {
    const ScrStr *key = fields->v.arr.items[i]->v.str;
    scr_dyn_obj_set(unknown, key->data, key->len, scr_dyn_retain(fields->v.arr.items[i + 1]));
  }
  scr_exc_clear();
  scr_dyn_release(fields);
  scr_jsval_release(error);
  depth--;
}

void adapter_start_seam(void) {
  seam_unknown_operations = &OPERATIONS;
  adapter_add_original_fields = add_error_fields;
}
