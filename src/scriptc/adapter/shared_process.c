/* The moment when Node loads, and the program's command line. */
#include "shared_process.h"

#include <stdlib.h>
#include <string.h>

void __real_scr_lib_init(int argc, char **argv);
ScrArr *__real_scr_process_argv(void);
void __real_scr_process_stdin_destroy(void);

void (*adapter_tell_node)(const char *name, const char *json, const scriptc_core_receiver *function);
void (*adapter_share_stdin)(void), (*adapter_share_warnings)(void);
bool adapter_stdin_is_shared;

/* The build defines it. In a bundle it starts at the binary's folder. */
extern const char procstate_main_file[];

ScrStr *adapter_main_file(void) {
  static ScrStr *path;
  if (!path) {
    ScrArr *parts = scr_arr_new(SCR_ELEM_STR, 3);
    scr_arr_push_ref(parts, scr_process_exec_path());
    scr_arr_push_ref(parts, scr_str_new("..", 2));
    scr_arr_push_ref(parts, scr_str_new(procstate_main_file, strlen(procstate_main_file)));
    path = scr_path_resolve(parts);
    scr_arr_release(parts);
  }
  return scr_str_retain(path);
}

/* The runtime's begins with "scriptc" and the name as it was typed. */
ScrArr * __wrap_scr_process_argv(void) {
  static bool corrected;
  ScrArr *argv = __real_scr_process_argv();
  if (!corrected) {
    scr_arr_set_ref(argv, 0, scr_process_exec_path());
    scr_arr_set_ref(argv, 1, adapter_main_file());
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
  scriptc_core_when_node_loads(share);
  /* A parent that has forked the program expects its channel to be served, and a worker to come online. */
  if (getenv("NODE_CHANNEL_FD")) load_node_at_start = scriptc_core_load_node;
}

void __wrap_scr_lib_init(int argc, char **argv) {
  __real_scr_lib_init(argc, argv);
  /* If it fails, the first call does too, and says why. */
  if (load_node_at_start) load_node_at_start();
}
