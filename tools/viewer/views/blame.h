/* Adds up the ranks' tables of waits, to say whom each call waits for and why. A row is a number
 * that the caller gives to the nodes that are one call to it. */
#pragma once

#include "core/profile/rank.h"
#include "tools/viewer/views/leaders.h"

enum { FINALIZE_ROW = 0 };
enum { CAUSES_KEPT = 3 };

/* Waiting that the code before one call caused, or else the transfer in that call. */
struct cause {
    uint32_t row; /* of that call; NONE if the profile does not have it */
    bool is_transfer;
    struct leaders ranks;
};

/* Whom a call waits for, and why, as far as the ranks' tables of waits go. */
struct blame {
    double listed; /* the waiting that those tables hold */
    struct leaders peers;
    struct cause causes[CAUSES_KEPT]; /* the largest first */
    uint32_t cause_count;             /* kept or not */
};

/* It takes 32 bytes for each wait of each rank. */
struct blame_list {
    const uint32_t *row_of; /* by node; or NONE */
    const bool *picked;     /* by node, and one more for MPI_Finalize: its waits count */
    uint32_t node_count;
    GArray *entries; /* starts null */
};

void blame_list_add(struct blame_list *list, const struct rank *rank);

/* Frees the list. `by_row` starts as nulls, and gets a blame for each row that has a wait, which
 * the caller frees with g_free(). */
void blame_list_finish(struct blame_list *list, bool with_causes, struct blame **by_row);
