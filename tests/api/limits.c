/* Goes one past each limit of the markers, and then on as usual. */
#include "tests/recorder/scenario.h"

enum { INTERVALS = 1 << 20, ITERATIONS = 4096, PROCESS_REGIONS = 256, COUNTERS = 256 };

static const char *numbered(const char *stem, int number)
{
    static char name[32];
    snprintf(name, sizeof name, "%s %d", stem, number);
    return name;
}

static void intervals(void)
{
    pmpiprof_interval last, refused;
    for (int i = 0; i < INTERVALS; i++)
        OK(pmpiprof_interval_begin("held", &last));
    REFUSED(LIMIT, pmpiprof_interval_begin("held", &refused));
    OK(pmpiprof_interval_end(last));
    OK(pmpiprof_interval_begin("afterwards", &last));
}

static void iterations(void)
{
    for (int i = 0; i < ITERATIONS; i++)
        OK(pmpiprof_iteration_begin(numbered("loop", i)));
    REFUSED(LIMIT, pmpiprof_iteration_begin("refused"));
    OK(pmpiprof_iteration_end(numbered("loop", ITERATIONS - 1)));
    OK(pmpiprof_iteration_begin("afterwards"));
    OK(pmpiprof_iteration_end("afterwards"));
}

static void process_regions(void)
{
    for (int i = 0; i <= PROCESS_REGIONS; i++)
        OK(pmpiprof_process_region_begin("p"));
    for (int i = 0; i <= PROCESS_REGIONS; i++)
        OK(pmpiprof_process_region_end("p"));
}

static void counters(void)
{
    PMPIPROF_FUNCTION();
    for (int i = 0; i < COUNTERS; i++)
        OK(pmpiprof_counter_add(numbered("counter", i), i + 1));
    REFUSED(NAME, pmpiprof_counter_add("refused", 1));
    OK(pmpiprof_counter_add("counter 0", 10));
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    process_regions();
    counters();
    intervals();
    iterations();
    return MPI_Finalize();
}
