/* Reads, writes and copies files with Node's effects and errors. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file_contents.h"

enum { USUAL_MODE = 0666, BLOCK = 64 << 10 };
/* The longest string that V8 makes, and the largest file that Node reads whole. */
enum { LONGEST_TEXT = 0x1fffffe8, LARGEST_FILE = INT32_MAX };

/* These return -1 once they have thrown. */
static int open_file(const ScrStr *path, int flags, double mode) {
  if (!adapter_is_path(path, "path") || !adapter_is_mode(mode)) return -1;
  int descriptor = TEMP_FAILURE_RETRY(open(path->data, flags | O_CLOEXEC, (mode_t)mode));
  if (descriptor < 0) adapter_throw_system_error(errno, "open", path->data, NULL);
  return descriptor;
}

/* The list of what is exact allows only flags that Node knows. */
int adapter_open_flags(const char *letters) {
  int flags = strchr(letters, 'w') ? O_CREAT | O_TRUNC : strchr(letters, 'a') ? O_CREAT | O_APPEND : 0;
  flags |= strchr(letters, '+') ? O_RDWR : flags ? O_WRONLY : O_RDONLY;
  return flags | (strchr(letters, 'x') ? O_EXCL : 0) | (strchr(letters, 's') ? O_SYNC : 0);
}

double adapter_file_open(const ScrStr *path, const ScrStr *flags, double mode) {
  return open_file(path, adapter_open_flags(flags->data), mode);
}

void __wrap_scr_fs_close(double descriptor) {
  if (adapter_is_descriptor(descriptor) && close((int)descriptor) != 0 && errno != EINTR) {
    adapter_throw_system_error(errno, "close", NULL, NULL);
  }
}

uint8_t *adapter_read_all(int descriptor, size_t size, size_t *length) {
  size_t room = size ? size + 1 : BLOCK;
  uint8_t *data = adapter_allocate(room);
  *length = 0;
  for (ssize_t count; (count = TEMP_FAILURE_RETRY(read(descriptor, data + *length, room - *length))) != 0;) {
    if (count < 0) return free(data), NULL;
    *length += count;
    if (*length == room) data = adapter_reallocate(data, room *= 2);
  }
  return data;
}

ScrBytes *adapter_into_bytes(uint8_t *data, size_t length) {
  ScrBytes *bytes = scr_bytes_new(SCR_BYTES_U8, 0);
  free(bytes->data);
  bytes->data = adapter_reallocate(data, length + 1);
  bytes->len = length;
  return bytes;
}

/* All that is left to read, or null once it has thrown. */
static ScrBytes *read_rest(int descriptor, bool is_text) {
  struct stat status;
  if (fstat(descriptor, &status) != 0) return adapter_throw_system_error(errno, is_text ? "read" : "fstat", NULL, NULL), NULL;
  size_t size = S_ISREG(status.st_mode) ? status.st_size : 0, length;
  if (size > LARGEST_FILE && !is_text) {
    return adapter_throw(SCR_ERR_RANGE, "ERR_FS_FILE_TOO_LARGE", "File size (%zu) is greater than 2 GiB", size), NULL;
  }
  uint8_t *data = adapter_read_all(descriptor, size, &length);
  if (!data) return adapter_throw_system_error(errno, "read", NULL, NULL), NULL;
  return adapter_into_bytes(data, length);
}

static ScrBytes *read_file(const ScrStr *path, bool is_text) {
  int descriptor = open_file(path, O_RDONLY, 0);
  if (descriptor < 0) return NULL;
  ScrBytes *bytes = read_rest(descriptor, is_text);
  close(descriptor);
  return bytes;
}

ScrStr *adapter_into_text(ScrBytes *bytes) {
  ScrStr *text = NULL;
  if (bytes && bytes->len <= LONGEST_TEXT) text = adapter_decode((const char *)bytes->data, bytes->len);
  else if (bytes) adapter_throw(SCR_ERR_ERROR, "ERR_STRING_TOO_LONG", "Cannot create a string longer than %#x characters", LONGEST_TEXT);
  scr_bytes_release(bytes);
  return text;
}

ScrStr * __wrap_scr_fs_read_file(ScrStr *path) { return adapter_into_text(read_file(path, true)); }
ScrBytes * __wrap_scr_fs_read_file_bytes(ScrStr *path) { return read_file(path, false); }
ScrStr * __wrap_scr_fs_read_fd(double descriptor) { return adapter_into_text(read_rest((int)descriptor, true)); }
ScrBytes * __wrap_scr_fs_read_fd_bytes(double descriptor) { return read_rest((int)descriptor, false); }

size_t adapter_write_all(int descriptor, const void *bytes, size_t length) {
  size_t done = 0;
  while (done < length) {
    ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, (const char *)bytes + done, length - done));
    if (count < 0) break;
    done += count;
  }
  return done;
}

static void write_file(const ScrStr *path, const void *bytes, size_t length, const char *flags, double mode) {
  int descriptor = open_file(path, adapter_open_flags(flags), mode);
  if (descriptor < 0) return;
  if (adapter_write_all(descriptor, bytes, length) < length) adapter_throw_system_error(errno, "write", NULL, NULL);
  close(descriptor);
}

void adapter_file_write_text(const ScrStr *path, const ScrStr *text, const ScrStr *flags, double mode) {
  write_file(path, text->data, text->len, flags->data, mode);
}

void adapter_file_write_bytes(const ScrStr *path, const ScrBytes *bytes, const ScrStr *flags, double mode) {
  write_file(path, bytes->data, scr_bytes_byte_len(bytes), flags->data, mode);
}

void __wrap_scr_fs_write_file(ScrStr *path, ScrStr *text) { write_file(path, text->data, text->len, "w", USUAL_MODE); }
void __wrap_scr_fs_append_file(ScrStr *path, ScrStr *text) { write_file(path, text->data, text->len, "a", USUAL_MODE); }

void __wrap_scr_fs_write_file_bytes(ScrStr *path, const ScrBytes *bytes) {
  write_file(path, bytes->data, scr_bytes_byte_len(bytes), "w", USUAL_MODE);
}

double adapter_descriptor_write(double descriptor, const ScrStr *text) {
  if (!adapter_is_descriptor(descriptor)) return 0;
  size_t done = adapter_write_all((int)descriptor, text->data, text->len);
  if (done == 0 && text->len > 0) adapter_throw_system_error(errno, "write", NULL, NULL);
  return done;
}

/* Returns false with `errno` set. */
static bool copy_contents(int source, const struct stat *from, int target) {
  struct stat to;
  if (fstat(target, &to) != 0) return false;
  if (to.st_dev == from->st_dev && to.st_ino == from->st_ino) return true;
  if (ftruncate(target, 0) != 0 && (errno != EACCES || to.st_size > 0)) return false;
  /* Only a privileged process may give a file away. */
  if (fchown(target, from->st_uid, from->st_gid) != 0) errno = 0;
  if (fchmod(target, from->st_mode) != 0) return false;
  static char block[BLOCK];
  for (off_t left = from->st_size; left > 0;) {
    ssize_t count = TEMP_FAILURE_RETRY(read(source, block, left < BLOCK ? left : BLOCK));
    if (count <= 0) return count == 0;
    if (adapter_write_all(target, block, count) < (size_t)count) return false;
    left -= count;
  }
  return true;
}

void __wrap_scr_fs_copyfile(ScrStr *from, ScrStr *to) {
  if (!adapter_is_path(from, "src") || !adapter_is_path(to, "dest")) return;
  struct stat status;
  int source = TEMP_FAILURE_RETRY(open(from->data, O_RDONLY | O_CLOEXEC)), target = -1;
  if (source >= 0 && fstat(source, &status) == 0) target = TEMP_FAILURE_RETRY(open(to->data, O_WRONLY | O_CREAT | O_CLOEXEC, status.st_mode));
  if (target < 0 || !copy_contents(source, &status, target)) {
    adapter_throw_system_error(errno, "copyfile", from->data, to->data);
    if (target >= 0) unlink(to->data);
  }
  if (source >= 0) close(source);
  if (target >= 0) close(target);
}
