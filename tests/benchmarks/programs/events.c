/* Nanoseconds added to each event, on one rank. With an argument, a second thread makes the same
 * events all the while. */
#include "tests/benchmarks/programs/measure.h"

#include <pthread.h>
#include <stdatomic.h>

enum { ROUNDS = 40, TURNS = 10000, SIDE = 100 };

#define TEN(p) p "0", p "1", p "2", p "3", p "4", p "5", p "6", p "7", p "8", p "9"
static const char *const names[SIDE] = {TEN("a"), TEN("b"), TEN("c"), TEN("d"), TEN("e"),
                                        TEN("f"), TEN("g"), TEN("h"), TEN("i"), TEN("j")};
static atomic_int finished;
static const double out = 1;

#define SEND(PREFIX) PREFIX##_Send(&out, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD)

#define EXCHANGE(PREFIX)                                                     \
    PREFIX##_Irecv(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[0]);  \
    PREFIX##_Isend(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[1]); \
    PREFIX##_Waitall(2, requests, MPI_STATUSES_IGNORE)

static inline void visit(const char *name)
{
    REGION_BEGIN(name);
    REGION_END(name);
}

static void visit_all_paths(void)
{
    for (int outer = 0; outer < SIDE; outer++) {
        REGION_BEGIN(names[outer]);
        for (int inner = 0; inner < SIDE - 1; inner++)
            visit(names[inner]);
        REGION_END(names[outer]);
    }
}

static void *disturb(void *unused)
{
    while (!finished) {
        SEND(MPI);
        visit("region");
    }
    return unused;
}

/* Each returns the sum of its times, which shows how busy the machine was. */
static double measure_calls(void)
{
    double floor = 0, bare_send = 0, send = 0, bare_exchange = 0, exchange = 0, in;
    MPI_Request requests[2];
    for (int round = 0; round < ROUNDS; round++) {
        ROUND(&floor, TURNS, read_clock_twice());
        ROUND(&bare_send, TURNS, SEND(PMPI));
        ROUND(&send, TURNS, SEND(MPI));
        ROUND(&bare_exchange, TURNS, EXCHANGE(PMPI));
        ROUND(&exchange, TURNS, EXCHANGE(MPI));
    }
    printf("floor=%.2f call=%.2f request=%.2f ", floor, send - bare_send,
           (exchange - bare_exchange) / 3);
    return send + exchange / 3;
}

static double measure_regions(void)
{
    double literal = 0, buffer = 0, many = 0;
    char name[] = "in a buffer";
    for (int round = 0; round < ROUNDS; round++) {
        ROUND(&literal, TURNS, visit("region"));
        ROUND(&buffer, TURNS, visit(name));
    }
    for (int round = 0; round < ROUNDS; round++)
        ROUND(&many, 2, visit_all_paths());
    printf("region=%.2f buffer=%.2f paths=%.2f ", literal, buffer, many / (SIDE * SIDE));
    return literal + buffer + many / (SIDE * SIDE);
}

int main(int argc, char **argv)
{
    int provided, threaded = argc > 1;
    pthread_t other;
    MPI_Init_thread(&argc, &argv, threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    if (threaded && pthread_create(&other, NULL, disturb, NULL) != 0)
        return 1;
    double calls = measure_calls();
    printf("total=%.2f\n", calls + measure_regions());
    finished = 1;
    if (threaded)
        pthread_join(other, NULL);
    return MPI_Finalize();
}
