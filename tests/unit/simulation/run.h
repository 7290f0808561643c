/* A simulated run of an MPI program. Patterns play it call by call, in any order in which a call is
 * left only after all that it needs has been posted. Times are nanoseconds on one true clock. */
#pragma once

#include "core/profile/rank.h"

#include <glib.h>

enum { MOST_SITES = 64, WORLD = 1 };

/* A poll that fails takes POLL_TIME, and the next starts POLL_PERIOD after it did. */
enum { POLL_TIME = 300, POLL_PERIOD = 400 };

#define RUN_EPOCH UINT64_C(1700000000000000000)

/* One call; or a polling loop, with the poll that succeeds. */
struct call {
    uint64_t start, end;
    uint32_t posts;     /* the last operation that it began, or NONE */
    uint32_t completes; /* the first of those that it completed, or NONE */
    uint32_t failed_polls;
    uint32_t site;
};

/* One rank's part in a message or a collective. */
struct operation {
    int32_t rank;
    uint32_t posted_in, completed_in; /* calls of that rank */
    uint32_t next;                    /* that the same call completes, or NONE */
    uint32_t other; /* of a message, the operation at its other end; otherwise its meeting */
    uint32_t communicator;
    uint32_t number; /* of a send, once the recorder has counted it */
    int32_t tag;
    uint8_t kind;    /* enum link_kind */
    bool rendezvous; /* a send that cannot end before its receive is posted */
};

/* One collective. Its members' operations are consecutive, in the order of their places. */
struct meeting {
    uint32_t first, count;
    uint32_t first_group; /* how many are on side 1 of an intercommunicator; otherwise 0 */
    uint32_t root;        /* counted from `first` */
    uint32_t number;
};

struct player {
    uint64_t start, now; /* `now` is in the end the start of MPI_Finalize */
    GArray *calls;
    uint32_t lost; /* of a rank that died: the calls that it did not live to complete */
};

struct run {
    int32_t size;
    uint32_t seed;
    GRand *random;
    struct player *players;
    GArray *operations, *meetings;
    GHashTable *meeting_counts; /* by communicator */
    struct {
        const char *name;
        uint32_t line;
    } sites[MOST_SITES];
    uint32_t site_count;
    struct needs *needs;
};

struct run *run_create(int32_t size, uint32_t seed);
void run_destroy(struct run *run);

static inline uint32_t run_below(struct run *run, uint32_t limit)
{
    return g_rand_int(run->random) % limit;
}

static inline uint32_t run_call_count(const struct run *run, int32_t rank)
{
    return run->players[rank].calls->len;
}

static inline uint32_t run_lived(const struct run *run, int32_t rank)
{
    return run_call_count(run, rank) - run->players[rank].lost;
}

static inline struct call *run_call(const struct run *run, int32_t rank, uint32_t call)
{
    return &g_array_index(run->players[rank].calls, struct call, call);
}

static inline struct operation *run_operation(const struct run *run, uint32_t operation)
{
    return &g_array_index(run->operations, struct operation, operation);
}

static inline struct meeting *run_meeting(const struct run *run, uint32_t meeting)
{
    return &g_array_index(run->meetings, struct meeting, meeting);
}

/* When the code before a call began. With the count of calls, the code before MPI_Finalize. */
static inline uint64_t run_resumed(const struct run *run, int32_t rank, uint32_t call)
{
    return call ? run_call(run, rank, call - 1)->end : run->players[rank].start;
}

static inline uint64_t run_posted(const struct run *run, uint32_t operation)
{
    const struct operation *posted = run_operation(run, operation);
    return run_call(run, posted->rank, posted->posted_in)->start;
}

/* The start of the call; in a polling loop, of the poll that succeeds. */
static inline uint64_t call_last_start(const struct call *call)
{
    return call->start + (uint64_t)call->failed_polls * POLL_PERIOD;
}

/* The time inside MPI from the call's start until `moment`, which is not past its end. */
uint64_t call_inside_until(const struct call *call, uint64_t moment);

/* Finds or adds the call of this function at this line. */
uint32_t run_site(struct run *run, const char *name, uint32_t line);

/* Returns the send; its receive is the next operation. Messages with the same ends, communicator
 * and tag must be posted in the order in which they were made. */
uint32_t run_add_message(struct run *run, int32_t from, int32_t to, uint32_t communicator,
                         int32_t tag, bool rendezvous);
uint32_t run_add_probe(struct run *run, uint32_t send);

/* Returns the operation of the first member. `shape` gives `count`, `first_group` and `root`. */
uint32_t run_add_meeting(struct run *run, enum link_kind kind, uint32_t communicator,
                         const int32_t *members, struct meeting shape);

/* The operations of the ranks before and after this one in its group, taken as a ring. */
void run_neighbours(const struct run *run, uint32_t operation, uint32_t neighbours[2]);

void run_work(struct run *run, int32_t rank, uint64_t time);
void run_enter(struct run *run, int32_t rank, uint32_t site);

/* Both concern the call that the operation's rank has entered. */
void run_post(struct run *run, uint32_t operation);
void run_complete(struct run *run, uint32_t operation);

/* The rank dies at `moment`. The others play on, as if it had lost only its record. */
void run_kill(struct run *run, int32_t rank, uint64_t moment);

/* The call ends `cost` after all that it needs is there. With `polls`, it is a loop of polls. */
void run_leave(struct run *run, int32_t rank, uint64_t cost, bool polls);
