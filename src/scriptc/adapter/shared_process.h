/* What compiled code keeps by itself until Node loads, and then shares with the island. The other half
 * is src/compile/in_binary/compiled_process.cjs. */
#ifndef PROCSTATE_SHARED_PROCESS_H
#define PROCSTATE_SHARED_PROCESS_H

#include "adapter.h"

/* Calls a function of that script, and makes its throw the pending exception. It is null until Node
 * has loaded, so that the linker drops Node from a program that cannot load it. */
extern void (*adapter_tell_node)(const char *name, const char *json, const scriptc_core_receiver *function);

/* What to do as Node loads. Each is null until the program uses the thing. */
extern void (*adapter_share_stdin)(void), (*adapter_share_warnings)(void);

/* Whether the island has used `process.stdin`, whose stream then serves both sides. */
extern bool adapter_stdin_is_shared;

/* `process.argv[1]` as the program began with it. */
ScrStr *adapter_main_file(void);

#endif
