/* Regions, used well and badly, on two ranks. */
#include "tests/recorder/scenario.h"

#include <errno.h>

static void recurse(int depth) // NOLINT(misc-no-recursion)
{
    pmpiprof_region_begin("recurse");
    if (depth > 1)
        recurse(depth - 1);
    pmpiprof_region_end("recurse");
}

static void names(void)
{
    char name[32];
    pmpiprof_region_begin("names");
    for (int i = 0; i < 6; i++) {
        snprintf(name, sizeof name, "part %d", i % 3 + world_rank());
        visit(name);
    }
    visit("part 1");

    snprintf(name, sizeof name, "copied");
    pmpiprof_region_begin(name);
    snprintf(name, sizeof name, "overwritten");
    REQUIRE(pmpiprof_region_end(name) == PMPIPROF_ERROR_NOT_OPEN);
    REQUIRE(pmpiprof_region_end("copied") == 0);

    static char huge[1 << 20];
    memset(huge, 'x', sizeof huge - 1);
    visit(huge);
    pmpiprof_region_end("names");
}

static void misuse(void)
{
    pmpiprof_region_begin("outer");
    errno = EDOM;
    REQUIRE(pmpiprof_region_begin(NULL) == PMPIPROF_ERROR_NAME);
    REQUIRE(pmpiprof_region_begin("") == PMPIPROF_ERROR_NAME);
    REQUIRE(pmpiprof_region_end(NULL) == PMPIPROF_ERROR_NAME);
    for (int i = 0; i < 3 && world_rank() == 1; i++)
        REQUIRE(pmpiprof_region_end("never begun") == PMPIPROF_ERROR_NOT_OPEN);
    pmpiprof_region_begin("forgotten");
    REQUIRE(pmpiprof_region_end("outer") == 0);
    visit("after misuse");
    REQUIRE(errno == EDOM);
}

static void times(void)
{
    pmpiprof_region_begin("parent");
    sleep_ms(20);
    for (int i = 1; i <= 3; i++) {
        pmpiprof_region_begin("child");
        sleep_ms(10L * i);
        pmpiprof_region_end("child");
    }
    MPI_Barrier(MPI_COMM_WORLD);
    pmpiprof_region_end("parent");
}

static void pause_and_resume(void)
{
    pmpiprof_region_begin("around pause");
    MPI_Pcontrol(0);
    visit("in pause");
    MPI_Barrier(MPI_COMM_WORLD);
    pmpiprof_region_begin("from pause");
    double start = MPI_Wtime();
    sleep_ms(300);
    if (world_rank() == 0)
        printf("paused %.9f\n", MPI_Wtime() - start);
    MPI_Pcontrol(1);
    pmpiprof_region_end("from pause");
    pmpiprof_region_end("around pause");
}

int main(int argc, char **argv)
{
    visit("before init");
    pmpiprof_region_begin("main");
    MPI_Init(&argc, &argv);
    names();
    misuse();
    recurse(3);
    times();
    double start = MPI_Wtime();
    pause_and_resume();
    if (world_rank() == 0)
        printf("around %.9f\n", MPI_Wtime() - start);
    MPI_Finalize();
    REQUIRE(pmpiprof_region_begin("too late") == PMPIPROF_ERROR_FINALIZED);
    REQUIRE(pmpiprof_region_end("main") == 0);
    return 0;
}
