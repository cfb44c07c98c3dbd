/* Lists, makes and removes folders with Node's effects and errors.
 *
 * Node's synchronous and asynchronous functions are written apart, and fail in different words. */
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "node_errors.h"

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

static ScrScandir *list_or_throw(const ScrStr *path) {
  if (!adapter_is_path(path, "path")) return NULL;
  ScrScandir *listing = list(path->data, true);
  if (!listing) adapter_throw_system_error(errno, "scandir", path->data, NULL);
  return listing;
}

ScrScandir * __wrap_scr_fs_scandir(ScrStr *path) {
  ScrScandir *listing = list_or_throw(path);
  for (int i = 0; listing && i < listing->count; i++) {
    struct dirent *entry = listing->entries[i];
    if (entry->d_type != DT_UNKNOWN) continue;
    char *child = adapter_format("%s/%s", path->data, entry->d_name);
    struct stat status;
    if (lstat(child, &status) == 0) entry->d_type = IFTODT(status.st_mode);
    free(child);
  }
  return listing;
}

size_t __wrap_scr_fs_scandir_count(const ScrScandir *listing) { return listing ? listing->count : 0; }
ScrStr * __wrap_scr_fs_scandir_name(const ScrScandir *listing, size_t index) { return adapter_decode_text(listing->entries[index]->d_name); }

double __wrap_scr_fs_scandir_type(const ScrScandir *listing, size_t index) {
  static const char in_libuv[16] = {[DT_REG] = 1, [DT_DIR] = 2, [DT_LNK] = 3, [DT_FIFO] = 4, [DT_SOCK] = 5, [DT_CHR] = 6, [DT_BLK] = 7};
  return in_libuv[listing->entries[index]->d_type % sizeof in_libuv];
}

ScrArr * __wrap_scr_fs_readdir(ScrStr *path) {
  ScrScandir *listing = list_or_throw(path);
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

void adapter_folder_make(const ScrStr *path, bool recursive, double mode, bool is_async) {
  if (!adapter_is_path(path, "path") || !adapter_is_mode(mode)) return;
  Making making = {.mode = (mode_t)mode, .is_async = is_async, .last = path->len};
  char *copy = adapter_format("%s", path->data);
  int error = recursive ? make_with_parents(copy, path->len, false, &making) : mkdir(copy, making.mode) == 0 ? 0 : errno;
  if (is_async) copy[making.last] = 0;
  if (error) adapter_throw_system_error(error, "mkdir", copy, NULL);
  free(copy);
}

void __wrap_scr_fs_mkdir(ScrStr *path) { adapter_folder_make(path, false, 0777, false); }
void __wrap_scr_fs_mkdir_mode(ScrStr *path, double mode) { adapter_folder_make(path, false, mode, false); }
void __wrap_scr_fs_mkdir_recursive(ScrStr *path) { adapter_folder_make(path, true, 0777, false); }
void __wrap_scr_fs_mkdir_recursive_mode(ScrStr *path, double mode) { adapter_folder_make(path, true, mode, false); }

ScrStr *adapter_folder_make_temporary(const ScrStr *prefix, bool is_async) {
  if (!adapter_is_path(prefix, "prefix")) return NULL;
  /* Node is one letter short for an empty prefix, and fails. */
  char *pattern = adapter_format("%sXXXXX%s", prefix->data, prefix->len > 0 ? "X" : ""), *name = adapter_format("%s", pattern);
  ScrStr *made = mkdtemp(name) ? adapter_decode_text(name) : NULL;
  if (!made) adapter_throw_system_error(errno, "mkdtemp", is_async ? name : pattern, NULL);
  free(name);
  free(pattern);
  return made;
}

ScrStr * __wrap_scr_fs_mkdtemp(ScrStr *prefix) { return adapter_folder_make_temporary(prefix, false); }

void __wrap_scr_fs_rmdir(ScrStr *path) {
  if (adapter_is_path(path, "path") && rmdir(path->data) != 0) adapter_throw_system_error(errno, "rmdir", path->data, NULL);
}

/* Removes what it can, and throws the first error. */
static void remove_tree_async(const char *path) {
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
      remove_tree_async(child);
      free(child);
    }
    error = listing && rmdir(path) == 0 ? 0 : errno;
    if (!listing) call = "scandir";
    __wrap_scr_fs_scandir_free(listing);
  }
  if (error && error != ENOENT && !scr_exc_pending()) adapter_throw_system_error(error, call, path, NULL);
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

static void throw_removal_error(int error, const char *path) {
  if (error == EPERM || error == ENOTEMPTY || error == ENOTDIR || error == EACCES) {
    const char *name = adapter_errno_name(error);
    adapter_throw(SCR_ERR_ERROR, name, "%s, %s: %s '%s'", name, strerror(error), path, path);
  } else {
    adapter_throw(SCR_ERR_ERROR, "", ", Unknown error: %s '%s'", strerror(error), path);
  }
}

void adapter_file_remove(const ScrStr *path, bool recursive, bool force, bool is_async) {
  if (!adapter_is_path(path, "path")) return;
  struct stat status;
  int error = lstat(path->data, &status) == 0 ? 0 : errno;
  bool is_checked = is_async || !force || !recursive;
  if (error == ENOENT ? force : error == ENOTDIR && !is_checked) return;
  if (error && is_checked) {
    adapter_throw_system_error(error, "lstat", path->data, NULL);
  } else if (!error && S_ISDIR(status.st_mode) && !recursive) {
    adapter_throw(SCR_ERR_ERROR, "ERR_FS_EISDIR", "Path is a directory: rm returned EISDIR (is a directory) %s", path->data);
  } else if (is_async) {
    remove_tree_async(path->data);
  } else if ((error = remove_tree(path->data)) && error != ENOENT) {
    throw_removal_error(error, path->data);
  }
}

void __wrap_scr_fs_rm(ScrStr *path) { adapter_file_remove(path, false, false, false); }
void __wrap_scr_fs_rm_opts(ScrStr *path, bool recursive, bool force) { adapter_file_remove(path, recursive, force, false); }
