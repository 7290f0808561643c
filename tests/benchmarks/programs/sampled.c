/* The share of CPU time that sampling takes, 30 frames deep. A loop watches the clock for gaps, by
 * turns with the signal blocked and not. That shows far less than the noise of a whole run. */
#include "tests/benchmarks/programs/measure.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { DEPTH = 30, ROUNDS = 31, ROUND_NANOSECONDS = 100000000, LEAST_GAP = 1000 };

static volatile int returns; /* keeps calls from becoming jumps */

static double share_lost(int how)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGURG);
    syscall(SYS_rt_sigprocmask, how, &signals, NULL, _NSIG / 8); /* the wrapper keeps it open */
    double start = nanoseconds(), before = start, lost = 0;
    while (before - start < ROUND_NANOSECONDS) {
        double now = nanoseconds();
        lost += now - before > LEAST_GAP ? now - before : 0;
        before = now;
    }
    return lost / (before - start);
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void measure(void)
{
    double shares[ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        shares[round] = share_lost(SIG_UNBLOCK) - share_lost(SIG_BLOCK);
    qsort(shares, ROUNDS, sizeof *shares, compare);
    printf("percent=%.3f\n", 100 * shares[ROUNDS / 2]);
}

__attribute__((noinline)) static void descend(int depth) // NOLINT(misc-no-recursion)
{
    if (depth < DEPTH)
        descend(depth + 1);
    else
        measure();
    returns++;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    descend(1);
    return MPI_Finalize();
}
