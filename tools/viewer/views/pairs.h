/* The pairs of ranks with the most point-to-point sends. Memory does not grow with the others. */
#pragma once

#include "core/profile/rank.h"

#include <glib.h>

struct rank_pair {
    int32_t from;
    struct message sent;
};

struct heaviest_pairs {
    bool by_count; /* or else by bytes */
    int32_t top;
    GArray *list; /* of struct rank_pair. The caller makes it, and frees it. */
};

uint64_t heaviest_pairs_weight(const struct heaviest_pairs *pairs, const struct message *sent);
void heaviest_pairs_add(struct heaviest_pairs *pairs, struct rank_pair pair);

/* Leaves the `top` heaviest in `list`, in order. */
void heaviest_pairs_sort(struct heaviest_pairs *pairs);
