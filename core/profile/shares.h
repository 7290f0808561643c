/* A large job is cut into shares: runs of consecutive ranks, each of which has a writer of its own.
 * Share n has the ranks from n times the size on. */
#pragma once

#include "core/bytes.h"
#include "core/profile/rank.h"

enum { MOST_SHARES = 64 }; /* so a set of shares is a uint64_t */

/* What the ranks of a share have handed over. */
struct share {
    uint64_t ranks;
    uint64_t entries[TABLE_COUNT];
};

struct shares {
    uint32_t size, count;
    struct share each[MOST_SHARES];
};

/* The size of a job's shares: the lowest power of two, from `least` on, with which there are not
 * too many. 0 if one share would hold the whole job. */
uint32_t shares_choose_size(uint32_t job_size, uint64_t least);

/* Leaves them all empty. */
void shares_start(struct shares *shares, uint32_t job_size, uint32_t size);

struct share share_of_rank(const struct rank *rank);
void share_add(struct share *sum, const struct share *more);

void shares_put(struct bytes *bytes, const struct shares *shares);

/* Fails the cursor unless they fit a job of this size. Sums of their entries cannot overflow. */
void shares_take(struct cursor *cursor, uint32_t job_size, struct shares *shares);
