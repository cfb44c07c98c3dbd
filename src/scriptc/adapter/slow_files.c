/* Reads and writes a FIFO or a device on a thread, as Node does, since it may keep the caller waiting for ever. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file_contents.h"

typedef struct Transfer {
  char *path;
  int flags;
  mode_t mode;
  /* What is to be written, or has been read. */
  uint8_t *data;
  size_t length;
  bool writes;
  const char *failed_call;
  int error;
  ScrClosure *callback;
  struct Transfer *next;
} Transfer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Transfer *finished;
/* It counts `finished`. */
static int announcer = -1;
static size_t unreported;
/* The one whose callback is running. */
static Transfer *current;

static void fail(Transfer *transfer, const char *call) {
  transfer->failed_call = call;
  transfer->error = errno;
}

static void *carry_out(void *argument) {
  Transfer *transfer = argument;
  int descriptor = TEMP_FAILURE_RETRY(open(transfer->path, transfer->flags | O_CLOEXEC, transfer->mode));
  if (descriptor < 0) {
    fail(transfer, "open");
  } else if (transfer->writes) {
    if (adapter_write_all(descriptor, transfer->data, transfer->length) < transfer->length) fail(transfer, "write");
  } else if (!(transfer->data = adapter_read_all(descriptor, 0, &transfer->length))) {
    fail(transfer, "read");
  }
  if (descriptor >= 0) close(descriptor);

  pthread_mutex_lock(&lock);
  Transfer **end = &finished;
  while (*end) end = &(*end)->next;
  *end = transfer;
  pthread_mutex_unlock(&lock);
  eventfd_write(announcer, 1);
  return NULL;
}

static void discard(Transfer *transfer) {
  scr_closure_release(transfer->callback);
  free(transfer->path);
  free(transfer->data);
  free(transfer);
}

static void report(void) {
  eventfd_t one;
  if (eventfd_read(announcer, &one) != 0) return;
  pthread_mutex_lock(&lock);
  Transfer *transfer = finished;
  finished = transfer->next;
  pthread_mutex_unlock(&lock);
  unreported--;
  current = transfer;
  adapter_call(transfer->callback);
  discard(transfer);
  adapter_checkpoint();
}

static bool is_pending(void) { return unreported > 0; }
static int descriptor(void) { return announcer; }

/* Returns 0 or an `errno`. */
static int start_thread(Transfer *transfer) {
  if (announcer < 0) {
    if ((announcer = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE)) < 0) return errno;
    adapter_add_slot((AdapterSlot){.pending = is_pending, .dispatch = report, .descriptor = descriptor});
  }
  sigset_t all;
  sigfillset(&all);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setsigmask_np(&attributes, &all);
  pthread_t thread;
  int error = pthread_create(&thread, &attributes, carry_out, transfer);
  pthread_attr_destroy(&attributes);
  return error;
}

static void start(const ScrStr *path, Transfer wanted, ScrClosure *callback) {
  Transfer *transfer = adapter_allocate(sizeof *transfer);
  *transfer = wanted;
  transfer->path = adapter_format("%s", path->data);
  transfer->callback = scr_closure_retain(callback);
  int error = start_thread(transfer);
  if (error == 0) {
    unreported++;
  } else {
    discard(transfer);
    adapter_throw_system_error(error, "open", path->data, NULL);
  }
}

bool adapter_file_is_slow(const ScrStr *path) {
  struct stat status;
  return strlen(path->data) == path->len && stat(path->data, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode));
}

void adapter_slow_read(const ScrStr *path, ScrClosure *callback) { start(path, (Transfer){.flags = O_RDONLY}, callback); }

void adapter_slow_write(const ScrStr *path, const ScrBytes *bytes, const ScrStr *flags, double mode, ScrClosure *callback) {
  if (!adapter_is_mode(mode)) return;
  size_t length = scr_bytes_byte_len(bytes);
  uint8_t *data = adapter_allocate(length + 1);
  if (length > 0) memcpy(data, bytes->data, length);
  start(path, (Transfer){.flags = adapter_open_flags(flags->data), .mode = (mode_t)mode, .data = data, .length = length, .writes = true}, callback);
}

/* In the callback: what was read, or else the error. */
ScrBytes *adapter_slow_bytes(void) {
  if (current->failed_call) {
    adapter_throw_system_error(current->error, current->failed_call, strcmp(current->failed_call, "open") ? NULL : current->path, NULL);
    return NULL;
  }
  ScrBytes *bytes = adapter_into_bytes(current->data, current->length);
  current->data = NULL;
  return bytes;
}

ScrStr *adapter_slow_text(void) { return adapter_into_text(adapter_slow_bytes()); }
