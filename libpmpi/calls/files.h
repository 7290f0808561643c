/* Counts MPI-IO by the name of its file. Any thread may call these; all keep errno. */
#pragma once

#include "libpmpi/calls/scope.h"

/* A call on a file, from before it is made until its bytes are counted at its node. */
struct file_use {
    uint32_t name;          /* its number; 0 if it is not known */
    uint64_t written, read; /* at the node, so far */
};

/* The name ends with a zero; or if it is Fortran's, it has a `length` and may be padded. */
#define C_STRING SIZE_MAX
struct file_use file_use_named(const struct scope *scope, const char *name, size_t length);

/* If the call `closes` it, it is forgotten now, since MPI may give the handle to another thread
 * before the call returns. */
struct file_use file_use_open(const struct scope *scope, MPI_File file, bool closes);

void file_opened(MPI_File file, const struct file_use *use);

/* Last in a wrapper, whatever the call's result. */
void file_use_end(const struct scope *scope, const struct file_use *use);

/* For a call that completed a request on the file. With no `ticks`, it is not counted as a call. */
void file_count_completion(struct thread *thread, uint32_t name, uint64_t ticks, uint64_t read);
