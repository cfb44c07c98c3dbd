/* The moment when Node loads, and the program's command line. */
#include "shared_process.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

void __real_scr_lib_init(int argc, char **argv);
ScrArr *__real_scr_process_argv(void);
void __real_scr_process_stdin_destroy(void);

void (*adapter_tell_node)(const char *name, const char *json, const scriptc_core_receiver *function);
void (*adapter_share_stdin)(void), (*adapter_share_warnings)(void);
bool adapter_stdin_is_shared;

/* As in Node, it is absolute, and keeps the name of a link that the program was started by. */
static ScrStr *script_path(void) {
  static ScrStr *path;
  if (path) return path;
  const char *started_as = (const char *)getauxval(AT_EXECFN);
  ScrArr *parts = scr_arr_new(SCR_ELEM_STR, 1);
  scr_arr_push_ref(parts, scr_str_new(started_as, strlen(started_as)));
  ScrStr *absolute = scr_path_resolve(parts), *binary = scr_process_exec_path();
  char target[PATH_MAX];
  /* The working directory may have changed since. */
  path = scr_str_retain(realpath(absolute->data, target) && strcmp(target, binary->data) == 0 ? absolute : binary);
  scr_arr_release(parts);
  scr_str_release(absolute);
  scr_str_release(binary);
  return path;
}

const char *adapter_script_path(void) { return script_path()->data; }

/* The runtime's begins with "scriptc" and the name as it was typed. */
ScrArr * __wrap_scr_process_argv(void) {
  static bool corrected;
  ScrArr *argv = __real_scr_process_argv();
  if (!corrected) {
    scr_arr_set_ref(argv, 0, scr_process_exec_path());
    scr_arr_set_ref(argv, 1, scr_str_retain(script_path()));
  }
  corrected = true;
  return argv;
}

void __wrap_scr_process_stdin_destroy(void) {
  if (adapter_tell_node) adapter_tell_node("controlStdin", "\"destroy\"", NULL);
  __real_scr_process_stdin_destroy();
}

static void tell_node(const char *name, const char *json, const scriptc_core_receiver *function) {
  adapter_flush();
  if (scriptc_core_tell_node(name, json, function) != PROCSTATE_OK) adapter_raise(procstate_last_error());
}

static void share(void) {
  adapter_tell_node = tell_node;
  /* Read now, as `process.title` is written over the arguments. */
  scr_arr_release(__wrap_scr_process_argv());
  if (adapter_share_stdin) adapter_share_stdin();
  if (adapter_share_warnings) adapter_share_warnings();
  adapter_leave();
}

static procstate_status (*load_node_at_start)(void);

void adapter_start_island(void) {
  scriptc_core_locate_island(&adapter_program.island);
  scriptc_core_when_node_loads(share);
  /* A parent that has forked the program expects its channel to be served, and a worker to come online. */
  if (getenv("NODE_CHANNEL_FD")) load_node_at_start = scriptc_core_load_node;
}

void __wrap_scr_lib_init(int argc, char **argv) {
  __real_scr_lib_init(argc, argv);
  /* If it fails, the first call does too, and says why. */
  if (load_node_at_start) load_node_at_start();
}
