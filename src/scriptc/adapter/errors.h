/* What errors.c offers to the files that deal with errors from packages. */
#ifndef PROCSTATE_ERRORS_H
#define PROCSTATE_ERRORS_H

#include "adapter.h"

/* Throws a value of type `unknown`. */
void adapter_raise_unknown(ScrDyn *value);

/* If `error` is a copy of an island error, gives its `unknown` form the fields of the original.
 * It is null in a program that imports no package. */
extern void (*adapter_add_original_fields)(const ScrError *error, ScrDyn *unknown);

/* Borrows from `error`. Only a copy of an island error has a stack. */
procstate_thrown adapter_describe_error(const ScrError *error);

#endif
