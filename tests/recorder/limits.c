/* Call trees that are large, or past the limits. */
#include "tests/recorder/scenario.h"

enum { MANY = 1000, DEEP = 6000 };

static void visit_many(void)
{
    char name[32];
    for (int i = 0; i < MANY; i++) {
        snprintf(name, sizeof name, "%d", i);
        visit(name);
    }
}

static void wide(void)
{
    visit("early");
    visit_many();
    pmpiprof_region_begin("no room");
    MPI_Bcast((int[1]){0}, 1, MPI_INT, 0, MPI_COMM_WORLD);
    REQUIRE(pmpiprof_region_end("never begun") == PMPIPROF_ERROR_NOT_OPEN);
    REQUIRE(pmpiprof_region_end("no room") == 0);
    visit("early");
}

static void deep(void)
{
    for (int i = 0; i < DEEP; i++)
        REQUIRE(pmpiprof_region_begin("d") == 0);
    for (int i = 0; i < DEEP; i++)
        REQUIRE(pmpiprof_region_end("d") == 0);
    visit("after");
}

static void million(void)
{
    char name[32];
    for (int i = 0; i < MANY; i++) {
        snprintf(name, sizeof name, "%d", i);
        pmpiprof_region_begin(name);
        visit_many();
        pmpiprof_region_end(name);
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"wide", wide}, {"deep", deep}, {"million", million}, {0}};
    return run_scenario(argc, argv, scenarios);
}
