/* profile.h5. docs/file-format.md has the layout. */
#pragma once

#include "core/profile/rank.h"

enum { PROFILE_FORMAT_VERSION = 1 };

/* Writes by temporary name and rename. Memory does not grow with ranks times nodes. The profile's
 * index and its nodes' values go once they are written, which makes room for the rows of a rank.
 * `chunks` is null, or the reader that the ranks come from: see io/hdf5/chunks.h. */
struct chunk_reader;
enum status profile_file_write(const char *path, struct profile *profile, struct rank_source ranks,
                               struct chunk_reader *chunks);

/* Writes the same values in fewer bytes, and more slowly. It leaves the profile as it is. */
enum status profile_file_write_compact(const char *path, const struct profile *profile,
                                       struct rank_source ranks);

/* Trusts nothing in the file: every index that it hands out is in range. Messages name the file.
 * HDF5 itself can crash or spin on a damaged one, which the caller must be ready for. */
struct profile_file;

/* From now on, calls `watch` with a file's path before each step of HDF5 in it, and with null
 * after. A step reads at most one chunk of a sound file. */
void profile_file_watch(void (*watch)(const char *path));

/* Reads what does not grow with the number of ranks. It also takes a .cali file, and reads that
 * whole: see io/gaps.h. */
enum status profile_file_open(const char *path, struct profile_file **file);
void profile_file_close(struct profile_file *file);

/* Lives as long as the file is open. */
const struct profile *profile_file_profile(const struct profile_file *file);

/* Overrides which code is the user's own, as own_code_mark() does. */
char *profile_file_choose_own_code(struct profile_file *file, const char *choice);

/* These save memory as profile_drop_node_index() and profile_drop_node_values() do. Ranks can still
 * be read. */
void profile_file_drop_node_index(struct profile_file *file);
void profile_file_drop_node_values(struct profile_file *file);

/* How many different hosts the ranks ran on. */
uint32_t profile_file_host_count(const struct profile_file *file);

/* The tables of a rank to read, besides its head and totals. Those of the timeline refer to each
 * other, and so come together. */
enum {
    RANK_ROWS = 1 << TABLE_ROWS,
    RANK_MESSAGES = 1 << TABLE_MESSAGES,
    RANK_POSITIONS = 1 << TABLE_POSITIONS,
    RANK_WAIT_TOTAL = 1 << TABLE_WAIT_TOTALS,
    RANK_WAITS = 1 << TABLE_WAITS,
    RANK_BINS = 1 << TABLE_BINS,
    RANK_HISTORY = RANK_BINS | 1 << TABLE_BIN_CODE,
    RANK_PLACEMENT = 1 << TABLE_PLACEMENTS | 1 << TABLE_CPU_SETS | 1 << TABLE_TOPOLOGY,
    RANK_OUTSIDE_MPI = 1 << TABLE_OUTSIDE_MPI,
    RANK_PREDECESSORS = 1 << TABLE_PREDECESSORS,
    RANK_DEVICES = 1 << TABLE_DEVICES | 1 << TABLE_STREAMS | 1 << TABLE_DEVICE_LOSSES,
    RANK_TRACING = 1 << TABLE_COUNT, /* the timeline's own fields, without its tables */
    RANK_TIMELINE = RANK_TRACING << 1,
    RANK_ALL = RANK_TRACING - 1, /* the timeline is too large to be among them */
};

static inline unsigned rank_part(enum table_id id)
{
    return rank_tables[id].in_timeline ? RANK_TIMELINE : 1U << id;
}

/* Replaces the content of `rank`, which starts zeroed, with the `index`th of the profile's
 * `rank_count` ranks. They ascend by id. Reading them in order is fast. */
enum status profile_file_read_rank(struct profile_file *file, uint32_t index, unsigned parts,
                                   struct rank *rank);

/* Stores that rank's values of one metric in `by_node`, which starts zeroed, without holding its
 * rows. Sets `*known` unless the rank has no rows or did not measure the metric. */
enum status profile_file_read_values(struct profile_file *file, uint32_t index, uint32_t metric,
                                     uint64_t *by_node, bool *known);

/* Fails if the file has only statistics over its ranks, as a .cali file may. */
enum status profile_file_require_ranks(const struct profile_file *file);

/* Finds the index of a rank, or fails with a message that says which ranks there are. */
enum status profile_file_find_rank(struct profile_file *file, int32_t id, uint32_t *index);

/* Finds a rank in that way, and reads it as profile_file_read_rank() does. */
enum status profile_file_read_rank_by_id(struct profile_file *file, int32_t id, unsigned parts,
                                         struct rank *rank);
