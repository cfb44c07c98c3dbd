/* scriptc's `unknown` values, made fit for large objects and for errors in a program that runs for days. */
#include "adapter.h"
#include "errors.h"

/* The unit's definition of this function starts with a type, and its two calls with `obj`. */
#define scr_dyn_obj_put(first, ...) PUT_##first, __VA_ARGS__)
#define PUT_ScrDyn put_after_search(ScrDyn
#define PUT_obj put(obj
static void put(ScrDyn *object, char *key, size_t length, ScrDyn *value);

#define scr_json_parse unit_json_parse
#define scr_dyn_from_error unit_dyn_from_error
#define scr_error_from_dyn unit_error_from_dyn
#include <scr_json.c>
#undef scr_json_parse
#undef scr_dyn_from_error
#undef scr_error_from_dyn

void (*adapter_add_original_fields)(const ScrError *error, ScrDyn *unknown);

/* The unit compares each new key with all the others. For an object of this size or more, a set of
 * hashes says first whether that can find anything. A stale hash only costs the search. */
enum { LARGE = 32 };
static struct {
  uint64_t *hashes;
  size_t capacity, count;
} seen;

/* Adds a key of an object, or with null the object itself. Returns whether it was there. */
static bool note(const ScrDyn *object, const char *key, size_t length) {
  uint64_t hash = ((uintptr_t)object + (key != NULL)) * 0x9e3779b97f4a7c15;
  for (size_t i = 0; i < length; i++) hash = (hash ^ (unsigned char)key[i]) * 0x100000001b3;
  hash = (hash ^ hash >> 32) | 1ull << 63;
  size_t at = hash % seen.capacity;
  while (seen.hashes[at] && seen.hashes[at] != hash) at = (at + 1) % seen.capacity;
  if (seen.hashes[at]) return true;
  seen.hashes[at] = hash;
  seen.count++;
  return false;
}

static bool may_have(const ScrDyn *object, const char *key, size_t length) {
  size_t count = object->v.obj.len;
  if (count < LARGE) return true;
  if (2 * (seen.count + count + 2) > seen.capacity) {
    free(seen.hashes);
    seen.count = 0;
    seen.capacity = 8 * count + 1;
    if (!(seen.hashes = calloc(seen.capacity, sizeof *seen.hashes))) scr_json_oom();
  }
  /* An object that has only just become large may have the address of an earlier one. */
  if (!note(object, NULL, 0) || count == LARGE) {
    for (size_t i = 0; i < count; i++) note(object, object->v.obj.entries[i].key, object->v.obj.entries[i].key_len);
  }
  return note(object, key, length);
}

static void put(ScrDyn *object, char *key, size_t length, ScrDyn *value) {
  if (object->v.obj.len == object->v.obj.cap && object->v.obj.len >= LARGE) {
    object->v.obj.cap *= 2;
    object->v.obj.entries = realloc(object->v.obj.entries, object->v.obj.cap * sizeof(ScrDynEntry));
    if (!object->v.obj.entries) scr_json_oom();
  }
  if (may_have(object, key, length)) put_after_search(object, key, length, value);
  else object->v.obj.entries[object->v.obj.len++] = (ScrDynEntry){key, length, value};
}

/* Depth is the parser's only RangeError, and its message does not say what the limit is. */
ScrDyn *scr_json_parse(ScrStr *text) {
  ScrDyn *value = unit_json_parse(text);
  const ScrExcCell *thrown = scr_exc_current_cell();
  if (!value && thrown->kind == SCR_EXC_OBJ && ((ScrError *)thrown->payload)->vt == &scr_error_vts[SCR_ERR_RANGE]) {
    _Static_assert(SCR_JSON_MAX_DEPTH == 1000, "the message and the manual give this number");
    static const char message[] = "a JSON value is nested deeper than the limit of 1000 levels";
    scr_exc_clear();
    scr_throw_error_msg(SCR_ERR_RANGE, message, sizeof message - 1);
  }
  return value;
}

/* The unit pairs each error with its `unknown` form, and keeps both for good. */
static void forget_unused_errors(void) {
  static size_t sweep_at;
  if (scr_errdyn_n < sweep_at) return;
  for (size_t i = scr_errdyn_n; i-- > 0;) {
    ScrErrDynEnt pair = scr_errdyn_cache[i];
    if (pair.err->rc > 1 || pair.dyn->rc > 1) continue;
    scr_errdyn_cache[i] = scr_errdyn_cache[--scr_errdyn_n];
    scr_dyn_release(pair.dyn);
    scr_error_release(pair.err);
  }
  sweep_at = 16 + 2 * scr_errdyn_n;
}

ScrDyn *scr_dyn_from_error(const ScrError *error) {
  forget_unused_errors();
  size_t known = scr_errdyn_n;
  ScrDyn *unknown = unit_dyn_from_error(error);
  if (scr_errdyn_n > known) if (adapter_add_original_fields) adapter_add_original_fields(error, unknown);
  return unknown;
}

ScrError *scr_error_from_dyn(const ScrDyn *unknown) {
  forget_unused_errors();
  return unit_error_from_dyn(unknown);
}
