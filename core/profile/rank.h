/* One rank's own values. Its node and metric numbers are those of some profile. */
#pragma once

#include "core/profile/profile.h"
#include "core/profile/timeline.h"

enum { HOST_SIZE = 72, PEER_OUTSIDE = -1, PEER_ANY = -2, PEER_UNKNOWN = -3 };
enum { TAG_ANY = -1, TAG_UNKNOWN = -2 };

enum { PEERS_KEPT = 8 };

/* Distinct world ranks, in the order of their requests. */
struct peers {
    int32_t ranks[PEERS_KEPT];
    uint8_t count;
    bool has_more; /* there may be others, or a receive from any source */
};

/* One node that the rank reached. */
struct row {
    uint32_t node;
    uint64_t visit_min, visit_max, visit_deviation; /* nanoseconds */
};

struct column {
    bool measured;    /* false: the rank has no value for this metric, which is not zero */
    uint64_t *values; /* by row; null while all are zero */
};

/* The rank's point-to-point sends to one peer. */
struct message {
    int32_t to; /* a world rank, or PEER_OUTSIDE */
    uint64_t count, bytes;
};

/* Where a thread was when its data ended. */
struct position {
    uint32_t thread; /* 0 is the thread that started MPI */
    uint32_t node;   /* the MPI call in progress, or the innermost open region, or NONE */
    bool in_call;
    int32_t peer, tag;    /* of the call, by world rank; or one of PEER_* and TAG_* */
    uint64_t nanoseconds; /* in the call so far, or else since the thread's latest MPI call */
    struct peers peers;   /* of a wait for several. Only live data has them. */
};

struct rank {
    int32_t id;
    int32_t pid;
    char host[HOST_SIZE];
    bool finished; /* its data runs to MPI_Finalize */
    bool has_rows; /* false past the limit on rows: then rows and columns are empty */
    uint64_t totals[TOTAL_COUNT];

    struct row *rows;           /* in no particular order; no node twice */
    struct column *columns;     /* by metric */
    struct message *messages;   /* ascending by peer */
    struct position *positions; /* of a finished rank, only threads inside an MPI call */
    uint32_t row_count, column_count, message_count, position_count;
    struct timeline timeline;
};

/* Frees the arrays, which come from malloc, and zeroes `rank`. */
void rank_clear(struct rank *rank);

/* Frees the rows and columns, and keeps the rest. */
void rank_drop_rows(struct rank *rank);

static inline uint64_t rank_value(const struct rank *rank, uint32_t metric, uint32_t row)
{
    const uint64_t *values = metric < rank->column_count ? rank->columns[metric].values : NULL;
    return values ? values[row] : 0;
}

/* The visits of a row, and a row of visits. A row rounds their deviation. */
struct visits rank_visits(const struct rank *rank, uint32_t row);
struct row row_of_visits(uint32_t node, struct visits visits);

/* Gives ranks one at a time, ascending, so that memory holds only one. */
struct rank_source {
    /* Replaces the content of `rank`, which starts zeroed and which the caller clears at the end.
     * Sets `*done` instead when there are no more. */
    enum status (*next)(void *context, struct rank *rank, bool *done);
    void *context;
};
