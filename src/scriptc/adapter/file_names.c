/* Looks up, renames and links files with Node's effects and errors. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "file_work.h"

static void check_access(FileWork *work) { adapter_check_call(work, access(work->path->data, work->flags), "access"); }
static void change_mode(FileWork *work) { adapter_check_call(work, chmod(work->path->data, work->mode), "chmod"); }
static void remove_name(FileWork *work) { adapter_check_call(work, unlink(work->path->data), "unlink"); }
static void move_name(FileWork *work) { adapter_check_call(work, rename(work->path->data, work->target->data), "rename"); }
static void add_name(FileWork *work) { adapter_check_call(work, link(work->path->data, work->target->data), "link"); }
static void add_link(FileWork *work) { adapter_check_call(work, symlink(work->path->data, work->target->data), "symlink"); }
static void look_at_file(FileWork *work) { adapter_check_call(work, stat(work->path->data, &work->status), "stat"); }
static void look_at_name(FileWork *work) { adapter_check_call(work, lstat(work->path->data, &work->status), "lstat"); }

bool __wrap_scr_fs_exists(ScrStr *path) { return strlen(path->data) == path->len && access(path->data, F_OK) == 0; }

void __wrap_scr_fs_access(ScrStr *path, double mode) {
  if (adapter_is_path(path, "path")) adapter_perform(&(FileWork){.step = check_access, .path = path, .flags = (int)mode});
}

void __wrap_scr_fs_chmod(ScrStr *path, double mode) {
  if (adapter_is_path(path, "path") && adapter_is_mode(mode)) adapter_perform(&(FileWork){.step = change_mode, .path = path, .mode = (mode_t)mode});
}

void __wrap_scr_fs_unlink(ScrStr *path) {
  if (adapter_is_path(path, "path")) adapter_perform(&(FileWork){.step = remove_name, .path = path});
}

static void with_two_paths(FileStep *step, ScrStr *from, const char *from_name, ScrStr *to, const char *to_name) {
  if (adapter_is_path(from, from_name) && adapter_is_path(to, to_name)) adapter_perform(&(FileWork){.step = step, .path = from, .target = to});
}

void __wrap_scr_fs_rename(ScrStr *from, ScrStr *to) { with_two_paths(move_name, from, "oldPath", to, "newPath"); }
void __wrap_scr_fs_link(ScrStr *from, ScrStr *to) { with_two_paths(add_name, from, "existingPath", to, "newPath"); }
void adapter_file_symlink(ScrStr *target, ScrStr *path) { with_two_paths(add_link, target, "target", path, "path"); }

/* As scr_lib.c has it, which keeps it private. */
struct ScrStats {
  size_t rc;
  bool is_file, is_dir, is_symlink;
  double dev, ino, size, blocks, nlink, atime_ms, mtime_ms, ctime_ms;
};

static double milliseconds(struct timespec time) { return time.tv_sec * 1000.0 + time.tv_nsec / 1e6; }

static ScrStats *stats_of(const struct stat *status) {
  ScrStats *stats = adapter_allocate(sizeof *stats);
  *stats = (ScrStats){1, S_ISREG(status->st_mode), S_ISDIR(status->st_mode), S_ISLNK(status->st_mode),
                      status->st_dev, status->st_ino, status->st_size, status->st_blocks, status->st_nlink,
                      milliseconds(status->st_atim), milliseconds(status->st_mtim), milliseconds(status->st_ctim)};
  return stats;
}

static ScrStats *stats_by(FileStep *look, ScrStr *path) {
  FileWork work = {.step = look, .path = path};
  return adapter_is_path(path, "path") && adapter_perform(&work) ? stats_of(&work.status) : NULL;
}

ScrStats * __wrap_scr_fs_stat(ScrStr *path) { return stats_by(look_at_file, path); }
ScrStats * __wrap_scr_fs_lstat(ScrStr *path) { return stats_by(look_at_name, path); }
ScrStats *adapter_empty_stats(void) { return stats_of(&(struct stat){0}); }

ScrStr *adapter_name_found_by(FileStep *find, ScrStr *path) {
  FileWork work = {.step = find, .path = path};
  ScrStr *name = adapter_perform(&work) ? adapter_decode_text(work.result) : NULL;
  free(work.result);
  return name;
}

/* What a link holds, or null with `errno` set. */
static char *target_of(const char *path) {
  char target[PATH_MAX];
  ssize_t length = readlink(path, target, sizeof target);
  return length < 0 ? NULL : adapter_format("%.*s", (int)length, target);
}

static void read_link(FileWork *work) { adapter_check_call(work, (work->result = target_of(work->path->data)) ? 0 : -1, "readlink"); }
static void ask_real_path(FileWork *work) { adapter_check_call(work, (work->result = realpath(work->path->data, NULL)) ? 0 : -1, "realpath"); }

ScrStr *adapter_file_readlink(ScrStr *path) { return adapter_is_path(path, "path") ? adapter_name_found_by(read_link, path) : NULL; }
ScrStr *adapter_file_real_path(ScrStr *path) { return adapter_is_path(path, "path") ? adapter_name_found_by(ask_real_path, path) : NULL; }

/* Takes `.`, `..` and spare slashes out of an absolute path, in place. */
static char *normalized(char *path) {
  size_t length = 0;
  for (const char *part = path + 1, *end; *part; part = end + (*end != 0)) {
    end = strchrnul(part, '/');
    size_t size = end - part;
    if (size == 2 && part[0] == '.' && part[1] == '.') {
      while (length > 0 && path[--length] != '/') continue;
    } else if (size > 1 || (size == 1 && *part != '.')) {
      path[length++] = '/';
      memmove(path + length, part, size);
      length += size;
    }
  }
  path[length ? length : 1] = 0;
  return path;
}

/* An absolute path with its first link replaced by what that names. Null if it has none, or after a failure. */
static char *follow_first_link(const char *path, AdapterFailure *failure) {
  char *followed = NULL;
  for (const char *slash = path, *end; *slash && !followed && !failure->message; slash = end) {
    end = strchrnul(slash + 1, '/');
    char *part = adapter_format("%.*s", (int)(end - path), path), *target = NULL;
    struct stat status;
    if (lstat(part, &status) != 0) adapter_fail_in_system(failure, errno, "lstat", part, NULL);
    else if (S_ISLNK(status.st_mode) && access(part, F_OK) != 0) adapter_fail_in_system(failure, errno, "stat", part, NULL);
    else if (S_ISLNK(status.st_mode) && !(target = target_of(part))) adapter_fail_in_system(failure, errno, "readlink", part, NULL);
    if (target) followed = normalized(adapter_format("%.*s%s%s", *target == '/' ? 0 : (int)(slash + 1 - path), path, target, end));
    free(target);
    free(part);
  }
  return followed;
}

/* What a process's link to a pipe or a socket holds is no file. */
static bool names_pipe(const char *path) {
  return strncmp(path, "/proc/", 6) == 0 && (strstr(path, "/fd/pipe:[") || strstr(path, "/fd/socket:["));
}

static void follow_links(FileWork *work) {
  char *path = adapter_format("%s", work->path->data);
  for (char *next; (next = follow_first_link(path, &work->failure));) {
    free(path);
    if (names_pipe(path = next)) break;
  }
  work->result = path;
}

/* Unlike the system's, Node's `realpathSync` takes out `..` first, and names the part at which it failed. */
ScrStr * __wrap_scr_fs_realpath(ScrStr *given) {
  if (!adapter_is_path(given, "path")) return NULL;
  ScrArr *parts = scr_arr_new(SCR_ELEM_STR, 1);
  scr_arr_push_ref(parts, scr_str_retain(given));
  ScrStr *path = scr_path_resolve(parts), *real = path ? adapter_name_found_by(follow_links, path) : NULL;
  scr_arr_release(parts);
  scr_str_release(path);
  return real;
}
