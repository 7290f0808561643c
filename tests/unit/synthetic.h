/* Ranks that never ran. Every value is a pure function of the job, the rank and the path, so what a
 * profile should hold can be worked out without the code that made it. */
#pragma once

#include "reduce/merge.h"

struct synthetic {
    uint64_t seed;
    uint32_t job_size;
    uint32_t paths; /* at least 2 */

    /* False: all ranks reach every path, with noisy times, as in a real job. True: they differ in
     * paths, their order, metrics, facts and warnings, and have ties and huge values. */
    bool ragged;
};

/* As live_read() would give it. The caller owns `*profile` and clears `rank`. */
enum status synthetic_rank(const struct synthetic *job, int32_t id, struct profile **profile,
                           struct rank *rank);

/* Merges `count` ranks from `first` on, in the order and through the encoding of the exchange. */
enum status synthetic_merge(const struct synthetic *job, int32_t first, uint32_t count,
                            struct profile **profile);

/* Writes the spool of the whole job, as its exchange would with this `max_rows`. */
enum status synthetic_write_spool(const struct synthetic *job, uint64_t max_rows, const char *path);

/* These return null if all is right, or else say what is wrong. Bit n of `ranks` is set if the
 * profile should hold rank n. */
const char *synthetic_check_statistics(const struct synthetic *job, uint64_t ranks,
                                       const struct profile *profile);

/* What rows do not hold: visits, message sizes, modules, facts and warnings. */
const char *synthetic_check_details(const struct synthetic *job, uint64_t ranks,
                                    const struct profile *profile);

const char *synthetic_check_rank(const struct synthetic *job, const struct profile *profile,
                                 const struct rank *rank);
