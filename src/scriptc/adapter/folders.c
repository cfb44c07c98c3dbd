/* Lists, makes and removes folders with Node's effects and errors.
 *
 * Node's synchronous and asynchronous functions are written apart, and fail in different words. */
#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#include "file_work.h"

struct ScrScandir {
  struct dirent **entries;
  int count;
};

static int is_child(const struct dirent *entry) { return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0; }
static int by_bytes(const struct dirent **one, const struct dirent **other) { return strcmp((*one)->d_name, (*other)->d_name); }

/* Null with `errno` set. */
static ScrScandir *list(const char *path, bool is_sorted) {
  ScrScandir found;
  found.count = scandir(path, &found.entries, is_child, is_sorted ? by_bytes : NULL);
  return found.count < 0 ? NULL : memcpy(adapter_allocate(sizeof found), &found, sizeof found);
}

void __wrap_scr_fs_scandir_free(ScrScandir *listing) {
  if (!listing) return;
  for (int i = 0; i < listing->count; i++) free(listing->entries[i]);
  free(listing->entries);
  free(listing);
}

static void list_names(FileWork *work) { adapter_check_call(work, (work->result = list(work->path->data, true)) ? 0 : -1, "scandir"); }

static void list_with_types(FileWork *work) {
  list_names(work);
  ScrScandir *listing = work->result;
  for (int i = 0; listing && i < listing->count; i++) {
    struct dirent *entry = listing->entries[i];
    if (entry->d_type != DT_UNKNOWN) continue;
    char *child = adapter_format("%s/%s", work->path->data, entry->d_name);
    if (lstat(child, &work->status) == 0) entry->d_type = IFTODT(work->status.st_mode);
    free(child);
  }
}

static ScrScandir *listed_by(FileStep *step, ScrStr *path) {
  FileWork work = {.step = step, .path = path};
  return adapter_is_path(path, "path") && adapter_perform(&work) ? work.result : NULL;
}

ScrScandir * __wrap_scr_fs_scandir(ScrStr *path) { return listed_by(list_with_types, path); }

size_t __wrap_scr_fs_scandir_count(const ScrScandir *listing) { return listing ? listing->count : 0; }
ScrStr * __wrap_scr_fs_scandir_name(const ScrScandir *listing, size_t index) { return adapter_decode_text(listing->entries[index]->d_name); }

double __wrap_scr_fs_scandir_type(const ScrScandir *listing, size_t index) {
  static const char in_libuv[16] = {[DT_REG] = 1, [DT_DIR] = 2, [DT_LNK] = 3, [DT_FIFO] = 4, [DT_SOCK] = 5, [DT_CHR] = 6, [DT_BLK] = 7};
  return in_libuv[listing->entries[index]->d_type % sizeof in_libuv];
}

ScrArr * __wrap_scr_fs_readdir(ScrStr *path) {
  ScrScandir *listing = listed_by(list_names, path);
  if (!listing) return NULL;
  ScrArr *names = scr_arr_new(SCR_ELEM_STR, listing->count);
  for (int i = 0; i < listing->count; i++) scr_arr_push_ref(names, adapter_decode_text(listing->entries[i]->d_name));
  __wrap_scr_fs_scandir_free(listing);
  return names;
}

typedef struct {
  mode_t mode;
  bool is_async;
  /* The length of the part of the path that was tried last. */
  size_t last;
} Making;

/* Makes the folder that the first `length` bytes of `path` name, and those above it. Returns 0 or an error. */
static int make_with_parents(char *path, size_t length, bool is_parent, Making *making) {
  char cut = path[length];
  path[length] = 0;
  int error = mkdir(path, making->mode) == 0 ? 0 : errno;
  const char *slash = strrchr(path, '/');
  making->last = length;
  if (error == ENOENT && slash && !(error = make_with_parents(path, slash - path, true, making))) {
    making->last = length;
    error = mkdir(path, making->mode) == 0 ? 0 : errno;
  }
  struct stat status;
  if (error && making->last == length && error != EACCES && error != ENOSPC && error != ENOTDIR && error != EPERM) {
    bool is_in_the_way = is_parent && error == EEXIST;
    if (stat(path, &status) != 0) error = is_in_the_way && making->is_async ? ENOTDIR : errno;
    else error = S_ISDIR(status.st_mode) ? 0 : is_in_the_way ? ENOTDIR : EEXIST;
  }
  path[length] = cut;
  return error;
}

static void make_folder(FileWork *work) {
  Making making = {.mode = work->mode, .is_async = work->is_async, .last = work->path->len};
  char *copy = adapter_format("%s", work->path->data);
  int error = work->is_recursive ? make_with_parents(copy, making.last, false, &making) : mkdir(copy, making.mode) == 0 ? 0 : errno;
  if (work->is_async) copy[making.last] = 0;
  if (error) adapter_fail_in_system(&work->failure, error, "mkdir", copy, NULL);
  free(copy);
}

void adapter_folder_make(ScrStr *path, bool recursive, double mode) {
  if (!adapter_is_path(path, "path") || !adapter_is_mode(mode)) return;
  adapter_perform(&(FileWork){.step = make_folder, .path = path, .is_recursive = recursive, .mode = (mode_t)mode});
}

void __wrap_scr_fs_mkdir(ScrStr *path) { adapter_folder_make(path, false, 0777); }
void __wrap_scr_fs_mkdir_mode(ScrStr *path, double mode) { adapter_folder_make(path, false, mode); }
void __wrap_scr_fs_mkdir_recursive(ScrStr *path) { adapter_folder_make(path, true, 0777); }
void __wrap_scr_fs_mkdir_recursive_mode(ScrStr *path, double mode) { adapter_folder_make(path, true, mode); }

static void make_temporary_folder(FileWork *work) {
  /* Node is one letter short for an empty prefix, and fails. */
  char *pattern = adapter_format("%sXXXXX%s", work->path->data, work->path->len > 0 ? "X" : "");
  work->result = adapter_format("%s", pattern);
  if (!mkdtemp(work->result)) adapter_fail_in_system(&work->failure, errno, "mkdtemp", work->is_async ? work->result : pattern, NULL);
  free(pattern);
}

ScrStr * __wrap_scr_fs_mkdtemp(ScrStr *prefix) {
  return adapter_is_path(prefix, "prefix") ? adapter_name_found_by(make_temporary_folder, prefix) : NULL;
}

static void remove_empty_folder(FileWork *work) { adapter_check_call(work, rmdir(work->path->data), "rmdir"); }

void __wrap_scr_fs_rmdir(ScrStr *path) {
  if (adapter_is_path(path, "path")) adapter_perform(&(FileWork){.step = remove_empty_folder, .path = path});
}

/* Removes what it can, and keeps the first error. */
static void remove_tree_async(const char *path, AdapterFailure *failure) {
  struct stat status;
  bool is_folder = lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
  int file_error = is_folder || unlink(path) == 0 ? 0 : errno, error = file_error;
  const char *call = "unlink";
  /* Node takes a file that it may not remove for a folder. */
  if (is_folder || file_error == EPERM) {
    error = rmdir(path) == 0 ? 0 : errno;
    if (error == ENOTDIR) error = file_error;
    else call = "rmdir";
  }
  if (strcmp(call, "rmdir") == 0 && (error == ENOTEMPTY || error == EEXIST || error == EPERM)) {
    ScrScandir *listing = list(path, true);
    for (int i = 0; listing && i < listing->count; i++) {
      char *child = adapter_format("%s/%s", path, listing->entries[i]->d_name);
      remove_tree_async(child, failure);
      free(child);
    }
    error = listing && rmdir(path) == 0 ? 0 : errno;
    if (!listing) call = "scandir";
    __wrap_scr_fs_scandir_free(listing);
  }
  if (error && error != ENOENT) adapter_fail_in_system(failure, error, call, path, NULL);
}

/* Stops at the first error, and returns it. */
static int remove_tree(const char *path) {
  struct stat status;
  if (lstat(path, &status) != 0) return errno;
  if (!S_ISDIR(status.st_mode)) return unlink(path) == 0 ? 0 : errno;
  ScrScandir *listing = list(path, false);
  int error = listing ? 0 : errno;
  for (int i = 0; !error && i < listing->count; i++) {
    char *child = adapter_format("%s/%s", path, listing->entries[i]->d_name);
    error = remove_tree(child);
    free(child);
  }
  __wrap_scr_fs_scandir_free(listing);
  return error ? error : rmdir(path) == 0 ? 0 : errno;
}

static void remove_async(FileWork *work) {
  remove_tree_async(work->path->data, &work->failure);
  work->idle_trips = 1;
}

static void remove_sync(FileWork *work) {
  const char *path = work->path->data;
  int error = remove_tree(path);
  if (error == EPERM || error == ENOTEMPTY || error == ENOTDIR || error == EACCES) {
    const char *name = adapter_errno_name(error);
    adapter_fail(&work->failure, SCR_ERR_ERROR, name, "%s, %s: %s '%s'", name, strerror(error), path, path);
  } else if (error && error != ENOENT) {
    adapter_fail(&work->failure, SCR_ERR_ERROR, "", ", Unknown error: %s '%s'", strerror(error), path);
  }
}

static void look_before_removing(FileWork *work) {
  const char *path = work->path->data;
  int error = lstat(path, &work->status) == 0 ? 0 : errno;
  bool is_checked = work->is_async || !work->is_forced || !work->is_recursive;
  if (error == ENOENT ? work->is_forced : error == ENOTDIR && !is_checked) return;
  if (error && is_checked) {
    adapter_fail_in_system(&work->failure, error, "lstat", path, NULL);
  } else if (!error && S_ISDIR(work->status.st_mode) && !work->is_recursive) {
    adapter_fail(&work->failure, SCR_ERR_ERROR, "ERR_FS_EISDIR", "Path is a directory: rm returned EISDIR (is a directory) %s", path);
  } else {
    work->step = work->is_async ? remove_async : remove_sync;
  }
}

void __wrap_scr_fs_rm_opts(ScrStr *path, bool recursive, bool force) {
  if (!adapter_is_path(path, "path")) return;
  adapter_perform(&(FileWork){.step = look_before_removing, .path = path, .is_recursive = recursive, .is_forced = force});
}

void __wrap_scr_fs_rm(ScrStr *path) { __wrap_scr_fs_rm_opts(path, false, false); }
void adapter_file_remove(ScrStr *path, bool recursive, bool force) { __wrap_scr_fs_rm_opts(path, recursive, force); }
