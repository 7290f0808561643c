/* Where the code before a set of calls lies, by the ranks' tables of predecessors. */
#pragma once

#include "core/profile/rank.h"
#include "io/export/json_writer.h"
#include "io/text/passage.h"
#include "tools/analysis/callers.h"

/* The time between pairs of successive calls, over some ranks. Freed with g_hash_table_unref(). */
GHashTable *pairs_create(void);

/* Adds `weight` times the rank's pairs. It may be negative, to leave what a rank has beyond others.
 */
void pairs_add(GHashTable *pairs, const struct rank *rank, double weight);

struct place {
    struct passage passage; /* its text is null if no place has much of the time */
    double time, share;
};

/* The passage with most of the time before a set, or before MPI_Finalize if that is NONE. `whole`
 * is the least that all of that time can be, since ranks keep only their longest pairs. The caller
 * frees the passage's text. */
struct place place_before(GHashTable *pairs, const struct callers *callers, uint32_t set,
                          double whole);

/* Writes the member "place", which is null if there is none. */
void place_put(struct json_writer *json, const struct place *place);

/* Whether it may stand for all of that code. */
static inline bool place_is_main(const struct place *place)
{
    return place->share >= 0.75;
}
