/* Reads, writes and copies files with Node's effects and errors. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "file_work.h"

enum { USUAL_MODE = 0666, BLOCK = 64 << 10 };
/* The longest string that V8 makes, and the largest file that Node reads whole. */
enum { LONGEST_TEXT = 0x1fffffe8, LARGEST_FILE = INT32_MAX };

/* The list of what is exact allows only flags that Node knows. */
static int open_flags(const char *letters) {
  int flags = strchr(letters, 'w') ? O_CREAT | O_TRUNC : strchr(letters, 'a') ? O_CREAT | O_APPEND : 0;
  flags |= strchr(letters, '+') ? O_RDWR : flags ? O_WRONLY : O_RDONLY;
  return flags | (strchr(letters, 'x') ? O_EXCL : 0) | (strchr(letters, 's') ? O_SYNC : 0);
}

static void open_file(FileWork *work) {
  work->descriptor = TEMP_FAILURE_RETRY(open(work->path->data, work->flags | O_CLOEXEC, work->mode));
  adapter_check_call(work, work->descriptor, "open");
}

double adapter_file_open(ScrStr *path, const ScrStr *flags, double mode) {
  if (!adapter_is_path(path, "path") || !adapter_is_mode(mode)) return -1;
  FileWork work = {.step = open_file, .path = path, .flags = open_flags(flags->data), .mode = (mode_t)mode};
  return adapter_perform(&work) ? work.descriptor : -1;
}

void __wrap_scr_fs_close(double descriptor) {
  if (adapter_is_descriptor(descriptor) && close((int)descriptor) != 0 && errno != EINTR) {
    adapter_throw_system_error(errno, "close", NULL, NULL);
  }
}

/* All that is left to read, or null with `errno` set. `size` is what to expect, or 0. */
static uint8_t *read_all(int descriptor, size_t size, size_t *length) {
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

static void read_rest(FileWork *work) {
  /* Node reads text synchronously in another way, which asks for no size. */
  bool asks_size = work->is_async || !work->is_text;
  if (fstat(work->descriptor, &work->status) != 0) {
    adapter_fail_in_system(&work->failure, errno, asks_size ? "fstat" : "read", NULL, NULL);
    return;
  }
  size_t size = S_ISREG(work->status.st_mode) ? work->status.st_size : 0;
  if (size > LARGEST_FILE && asks_size) {
    adapter_fail(&work->failure, SCR_ERR_RANGE, "ERR_FS_FILE_TOO_LARGE", "File size (%zu) is greater than 2 GiB", size);
  } else if (!(work->result = read_all(work->descriptor, size, &work->length))) {
    adapter_fail_in_system(&work->failure, errno, "read", NULL, NULL);
  }
}

static void read_and_close(FileWork *work) {
  read_rest(work);
  close(work->descriptor);
  work->idle_trips = 2;
}

static void open_to_read(FileWork *work) {
  open_file(work);
  if (work->descriptor >= 0) work->step = read_and_close;
}

/* These give null once they have thrown. */
static ScrBytes *bytes_read_by(FileWork work) {
  if ((work.path && !adapter_is_path(work.path, "path")) || !adapter_perform(&work)) return NULL;
  ScrBytes *bytes = scr_bytes_new(SCR_BYTES_U8, 0);
  free(bytes->data);
  bytes->data = adapter_reallocate(work.result, work.length + 1);
  bytes->len = work.length;
  return bytes;
}

static ScrStr *text_read_by(FileWork work) {
  work.is_text = true;
  ScrBytes *bytes = bytes_read_by(work);
  ScrStr *text = NULL;
  if (bytes && bytes->len <= LONGEST_TEXT) text = adapter_decode((const char *)bytes->data, bytes->len);
  else if (bytes) adapter_throw(SCR_ERR_ERROR, "ERR_STRING_TOO_LONG", "Cannot create a string longer than %#x characters", LONGEST_TEXT);
  scr_bytes_release(bytes);
  return text;
}

ScrStr * __wrap_scr_fs_read_file(ScrStr *path) { return text_read_by((FileWork){.step = open_to_read, .path = path}); }
ScrBytes * __wrap_scr_fs_read_file_bytes(ScrStr *path) { return bytes_read_by((FileWork){.step = open_to_read, .path = path}); }
ScrStr * __wrap_scr_fs_read_fd(double descriptor) { return text_read_by((FileWork){.step = read_rest, .descriptor = (int)descriptor}); }
ScrBytes * __wrap_scr_fs_read_fd_bytes(double descriptor) { return bytes_read_by((FileWork){.step = read_rest, .descriptor = (int)descriptor}); }

/* Returns how much it wrote. If that is not all, `errno` says why. */
static size_t write_all(int descriptor, const void *bytes, size_t length) {
  size_t done = 0;
  while (done < length) {
    ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, (const char *)bytes + done, length - done));
    if (count < 0) break;
    done += count;
  }
  return done;
}

static void write_and_close(FileWork *work) {
  const void *data = work->text ? (const void *)work->text->data : work->bytes->data;
  if (write_all(work->descriptor, data, work->length) < work->length) adapter_fail_in_system(&work->failure, errno, "write", NULL, NULL);
  close(work->descriptor);
  work->idle_trips = work->length > 0;
}

static void open_to_write(FileWork *work) {
  open_file(work);
  if (work->descriptor >= 0) work->step = write_and_close;
}

static void write_file(ScrStr *path, ScrStr *text, const ScrBytes *bytes, const char *flags, double mode) {
  if (!adapter_is_path(path, "path") || !adapter_is_mode(mode)) return;
  adapter_perform(&(FileWork){.step = open_to_write, .path = path, .text = text, .bytes = (ScrBytes *)bytes,
                              .length = text ? text->len : scr_bytes_byte_len(bytes), .flags = open_flags(flags), .mode = (mode_t)mode});
}

void adapter_file_write_text(ScrStr *path, ScrStr *text, const ScrStr *flags, double mode) { write_file(path, text, NULL, flags->data, mode); }
void adapter_file_write_bytes(ScrStr *path, const ScrBytes *bytes, const ScrStr *flags, double mode) { write_file(path, NULL, bytes, flags->data, mode); }

void __wrap_scr_fs_write_file(ScrStr *path, ScrStr *text) { write_file(path, text, NULL, "w", USUAL_MODE); }
void __wrap_scr_fs_append_file(ScrStr *path, ScrStr *text) { write_file(path, text, NULL, "a", USUAL_MODE); }
void __wrap_scr_fs_write_file_bytes(ScrStr *path, const ScrBytes *bytes) { write_file(path, NULL, bytes, "w", USUAL_MODE); }

double adapter_descriptor_write(double descriptor, const ScrStr *text) {
  if (!adapter_is_descriptor(descriptor)) return 0;
  size_t done = write_all((int)descriptor, text->data, text->len);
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
  static _Thread_local char *block;
  if (!block) block = adapter_allocate(BLOCK);
  for (off_t left = from->st_size; left > 0;) {
    ssize_t count = TEMP_FAILURE_RETRY(read(source, block, left < BLOCK ? left : BLOCK));
    if (count <= 0) return count == 0;
    if (write_all(target, block, count) < (size_t)count) return false;
    left -= count;
  }
  return true;
}

static void copy_file(FileWork *work) {
  const char *to = work->target->data;
  int source = TEMP_FAILURE_RETRY(open(work->path->data, O_RDONLY | O_CLOEXEC)), target = -1;
  if (source >= 0 && fstat(source, &work->status) == 0) target = TEMP_FAILURE_RETRY(open(to, O_WRONLY | O_CREAT | O_CLOEXEC, work->status.st_mode));
  if (target < 0 || !copy_contents(source, &work->status, target)) {
    adapter_check_call(work, -1, "copyfile");
    if (target >= 0) unlink(to);
  }
  if (source >= 0) close(source);
  if (target >= 0) close(target);
}

void __wrap_scr_fs_copyfile(ScrStr *from, ScrStr *to) {
  if (adapter_is_path(from, "src") && adapter_is_path(to, "dest")) adapter_perform(&(FileWork){.step = copy_file, .path = from, .target = to});
}
