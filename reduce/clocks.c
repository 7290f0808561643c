/* The time passes down the reduction's binomial tree. A child asks its parent for it a few times.
 * Each answer was given between the question and its own arrival, which bounds the offset. */
#include "reduce/clocks.h"

#include "core/clock.h"
#include "reduce/family.h"
#include "reduce/stream.h"

enum { CLOCK_TAG = 2, ROUND_TRIPS = 6 };

struct answer {
    uint64_t time; /* on the parent's own clock */
    struct clock_offset parent;
};

static bool send_to(MPI_Comm comm, int peer, const void *data, int size)
{
    MPI_Request request;
    int started = pmpi.Isend(data, size, MPI_BYTE, peer, CLOCK_TAG, comm, &request);
    return request_finish(started, &request, MPI_STATUS_IGNORE);
}

static bool receive_from(MPI_Comm comm, int peer, void *data, int size)
{
    MPI_Request request;
    int started = pmpi.Irecv(data, size, MPI_BYTE, peer, CLOCK_TAG, comm, &request);
    return request_finish(started, &request, MPI_STATUS_IGNORE);
}

static struct clock_offset ask(MPI_Comm comm, int parent)
{
    struct clock_offset own = {0};
    int64_t least = INT64_MIN, most = INT64_MAX; /* the parent's clock less ours */
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        struct answer answer;
        uint64_t asked = clock_nanoseconds(CLOCK_MONOTONIC);
        bool sent = send_to(comm, parent, NULL, 0);
        if (!receive_from(comm, parent, &answer, sizeof answer) || !sent)
            continue;
        int64_t low = (int64_t)(answer.time - clock_nanoseconds(CLOCK_MONOTONIC));
        int64_t high = (int64_t)(answer.time - asked);
        least = low > least ? low : least;
        most = high < most ? high : most;
        own = answer.parent;
    }
    if (!own.known)
        return own;
    /* Ranks on one host share a clock, however slowly their messages go. */
    int64_t difference = least <= 0 && most >= 0 ? 0 : least + (most - least) / 2;
    int64_t below = difference - least, above = most - difference;
    own.offset += (uint64_t)difference;
    own.error += ticks_between(0, (uint64_t)(below > above ? below : above));
    return own;
}

static void serve(MPI_Comm comm, int child, struct clock_offset own)
{
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        bool asked = receive_from(comm, child, NULL, 0);
        struct answer answer = {clock_nanoseconds(CLOCK_MONOTONIC), own};
        answer.parent.known &= asked;
        send_to(comm, child, &answer, sizeof answer);
    }
}

struct clock_offset clocks_compare(MPI_Comm comm, uint64_t root_offset)
{
    const struct family family = family_of(comm);
    struct clock_offset own =
        family.id ? ask(comm, family.parent) : (struct clock_offset){root_offset, 0, true};
    /* The largest subtree goes first, because it has the longest way to go. */
    for (int i = family.child_count - 1; i >= 0; i--)
        serve(comm, family.children[i], own);
    return own;
}
