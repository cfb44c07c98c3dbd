/* What a program can ask about its machine and its working folder. */
#include <errno.h>
#include <limits.h>
#include <scr_runtime.h>
#include <scr_url_internal.h>
#include <unistd.h>

#include "node_errors.h"

/* Node goes on giving the name that it knows after the folder is renamed or removed. */
static char working_folder[PATH_MAX];

ScrStr *adapter_working_folder(void) {
  char now[PATH_MAX];
  if (!working_folder[0] && getcwd(now, sizeof now)) strcpy(working_folder, now);
  if (working_folder[0]) return adapter_decode_text(working_folder);
  if (errno != ENOENT) return adapter_throw_system_error(errno, "uv_cwd", NULL, NULL), NULL;
  adapter_throw(SCR_ERR_ERROR, "ENOENT",
                "ENOENT: process.cwd failed with error no such file or directory, the current working directory was "
                "likely removed without changing the working directory, uv_cwd");
  return NULL;
}

void __wrap_scr_process_chdir(ScrStr *path) {
  if (chdir(path->data) == 0) {
    working_folder[0] = 0;
    return;
  }
  int error = errno;
  char now[PATH_MAX];
  adapter_throw_system_error(error, "chdir", getcwd(now, sizeof now) ? now : "", path->data);
}

static ScrStr *made_valid(ScrStr *raw) {
  ScrStr *text = raw ? adapter_decode(raw->data, raw->len) : NULL;
  scr_str_release(raw);
  return text;
}

ScrStr *__real_scr_env_get(const ScrStr *name), *__real_scr_os_tmpdir(void), *__real_scr_os_homedir(void);
ScrStr * __wrap_scr_env_get(const ScrStr *name) { return made_valid(__real_scr_env_get(name)); }
ScrStr * __wrap_scr_os_tmpdir(void) { return made_valid(__real_scr_os_tmpdir()); }

ScrStr * __wrap_scr_os_homedir(void) {
  const char *home = getenv("HOME");
  return home ? adapter_decode_text(home) : made_valid(__real_scr_os_homedir());
}

ScrStr *adapter_host_name(void) {
  char name[HOST_NAME_MAX + 1] = "";
  gethostname(name, sizeof name);
  return adapter_decode_text(name);
}

double adapter_parent_id(void) { return getppid(); }

/* Node escapes `~` too, and drops the control characters at the end that it does not escape. */
ScrUrl *__real_scr_url_from_path(ScrStr *path);
ScrUrl * __wrap_scr_url_from_path(ScrStr *path) {
  size_t length = path->len;
  while (length > 0 && (unsigned char)path->data[length - 1] < ' ' && !memchr("\t\n\r", path->data[length - 1], 3)) length--;
  ScrStr *trimmed = scr_str_new(path->data, length);
  ScrUrl *url = __real_scr_url_from_path(trimmed);
  scr_str_release(trimmed);
  ScrJsonBuf escaped;
  scr_jb_init(&escaped);
  for (const char *letter = url->path->data; *letter; letter++) {
    if (*letter == '~') scr_jb_puts(&escaped, "%7E");
    else scr_jb_putc(&escaped, *letter);
  }
  scr_str_release(url->path);
  url->path = scr_jb_finish(&escaped);
  return url;
}
