/* Looks up, renames and links files with Node's effects and errors. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "node_errors.h"

static void check(int result, const char *call, const ScrStr *path, const ScrStr *target) {
  if (result < 0) adapter_throw_system_error(errno, call, path->data, target ? target->data : NULL);
}

bool __wrap_scr_fs_exists(ScrStr *path) { return strlen(path->data) == path->len && access(path->data, F_OK) == 0; }

void __wrap_scr_fs_access(ScrStr *path, double mode) {
  if (adapter_is_path(path, "path")) check(access(path->data, (int)mode), "access", path, NULL);
}

void __wrap_scr_fs_chmod(ScrStr *path, double mode) {
  if (adapter_is_path(path, "path") && adapter_is_mode(mode)) check(chmod(path->data, (mode_t)mode), "chmod", path, NULL);
}

void __wrap_scr_fs_unlink(ScrStr *path) {
  if (adapter_is_path(path, "path")) check(unlink(path->data), "unlink", path, NULL);
}

void __wrap_scr_fs_rename(ScrStr *from, ScrStr *to) {
  if (adapter_is_path(from, "oldPath") && adapter_is_path(to, "newPath")) check(rename(from->data, to->data), "rename", from, to);
}

void __wrap_scr_fs_link(ScrStr *from, ScrStr *to) {
  if (adapter_is_path(from, "existingPath") && adapter_is_path(to, "newPath")) check(link(from->data, to->data), "link", from, to);
}

void adapter_file_symlink(const ScrStr *target, const ScrStr *path) {
  if (adapter_is_path(target, "target") && adapter_is_path(path, "path")) check(symlink(target->data, path->data), "symlink", target, path);
}

ScrStr *adapter_file_readlink(const ScrStr *path) {
  if (!adapter_is_path(path, "path")) return NULL;
  char target[PATH_MAX];
  ssize_t length = readlink(path->data, target, sizeof target);
  check(length, "readlink", path, NULL);
  return length < 0 ? NULL : adapter_decode(target, length);
}

/* Only the runtime can make the result, but it lacks the names of some errors. */
static ScrStats *status_by(ScrStats *look(ScrStr *), const char *call, ScrStr *path) {
  if (!adapter_is_path(path, "path")) return NULL;
  ScrStats *status = look(path);
  if (status) return status;
  int error = errno;
  scr_exc_clear();
  adapter_throw_system_error(error, call, path->data, NULL);
  return NULL;
}

ScrStats *__real_scr_fs_stat(ScrStr *path), *__real_scr_fs_lstat(ScrStr *path);
ScrStats * __wrap_scr_fs_stat(ScrStr *path) { return status_by(__real_scr_fs_stat, "stat", path); }
ScrStats * __wrap_scr_fs_lstat(ScrStr *path) { return status_by(__real_scr_fs_lstat, "lstat", path); }

ScrStr *adapter_file_real_path(const ScrStr *path) {
  char real[PATH_MAX];
  if (!adapter_is_path(path, "path")) return NULL;
  if (realpath(path->data, real)) return adapter_decode_text(real);
  check(-1, "realpath", path, NULL);
  return NULL;
}

/* `path.resolve`. Takes over the references. */
static ScrStr *resolve(size_t count, ScrStr *const *parts) {
  ScrArr *list = scr_arr_new(SCR_ELEM_STR, count);
  for (size_t i = 0; i < count; i++) scr_arr_push_ref(list, parts[i]);
  ScrStr *path = scr_path_resolve(list);
  scr_arr_release(list);
  return path;
}

/* An absolute path with its first link replaced by what that names. Null if it has none, or after an error. */
static ScrStr *follow_first_link(const ScrStr *path) {
  for (const char *slash = path->data, *end; *slash; slash = end) {
    end = strchrnul(slash + 1, '/');
    ScrStr *part = scr_str_new(path->data, end - path->data), *target = NULL;
    struct stat status;
    if (lstat(part->data, &status) != 0) check(-1, "lstat", part, NULL);
    else if (S_ISLNK(status.st_mode) && access(part->data, F_OK) != 0) check(-1, "stat", part, NULL);
    else if (S_ISLNK(status.st_mode)) target = adapter_file_readlink(part);
    scr_str_release(part);
    if (target) return resolve(3, (ScrStr *[]){scr_str_new(path->data, slash + 1 - path->data), target, adapter_decode_text(end + (*end != 0))});
    if (scr_exc_pending()) break;
  }
  return NULL;
}

/* What a process's link to a pipe or a socket holds is no file. */
static bool names_pipe(const ScrStr *path) {
  return strncmp(path->data, "/proc/", 6) == 0 && (strstr(path->data, "/fd/pipe:[") || strstr(path->data, "/fd/socket:["));
}

/* Unlike the system's, Node's `realpathSync` takes out `..` first, and names the part at which it failed. */
ScrStr * __wrap_scr_fs_realpath(ScrStr *given) {
  if (!adapter_is_path(given, "path")) return NULL;
  ScrStr *path = resolve(1, (ScrStr *[]){scr_str_retain(given)});
  for (ScrStr *next; path && (next = follow_first_link(path));) {
    scr_str_release(path);
    path = next;
    if (names_pipe(path)) break;
  }
  if (!scr_exc_pending()) return path;
  scr_str_release(path);
  return NULL;
}
