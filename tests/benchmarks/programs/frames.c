/* Nanoseconds added to an MPI call, on one rank, from a shallow and from a deep stack. */
#include "tests/benchmarks/programs/measure.h"

enum { ROUNDS = 40, TURNS = 10000, FRAMES = 64 };

static const double out = 1;
static volatile int after; /* a store to it keeps a call from becoming a jump */

#define SEND(PREFIX) PREFIX##_Send(&out, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD)

// NOLINTNEXTLINE(misc-no-recursion): it makes the frames
__attribute__((noinline)) static void send_below(int frames, double *bare, double *best)
{
    if (frames) {
        send_below(frames - 1, bare, best);
        after = frames;
        return;
    }
    ROUND(bare, TURNS, SEND(PMPI));
    ROUND(best, TURNS, SEND(MPI));
}

int main(int argc, char **argv)
{
    double floor = 0, bare = 0, shallow = 0, deep = 0;
    MPI_Init(&argc, &argv);
    for (int round = 0; round < ROUNDS; round++) {
        ROUND(&floor, TURNS, read_clock_twice());
        send_below(0, &bare, &shallow);
        send_below(FRAMES, &bare, &deep);
    }
    printf("floor=%.2f call=%.2f deep=%.2f frame=%.3f total=%.2f\n", floor, shallow - bare,
           deep - bare, (deep - shallow) / FRAMES, shallow + deep);
    return MPI_Finalize();
}
