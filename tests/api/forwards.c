/* Regions for a Caliper, with ends that it would not take as they come. */
#include "tests/recorder/scenario.h"

#include <pthread.h>

static void *work(void *unused)
{
    visit("worker");
    OK(pmpiprof_region_begin("left open"));
    return unused;
}

static void regions(void)
{
    for (int i = 0; i < 3; i++) {
        OK(pmpiprof_region_begin("outer"));
        OK(pmpiprof_region_beginf("inner %d", i % 2));
        OK(pmpiprof_region_end("outer"));
    }
    REQUIRE(pmpiprof_region_end("never begun") == PMPIPROF_ERROR_NOT_OPEN);
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
}

static void from_the_middle(void)
{
    OK(pmpiprof_region_begin("before"));
    OK(pmpiprof_configure("forward=caliper"));
    OK(pmpiprof_region_begin("during"));
    OK(pmpiprof_configure("forward=none"));
    OK(pmpiprof_region_end("during"));
    visit("after");
    OK(pmpiprof_region_end("before"));
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"regions", regions}, {"from_the_middle", from_the_middle}, {0}};
    return run_scenario(argc, argv, scenarios);
}
