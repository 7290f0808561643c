/* Random communication from a seed. Every rank draws the same numbers. Up to four ranks. */
#include "tests/calls/tally.h"

#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

enum { ROUNDS = 40, MOST_MESSAGES = 48, MOST_ITEMS = 20, MOST_WIDTH = 8 };

struct round {
    MPI_Comm comm;
    MPI_Datatype type;
    int shift, width; /* world rank r is rank (r + shift) % size of comm; an item is width bytes */
    int count;
    MPI_Request requests[2 * MOST_MESSAGES];
    int arriving[2 * MOST_MESSAGES];
    bool is_persistent[2 * MOST_MESSAGES];
};

static uint64_t state;
static char out[MOST_ITEMS * MOST_WIDTH], in[MOST_MESSAGES][MOST_ITEMS * MOST_WIDTH];

static int draw(int limit)
{
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int)((state >> 33) % (unsigned)limit);
}

static MPI_Request *add_request(struct round *round, int arriving, bool is_persistent)
{
    round->arriving[round->count] = arriving;
    round->is_persistent[round->count] = is_persistent;
    return &round->requests[round->count++];
}

static void start_message(struct round *round, int tag)
{
    int from = draw(size), to = draw(size + 1), items = draw(MOST_ITEMS + 1), style = draw(12);
    int bytes = to == size ? 0 : items * round->width;
    int source = style % 2 ? MPI_ANY_SOURCE : (from + round->shift) % size;
    int target = to == size ? MPI_PROC_NULL : (to + round->shift) % size;
    if (rank == to) {
        MPI_Request *request = add_request(round, bytes, style < 4);
        if (style < 4) {
            MPI_Recv_init(in[tag], MOST_ITEMS, round->type, source, tag, round->comm, request);
            MOVES(0, 0, MPI_Start, request);
        } else {
            MPI_Irecv(in[tag], MOST_ITEMS, round->type, source, tag, round->comm, request);
        }
    }
    if (rank != from)
        return;
    MPI_Request *request = add_request(round, 0, style % 3 == 0);
    if (style % 3 == 0) {
        MPI_Send_init(out, items, round->type, target, tag, round->comm, request);
        MOVES(bytes, 0, MPI_Start, request);
    } else if (style % 3 == 1) {
        MOVES(bytes, 0, MPI_Isend, out, items, round->type, target, tag, round->comm, request);
    } else {
        MOVES(bytes, 0, MPI_Issend, out, items, round->type, target, tag, round->comm, request);
    }
    if (to < size)
        tally_message(to, bytes);
}

/* The bytes of these requests, or of the first `count`. */
static int arrived(const struct round *round, int count, const int *indices)
{
    int bytes = 0;
    for (int i = 0; i < count; i++)
        if (!indices || indices[i] != MPI_UNDEFINED)
            bytes += round->arriving[indices ? indices[i] : i];
    return bytes;
}

/* False once no request is left. */
static bool complete_some(struct round *round, int style)
{
    int count = round->count, flag = 0, done = 0, indices[2 * MOST_MESSAGES];
    MPI_Request *all = round->requests;
    switch (style) {
    case 0:
        MOVES(0, arrived(round, count, NULL), MPI_Waitall, count, all, MPI_STATUSES_IGNORE);
        return false;
    case 1:
        MOVES(0, flag ? arrived(round, count, NULL) : 0, MPI_Testall, count, all, &flag,
              MPI_STATUSES_IGNORE);
        return !flag;
    case 2:
        MOVES(0, arrived(round, 1, indices), MPI_Waitany, count, all, indices, MPI_STATUS_IGNORE);
        return indices[0] != MPI_UNDEFINED;
    case 3:
        MOVES(0, arrived(round, 1, indices), MPI_Testany, count, all, indices, &flag,
              MPI_STATUS_IGNORE);
        return !flag || indices[0] != MPI_UNDEFINED;
    case 4:
        MOVES(0, arrived(round, done, indices), MPI_Waitsome, count, all, &done, indices,
              MPI_STATUSES_IGNORE);
        return done != MPI_UNDEFINED;
    default:
        MOVES(0, arrived(round, done, indices), MPI_Testsome, count, all, &done, indices,
              MPI_STATUSES_IGNORE);
        return done != MPI_UNDEFINED;
    }
}

static void play_round(void)
{
    struct round round = {.shift = draw(size)};
    round.width = 1 + draw(MOST_WIDTH);
    MPI_Comm_split(WORLD, 0, (rank + round.shift) % size, &round.comm);
    MPI_Type_contiguous(round.width, MPI_CHAR, &round.type);
    MPI_Type_commit(&round.type);
    for (int tag = draw(MOST_MESSAGES); tag >= 0; tag--)
        start_message(&round, tag);
    for (int style = draw(6); complete_some(&round, style);)
        usleep(100);
    for (int i = 0; i < round.count; i++)
        if (round.is_persistent[i])
            MPI_Request_free(&round.requests[i]);
    MPI_Type_free(&round.type);
    MPI_Comm_free(&round.comm);
}

/* Arguments: the seed, and the level of thread support. */
int main(int argc, char **argv)
{
    int provided, level = argv[2][0] == 'm' ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(&argc, &argv, level, &provided);
    tally_open();
    state = strtoull(argv[1], NULL, 10);
    for (int i = 0; i < ROUNDS; i++)
        play_round();
    return MPI_Finalize();
}
