/* A .cali file on its way to a profile. For the files of this folder alone. */
#pragma once

#include "io/cali/records.h"
#include "io/cali/result.h"

/* What an attribute's values are of. A quantity is a metric, by its number, or one of these. */
enum { MOST_METRICS = 1024, FIRST_TOTAL = MOST_METRICS, QUANTITIES = FIRST_TOTAL + TOTAL_COUNT };

struct cali_column {
    uint32_t quantity; /* NONE if the attribute is left out */
    enum cali_statistic statistic;
    long double scale; /* to the quantity's unit */
    bool is_on_device; /* it is of a child of the record's node */
};

struct reading {
    struct cali_file file;
    struct cali_import *import;
    struct profile *profile;

    bool is_own;          /* h5-report wrote it, so it states what everything means */
    bool has_ranks;       /* some record names its rank */
    bool is_reduced;      /* its values are statistics over ranks */
    uint32_t stated_size; /* of the job; or 0 */

    struct cali_column *columns; /* by attribute */
    bool has_total[TOTAL_COUNT];
    bool *is_in_mpi;        /* by node: it or an ancestor is an MPI call */
    uint32_t *device_nodes; /* by record; NONE if it has no time on a device */
    size_t room;            /* what reading_spend() has left */
};

/* Takes from an allowance in proportion to the file's size, so that a small file cannot stand for a
 * vast profile. A unit is some tens of bytes. */
static inline enum status reading_spend(struct reading *reading, size_t units, size_t line)
{
    if (units > reading->room)
        return cali_refuse(&reading->file, line,
                           "its paths and metrics imply far more values than the file holds");
    reading->room -= units;
    return STATUS_OK;
}

/* Each is one step of cali_import(), in this order. */
enum status cali_read_metadata(struct reading *reading);
enum status cali_choose_columns(struct reading *reading);
enum status cali_build_tree(struct reading *reading);
enum status cali_add_values(struct reading *reading);
