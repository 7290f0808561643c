/* The sum of a value over ranks, and the few ranks that have the most of it. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum { LEADERS_KEPT = 3 };

/* Starts zeroed. */
struct leaders {
    double sum;
    uint32_t count; /* the ranks that have any; 0 if they are not known */
    struct {
        double value;
        int32_t rank;
    } top[LEADERS_KEPT]; /* the largest first; of equals, the one that was added first */
};

/* Call it once for each rank. */
void leaders_add(struct leaders *leaders, int32_t rank, double value);

static inline uint32_t leaders_kept(const struct leaders *leaders)
{
    return MIN(leaders->count, LEADERS_KEPT);
}

/* The ranks that hold most of the sum, the largest first: "3", "3,0" or "3,0,7,...". If
 * many share it alike, "3,...". */
void leaders_label_brief(GString *label, const struct leaders *leaders);

/* "rank 3", "ranks 3 (70%) and 0 (30%)" or "ranks 3 (9%), 0 (8%), 7 (8%) and 20 more". If
 * many share it alike, "500 ranks, led by rank 3 (0.4%)". */
void leaders_label(GString *label, const struct leaders *leaders);
