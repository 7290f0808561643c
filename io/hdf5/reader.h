/* An open profile.h5. For the files of this folder alone. */
#pragma once

#include "io/cali/import.h"
#include "io/hdf5/input_column.h"
#include "io/hdf5/layout.h"
#include "io/profile_file.h"

#include <glib.h>

struct table_reader {
    struct input_table *entries;
    struct input_column *firsts, *counts;
};

struct profile_file {
    /* Zeroed, unless it is a .cali file. Then `input` has only its path. */
    struct cali_import import;
    struct input *input;
    struct profile *profile;
    uint32_t host_count;
    GPtrArray *metric_keys;      /* by metric of the profile; null for one that the file lacks */
    bool has_total[TOTAL_COUNT]; /* an older file may lack one */

    /* Each is opened when it is first needed, so a summary pays for none. */
    struct input_table *heads, *timelines;
    struct table_reader tables[TABLE_COUNT];
    struct input_column *ids, *totals[TOTAL_COUNT];
    struct input_column **values, **measured; /* by metric */
    GArray *row_nodes; /* of the rank whose values were read last, whose rows start there: */
    uint64_t first_row;
};

static inline bool is_rank_of(const struct profile *profile, int32_t rank)
{
    return rank >= 0 && (uint32_t)rank < profile->job_size;
}

static inline bool is_index_or_none(uint32_t index, uint64_t count)
{
    return index == NONE || index < count;
}

/* Fails unless an allocation succeeded. Returns whether all is still well. */
static inline bool require_memory(struct input *input, bool allocated)
{
    if (!allocated && input_ok(input))
        input_note(input,
                   status_fail(STATUS_NO_MEMORY, "cannot read %s: out of memory", input->path));
    return allocated && input_ok(input);
}

/* Fills the profile's modules, sites and nodes. */
void read_file_tree(struct profile_file *file);

/* Fills the profile's metrics and totals, after its nodes. */
void read_statistics(struct profile_file *file);
