/* Counts an event of its own. */
#include "tests/recorder/scenario.h"

#include <papi.h>

int main(int argc, char **argv)
{
    int set = PAPI_NULL;
    long long count = 0;
    MPI_Init(&argc, &argv);
    REQUIRE(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    REQUIRE(PAPI_create_eventset(&set) == PAPI_OK);
    REQUIRE(PAPI_add_named_event(set, "perf::TASK-CLOCK") == PAPI_OK);
    REQUIRE(PAPI_start(set) == PAPI_OK);
    visit("work");
    REQUIRE(PAPI_stop(set, &count) == PAPI_OK);
    puts(count > 0 ? "counted" : "nothing");
    return MPI_Finalize();
}
