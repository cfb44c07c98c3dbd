/* The native half of calls by name: `#island`, and `@scriptc/node` on top of it. Arguments and results are JSON. */
#include "adapter.h"

static ScrDyn *parsed(const char *json) {
  ScrStr *text = scr_str_new(json, strlen(json));
  ScrDyn *value = scr_json_parse(text);
  scr_str_release(text);
  return value;
}

ScrDyn *procstate_island_call_sync(const ScrStr *specifier, const ScrStr *name, const ScrStr *arguments) {
  char *json;
  adapter_flush();
  if (scriptc_core_call_sync(specifier->data, name->data, arguments->data, &json) != PROCSTATE_OK) {
    adapter_raise(procstate_last_error());
    return NULL;
  }
  ScrDyn *result = parsed(json);
  procstate_string_free(json);
  return result;
}

static void settle(void *promise, const char *json, const procstate_thrown *thrown) {
  if (thrown) adapter_raise(thrown);
  ScrDyn *result = thrown ? NULL : parsed(json);
  if (result) scr_promise_fulfill_ref(promise, result, scr_dyn_retain_v, scr_dyn_release_v, NULL);
  scr_promise_reject_pending(promise);
  scr_promise_release(promise);
  adapter_flush();
}

ScrPromise *procstate_island_call(const ScrStr *specifier, const ScrStr *name, const ScrStr *arguments) {
  ScrPromise *promise = scr_promise_new();
  adapter_flush();
  if (scriptc_core_call(specifier->data, name->data, arguments->data, settle, scr_promise_retain(promise)) != PROCSTATE_OK) {
    settle(promise, NULL, procstate_last_error());
  }
  return promise;
}

typedef struct {
  ScrPromise *promise;
  ScrClosure *fulfil;
} Follower;

static void follow(ScrPromise *source, void *data) {
  Follower *follower = data;
  if (!scr_exc_pending()) ((void (*)(ScrClosure *, ScrDyn *))follower->fulfil->fn)(follower->fulfil, scr_promise_payload_ref(source));
  scr_promise_reject_pending(follower->promise);
  scr_promise_release(follower->promise);
  scr_closure_release(follower->fulfil);
  free(follower);
}

/* Settles `promise` along with a call's own, taking no job. `fulfil` casts the result, and may throw. */
void adapter_follow(ScrPromise *source, ScrPromise *promise, ScrClosure *fulfil) {
  Follower *follower = adapter_allocate(sizeof *follower);
  *follower = (Follower){scr_promise_retain(promise), scr_closure_retain(fulfil)};
  adapter_when_settled(source, follow, follower);
}
