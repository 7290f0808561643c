/* After MPI_Finalize, every rank but the first does what the argument names, twice. Kokkos's events
 * are given as Kokkos gives them. */
#include <mpi.h>
#include <pmpiprof.h>
#include <stdint.h>
#include <string.h>

void kokkosp_begin_fence(const char *name, uint32_t device, uint64_t *id);
void kokkosp_end_fence(uint64_t id);
void kokkosp_push_profile_region(const char *name);
void kokkosp_pop_profile_region(void);

static void fence(const char *name)
{
    uint64_t id;
    kokkosp_begin_fence(name, 0, &id);
    kokkosp_end_fence(id);
}

static void act(const char *what)
{
    pmpiprof_interval interval;
    if (strcmp(what, "fence") == 0)
        fence("late");
    if (strcmp(what, "tidying") == 0)
        fence("Kokkos::finalize: fence on finalization");
    if (strcmp(what, "pushed") == 0) {
        kokkosp_push_profile_region("late");
        kokkosp_pop_profile_region();
    }
    if (strcmp(what, "region") == 0 || strcmp(what, "paused") == 0)
        pmpiprof_region_begin("late");
    if (strcmp(what, "interval") == 0)
        pmpiprof_interval_begin("late", &interval);
    if (strcmp(what, "counter") == 0)
        pmpiprof_counter_add("late", 1);
    if (strcmp(what, "parallel") == 0) {
#pragma omp parallel num_threads(2)
        (void)*(volatile const char *)what;
    }
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    pmpiprof_region_begin("around");
    if (strcmp(argv[1], "paused") == 0)
        pmpiprof_pause();
    MPI_Finalize();
    for (int turn = 0; rank > 0 && turn < 2; turn++)
        act(argv[1]);
    return pmpiprof_region_end("around");
}
