/* The native half of `#island`. The strings that it passes end in a null byte, as all scriptc's do. */
#include <string.h>

#include "adapter.h"

void __real_scr_promise_run_executor0(ScrPromise *promise, ScrClosure *executor);

void procstate_island_call_sync(const char *specifier, size_t specifier_length, const char *name,
                                size_t name_length, const char *arguments, size_t arguments_length,
                                void (*take)(const char *, size_t, void *), void *context) {
  (void)specifier_length, (void)name_length, (void)arguments_length;
  char *result;
  adapter_flush();
  if (scriptc_core_call_sync(specifier, name, arguments, &result) != PROCSTATE_OK) {
    adapter_raise(procstate_last_error());
    return;
  }
  take(result, strlen(result), context);
  procstate_string_free(result);
}

/* `call` runs inside the executor of the promise that it returns. Settling that promise from here
 * takes no extra job, and allows reasons that are not errors, which a typed `reject` would not. */
static ScrPromise *executing;

void __wrap_scr_promise_run_executor0(ScrPromise *promise, ScrClosure *executor) {
  executing = promise;
  __real_scr_promise_run_executor0(promise, executor);
}

static void settle(void *promise, const char *result, const procstate_thrown *thrown) {
  if (thrown) {
    adapter_raise(thrown);
  } else {
    ScrStr *text = scr_str_new(result, strlen(result));
    ScrDyn *value = scr_json_parse(text);
    scr_str_release(text);
    if (value) scr_promise_fulfill_ref(promise, value, scr_dyn_retain_v, scr_dyn_release_v, NULL);
  }
  scr_promise_reject_pending(promise);
  scr_promise_release(promise);
  adapter_flush();
}

void procstate_island_call(const char *specifier, size_t specifier_length, const char *name,
                           size_t name_length, const char *arguments, size_t arguments_length) {
  (void)specifier_length, (void)name_length, (void)arguments_length;
  ScrPromise *promise = scr_promise_retain(executing);
  adapter_flush();
  if (scriptc_core_call(specifier, name, arguments, settle, promise) != PROCSTATE_OK) {
    settle(promise, NULL, procstate_last_error());
  }
}
