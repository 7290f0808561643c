/* What the programs of this folder share. Each runs the scenario that its first argument names. */
#pragma once

#include "tests/cpu_time.h"

#include <errno.h>
#include <mpi.h>
#include <pmpiprof.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define OK(call) REQUIRE((call) == PMPIPROF_SUCCESS)
#define REFUSED(code, call) REQUIRE((errno = EDOM, call) == PMPIPROF_ERROR_##code && errno == EDOM)

static inline void require(int holds, const char *text, int line)
{
    if (holds)
        return;
    fprintf(stderr, "line %d: %s does not hold\n", line, text);
    exit(1);
}

static inline void visit(const char *name)
{
    REQUIRE(pmpiprof_region_begin(name) == 0);
    REQUIRE(pmpiprof_region_end(name) == 0);
}

static inline void sleep_ms(long milliseconds)
{
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0) {
    }
}

static inline int world_rank(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

struct scenario {
    const char *name;
    void (*run)(void);
};

/* `scenarios` ends with an empty one. */
static inline int run_scenario(int argc, char **argv, const struct scenario *scenarios)
{
    int provided;
    REQUIRE(argc > 1);
    while (scenarios->name && strcmp(scenarios->name, argv[1]) != 0)
        scenarios++;
    REQUIRE(scenarios->name != NULL);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    scenarios->run();
    return MPI_Finalize();
}
