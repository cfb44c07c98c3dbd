/* The system calls of one file operation. They are made in place for a synchronous function, and on a thread for any other. */
#ifndef PROCSTATE_FILE_WORK_H
#define PROCSTATE_FILE_WORK_H

#include <sys/stat.h>

#include "node_errors.h"

typedef struct FileWork FileWork;

/* It may run on any thread, so it calls nothing of scriptc's runtime. */
typedef void FileStep(FileWork *work);

struct FileWork {
  /* A step that is not the last sets the next one here. */
  FileStep *step;
  /* Node goes to its threads once for each system call. This many more trips make the result come as late as Node's. */
  int idle_trips;
  bool is_async;

  ScrStr *path, *target;
  /* What is to be written: one or the other. */
  ScrStr *text;
  ScrBytes *bytes;
  int flags, descriptor;
  mode_t mode;
  bool is_text, is_recursive, is_forced;

  /* The caller frees `result`. */
  void *result;
  size_t length;
  struct stat status;
  AdapterFailure failure;
};

/* Does the work, and fills in its results. False once it has thrown. */
bool adapter_perform(FileWork *work);

/* Fails the work with `errno` and its own paths, if `result` is negative. Says whether all is well. */
bool adapter_check_call(FileWork *work, long result, const char *call);

/* Performs a step whose result is a name. Null once it has thrown. */
ScrStr *adapter_name_found_by(FileStep *find, ScrStr *path);

/* The threads, in file_threads.c. `ended` runs on the loop after each trip, in the order in which they end. */
typedef struct Trip {
  /* Null for a trip that only takes its turn. */
  void (*run)(struct Trip *trip);
  void (*ended)(struct Trip *trip);
  struct Trip *next;
} Trip;
void adapter_start_trip(Trip *trip);

#endif
