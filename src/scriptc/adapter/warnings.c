/* The `warning` event. Its listeners are kept here until Node loads, and are `process`'s from then on. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "shared_process.h"

void __real_scr_process_on_warning(ScrDyn *listener);
void __real_scr_process_emit_warning(ScrDyn *arguments);

/* An array, which is replaced rather than changed, so that an emit keeps the one that it began with. */
static ScrDyn *listeners;

static void call_listener(const ScrDyn *listener, ScrDyn *warning) {
  scr_dyn_release(scr_dyn_call(listener, &warning, 1, "listener"));
}

static void hear_from_node(void *listener, const char *json, size_t length) {
  ScrStr *text = scr_str_new(json, length);
  ScrDyn *warning = scr_json_parse(text);
  scr_str_release(text);
  if (warning) {
    /* The runtime's mark of an error. */
    scr_dyn_obj_set(warning, "%error", 6, scr_dyn_new_bool(true));
    call_listener(listener, warning);
    scr_dyn_release(warning);
  }
  adapter_leave();
}

static void tell_of_listener(const char *name, const ScrDyn *listener, const scriptc_core_receiver *function) {
  char key[24];
  snprintf(key, sizeof key, "%zu", (size_t)listener->v.fn.clo);
  adapter_tell_node(name, key, function);
}

static void listen_in_node(ScrDyn *listener) {
  scriptc_core_receiver function = {hear_from_node, scr_dyn_release_v, scr_dyn_retain(listener)};
  tell_of_listener("onWarning", listener, &function);
}

static void share(void) {
  for (size_t i = 0; i < listeners->v.arr.len; i++) listen_in_node(listeners->v.arr.items[i]);
}

/* Leaves out the listener at `place`, if there is one. */
static void copy_listeners_without(size_t place) {
  ScrDyn *copy = scr_dyn_new_arr();
  for (size_t i = 0; listeners && i < listeners->v.arr.len; i++) {
    if (i != place) scr_dyn_arr_push(copy, scr_dyn_retain(listeners->v.arr.items[i]));
  }
  scr_dyn_release(listeners);
  listeners = copy;
}

void __wrap_scr_process_on_warning(ScrDyn *listener) {
  if (listener->kind != SCR_DYN_FUNC) {
    /* The runtime throws the error for this. */
    __real_scr_process_on_warning(listener);
  } else if (adapter_tell_node) {
    listen_in_node(listener);
  } else {
    copy_listeners_without(SIZE_MAX);
    scr_dyn_arr_push(listeners, scr_dyn_retain(listener));
    adapter_share_warnings = share;
  }
}

void __wrap_scr_process_off_warning(ScrDyn *listener) {
  if (listener->kind != SCR_DYN_FUNC) return;
  if (adapter_tell_node) {
    tell_of_listener("offWarning", listener, NULL);
    return;
  }
  size_t end = listeners ? listeners->v.arr.len : 0;
  while (end > 0 && listeners->v.arr.items[end - 1]->v.fn.clo != listener->v.fn.clo) end--;
  if (end > 0) copy_listeners_without(end - 1);
}

static void emit_in_node(const ScrDyn *warning) {
  ScrJsonBuf json;
  scr_jb_init(&json);
  const char *before = "{\"";
  for (const char *const *key = (const char *[]){"name", "message", "code", "detail", NULL}; *key; key++) {
    const ScrDyn *field = scr_dyn_obj_get(warning, *key, strlen(*key));
    if (!field || field->kind != SCR_DYN_STR) continue;
    scr_jb_puts(&json, before);
    scr_jb_puts(&json, *key);
    scr_jb_puts(&json, "\":");
    scr_jb_put_json_str(&json, field->v.str);
    before = ",\"";
  }
  scr_jb_putc(&json, '}');
  ScrStr *text = scr_jb_finish(&json);
  adapter_tell_node("emitWarning", text->data, NULL);
  scr_str_release(text);
}

static void print_field(const char *format, const ScrDyn *warning, const char *key) {
  const ScrDyn *field = scr_dyn_obj_get(warning, key, strlen(key));
  if (field && field->kind == SCR_DYN_STR) fprintf(stderr, format, field->v.str->data);
}

/* What Node's own listener prints, less its hint at a flag that a binary does not take. */
static void print(const ScrDyn *warning) {
  const char *off = getenv("NODE_NO_WARNINGS"), *options = getenv("NODE_OPTIONS");
  if ((off && strcmp(off, "1") == 0) || (options && strstr(options, "--no-warnings"))) return;
  fprintf(stderr, "(node:%d) ", getpid());
  print_field("[%s] ", warning, "code");
  print_field("%s", warning, "name");
  print_field(": %s", warning, "message");
  print_field("\n%s", warning, "detail");
  fputc('\n', stderr);
}

static void emit(void *warning) {
  if (adapter_tell_node) {
    emit_in_node(warning);
  } else {
    print(warning);
    ScrDyn *heard_by = listeners ? scr_dyn_retain(listeners) : scr_dyn_new_arr();
    for (size_t i = 0; i < heard_by->v.arr.len && !scr_exc_pending(); i++) {
      call_listener(heard_by->v.arr.items[i], warning);
    }
    scr_dyn_release(heard_by);
  }
  scr_dyn_release(warning);
  adapter_leave();
}

/* The runtime checks the arguments and makes the warning. This is its only listener, and by giving no
 * result it keeps the runtime from printing. */
static ScrDyn *intercept(ScrClosure *self, ScrDyn *const *arguments, size_t count) {
  (void)self, (void)count;
  if (adapter_tell_node) emit_in_node(arguments[0]);
  else procstate_next_tick(emit, scr_dyn_retain(arguments[0]));
  return NULL;
}

void __wrap_scr_process_emit_warning(ScrDyn *arguments) {
  static ScrDyn *interceptor;
  if (!interceptor) {
    interceptor = scr_dyn_new_func(scr_closure_new((void *)intercept, 0), intercept, 1, "(warning)", "intercept");
    __real_scr_process_on_warning(interceptor);
  }
  __real_scr_process_emit_warning(arguments);
}
