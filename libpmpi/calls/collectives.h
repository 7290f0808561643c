/* What a collective moves: what this rank contributes, and what is delivered to it, its own part
 * included. On an intercommunicator, only what crosses. None of these functions reads an argument
 * that MPI ignores on this rank. */
#pragma once

#include "libpmpi/calls/collective_links.h"

/* One side of a collective: a block for each rank. An array that is there replaces the single
 * value, so one rule serves the plain, v and w forms. */
struct blocks {
    MPI_Count count;
    const int *counts;
    const MPI_Count *large_counts;
    MPI_Datatype type;
    const MPI_Datatype *types;
    const MPI_Fint *fortran_types;
};

struct volume bcast_volume(const struct scope *scope, const struct blocks *data, int root);
struct volume reduce_volume(const struct scope *scope, const struct blocks *data, int root);
struct volume allreduce_volume(const struct scope *scope, const struct blocks *data);
struct volume scan_volume(const struct scope *scope, const struct blocks *data);
struct volume exscan_volume(const struct scope *scope, const struct blocks *data);
struct volume reduce_scatter_volume(const struct scope *scope, const struct blocks *data);

struct volume gather_volume(const struct scope *scope, const struct blocks *send,
                            const struct blocks *receive, bool in_place, int root);
struct volume scatter_volume(const struct scope *scope, const struct blocks *send,
                             const struct blocks *receive, bool in_place, int root);
struct volume allgather_volume(const struct scope *scope, const struct blocks *send,
                               const struct blocks *receive, bool in_place);
struct volume alltoall_volume(const struct scope *scope, const struct blocks *send,
                              const struct blocks *receive, bool in_place);

struct volume neighbor_allgather_volume(const struct scope *scope, const struct blocks *send,
                                        const struct blocks *receive);
struct volume neighbor_alltoall_volume(const struct scope *scope, const struct blocks *send,
                                       const struct blocks *receive);

/* Adds to a recorded call, and to this thread's `tally` unless that is null. */
void volume_count(struct call call, struct live_communicator *tally, struct volume volume);

/* After a blocking or nonblocking collective; and after the latter, for its request. */
void count_collective(const struct scope *scope, struct volume volume);
void follow_collective(const struct scope *scope, MPI_Request request, enum link_kind kind,
                       int root, uint32_t number);

/* After a persistent one is made. It counts at each start. */
void follow_persistent_collective(const struct scope *scope, MPI_Request request,
                                  enum link_kind kind, int root, uint32_t number,
                                  struct volume volume);
