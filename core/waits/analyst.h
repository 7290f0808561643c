/* One rank's part in the analysis: its log, what is known about each call, and its post. For the
 * files of the analysis alone. Times are nanoseconds. */
#pragma once

#include "core/waits/bulletin.h"
#include "core/waits/log.h"
#include "core/waits/notes.h"
#include "core/waits/times.h"

enum note_type {
    NOTE_OFFER, /* meeting.h */
    NOTE_ANSWER,
    NOTE_TOKEN, /* path.h */
    NOTE_POST,  /* gates.h */
    NOTE_RELEASE,
    NOTE_CLAIM, /* claims.h */
    NOTE_CHARGE,
    NOTE_LABEL_TO_RELAY,
    NOTE_LABEL,
    NOTE_DEBT_TO_RELAY,
    NOTE_DEBT,
    NOTE_SUMS, /* conclusion.h */
};

/* A send that returns sooner did not block, though its receive was posted meanwhile. */
enum { SHORTEST_BLOCK = 2000 };

/* What the analysis has learnt about one call. */
struct insight {
    uint64_t
        ready; /* if `blocked`: when its partner was ready. In a spin it may be past its end. */
    uint64_t posted; /* the same moment, on the partner's clock */
    uint64_t wait;
    uint64_t idle_from; /* from then on, `idler` did nothing but wait for this rank; or 0 */
    uint64_t critical, critical_before;
    float doubt;        /* how far off `wait` may be */
    int32_t peer;       /* the partner that came last, or PEER_UNKNOWN */
    int32_t guess;      /* if `unmatched`, a partner that may have come later still */
    int32_t idler;      /* or PEER_ANY, for all other ranks */
    int32_t awaited_by; /* a rank that waited for this call to begin, or PEER_UNKNOWN */
    uint32_t debt;      /* its wait among the debts, or NONE */
    uint32_t meeting;   /* the communicator of a collective in which all needed all, or 0 */
    bool has_links : 1;
    bool blocked : 1;
    bool unmatched : 1; /* some partner is not known, so `wait` and `peer` are guesses */
    bool late_receiver : 1;
    bool guesses_differ : 1; /* it is not the only rank that is not known */
    bool guess_receives : 1; /* that guess would be a late receiver */
    bool collective : 1;
    bool idle_before : 1; /* the gap before it is inside a spin */
    bool is_cut : 1;      /* all ranks met in it */
    bool came_last : 1;   /* to that cut */
    bool astray : 1;      /* the path came here past a place where it may have left the rank */
    bool walked : 1;      /* the critical path has left this rank here */
};

/* An MPI node of the rank, with its exact totals on the main thread. */
struct tally {
    uint32_t node;
    uint32_t first_way, way_count;
    uint32_t first, count; /* its calls in `by_tally` */
    unsigned classes;
    bool sizes_vary; /* so much that one call's transfer says nothing about another's */
    bool is_small;   /* all of its messages are */
    bool has_links;  /* some call of it in the log has */
    double calls, time, before, shortest;

    double wait, wait_error, late_receiver;
    double critical, critical_before;
    double scales[2]; /* by `is_long`: how much waiting each weighted, matched wait stands for */
};

/* One call path of a tally, or all of one that has none. Blame goes by these. The other estimates
 * need many calls, so they are made for the tally and then split. */
struct way {
    uint32_t tally;
    uint32_t path; /* or NONE */
    uint32_t key;
    double time, before;
    double caused, caused_in_turn;
};

struct analyst {
    int32_t id, job_size;
    bool has_data, is_traced, failed;
    uint64_t host, run, useful;

    /* Both have one more entry, at `log.call_count`, for MPI_Finalize. It has the last tally. */
    struct call_log log; /* here a call's `node` is its way */
    struct insight *found;
    struct tally *tallies;
    uint32_t *by_tally; /* the calls of each tally, in order of time */
    struct way *ways;   /* by tally */
    uint32_t tally_count, way_count;
    double caused_by_transfer;

    struct bulletin known, *said;
    struct notes *outbox;
    struct notes own_post; /* for this rank, where that can be read in the same round */
    bool reads_own_post;
};

/* Takes over the log, and tallies the rank's nodes. False if memory is short. */
bool analyst_open(struct analyst *analyst, struct call_log *log, const struct profile *profile,
                  const struct rank *rank);
void analyst_close(struct analyst *analyst);

void analyst_send(struct analyst *analyst, int32_t to, enum note_type type, const void *content,
                  size_t size);

/* As array_create() and array_reserve(), but a failure fails the analyst. */
void *analyst_create_array(struct analyst *analyst, size_t count, size_t size);
void *analyst_grow_array(struct analyst *analyst, void *items, size_t *capacity, size_t count,
                         size_t size);

/* Spreads work over the ranks. */
int32_t analyst_rank_for(const struct analyst *analyst, uint64_t hash);

/* How many calls began before `time`, MPI_Finalize included. */
uint32_t analyst_calls_before(const struct analyst *analyst, uint64_t time);

/* The call in progress at `time`, or NONE. */
uint32_t analyst_call_at(const struct analyst *analyst, uint64_t time);

static inline uint64_t analyst_knows(const struct analyst *analyst, enum bulletin_item item)
{
    return analyst->known.items[item];
}

static inline struct way *analyst_way(const struct analyst *analyst, uint32_t call)
{
    return &analyst->ways[analyst->log.calls[call].node];
}

static inline struct tally *analyst_tally(const struct analyst *analyst, uint32_t call)
{
    return &analyst->tallies[analyst_way(analyst, call)->tally];
}

/* Whether no rank's call is missing. */
static inline bool analyst_sees_all(const struct analyst *analyst)
{
    return !analyst_knows(analyst, SAID_MISSING) && !analyst_knows(analyst, SAID_EXCERPT);
}

static inline bool analyst_has_one_clock(const struct analyst *analyst)
{
    return analyst_knows(analyst, SAID_HOST) == ~analyst_knows(analyst, SAID_NOT_HOST);
}

/* Whether there are several hosts, whose clocks were never compared. */
static inline bool analyst_doubts_clocks(const struct analyst *analyst)
{
    return analyst_knows(analyst, SAID_OWN_CLOCK) && !analyst_has_one_clock(analyst);
}

/* A call's time in MPI between two moments. That of a spin is spread evenly over it. */
static inline uint64_t call_time_between(const struct logged_call *call, uint64_t from, uint64_t to)
{
    uint64_t length = call->end - call->start;
    uint64_t part = time_from(later_of(from, call->start), earlier_of(to, call->end));
    return call->inside >= length ? part
                                  : rounded((double)part * (double)call->inside / (double)length);
}
