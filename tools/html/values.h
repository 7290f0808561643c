/* What each rank has of each node and metric, in bounded space. The heaviest nodes keep every
 * value. The others keep the least, mean and greatest of each bin of neighbouring ranks. */
#pragma once

#include "tools/html/parts.h"

struct values {
    const struct sketch *sketch;
    GArray *curves;  /* one for each metric of a node that differs between ranks, by id */
    uint32_t *first; /* by id, and one more: where its curves start */
    uint32_t exact_ids, exact_curves;
    uint32_t bins, ranks_per_bin;

    uint64_t *exact;      /* by exact curve, then rank */
    uint8_t *levels;      /* by other curve, then bin: least, mean, greatest */
    uint32_t bin;         /* the one that is being filled */
    uint32_t *bin_counts; /* by metric: the ranks in that bin that have values */
};

/* Reads every rank's rows once, unless no value differs. Clear `values` on failure too. */
enum status values_read(struct values *values, const struct sketch *sketch);
void values_clear(struct values *values);

/* Writes an array by rank; or the bins in base64, where 0 is the least of all ranks, 254 the
 * greatest and 255 no value; or nothing, if all ranks have the same. */
void values_put(const struct values *values, uint32_t id, uint32_t metric);
