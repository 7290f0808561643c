/* Nanoseconds added to a call of the function `patched`, against a twin that is left alone. */
#include "tests/benchmarks/programs/measure.h"

enum { ROUNDS = 40, TURNS = 10000 };

static volatile int sinks[4];

/* Weak, so that the compiler assumes nothing about them. uftrace patches no function that is
 * shorter, or that starts by using a global. */
#define TWIN(name)                                                             \
    __attribute__((noinline, weak)) void name(volatile int *places, int value) \
    {                                                                          \
        places[0] = value;                                                     \
        places[1] = value;                                                     \
        places[2] = value;                                                     \
        places[3] = value;                                                     \
    }

TWIN(patched)
TWIN(plain)

int main(int argc, char **argv)
{
    double floor = 0, bare = 0, timed = 0;
    MPI_Init(&argc, &argv);
    for (int round = 0; round < ROUNDS; round++) {
        ROUND(&floor, TURNS, read_clock_twice());
        ROUND(&bare, TURNS, plain(sinks, turn));
        ROUND(&timed, TURNS, patched(sinks, turn));
    }
    printf("floor=%.2f call=%.2f total=%.2f\n", floor, timed - bare, timed);
    return MPI_Finalize();
}
