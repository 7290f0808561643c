/* Counts one-sided operations and MPI-IO, after their calls have succeeded. */
#pragma once

#include "libpmpi/calls/files.h"
#include "libpmpi/calls/status.h"

/* A put, a get or both, on the rank `target` of a window. A side with no items has no type. */
void count_access(const struct scope *scope, int target, MPI_Count put_count, MPI_Datatype put_type,
                  MPI_Count get_count, MPI_Datatype get_type);

/* Like a send, a write counts as it starts. */
void count_write(const struct scope *scope, MPI_Count count, MPI_Datatype type);

/* Like a receive, a read counts as it ends: what the status says, up to `most` bytes. */
void count_read(const struct scope *scope, const loose_status *status, uint64_t most);
uint64_t file_read_count(struct call call, const loose_status *status, uint64_t most);

/* `name` is the number in a struct file_use. */
void follow_read(const struct scope *scope, MPI_Request request, uint32_t name, MPI_Count count,
                 MPI_Datatype type);
void follow_write(const struct scope *scope, MPI_Request request, uint32_t name);
