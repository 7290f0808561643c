/* Most of the C API in one small solver, whose steps get slower as its mesh grows.
 *
 *   mpicc annotate.c -o annotate -lpmpiprof && PMPIPROF_OUTPUT=run1 mpirun -n 2 ./annotate
 *   h5-report loops run1; h5-report counters run1; h5-report intervals run1 */
#include <mpi.h>
#include <pmpiprof.h>
#include <stdio.h>

enum { STEPS = 40, CELLS_PER_STEP = 5000 };

static double relax(int cells)
{
    PMPIPROF_FUNCTION();
    double sum = 0;
    for (int cell = 1; cell <= cells; cell++)
        sum += 1.0 / cell;
    pmpiprof_counter_add("cells", cells);
    return sum;
}

static double step(int number)
{
    double own = relax(number * CELLS_PER_STEP), total;

    /* The sum is in flight while other regions begin and end, so it is an interval. */
    pmpiprof_interval in_flight;
    MPI_Request request;
    pmpiprof_interval_begin("sum in flight", &in_flight);
    MPI_Iallreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
    for (int level = 1; level <= 2; level++) {
        pmpiprof_region_beginf("level %d", level);
        own += relax(CELLS_PER_STEP / level);
        pmpiprof_region_endf("level %d", level);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    pmpiprof_interval_end(in_flight);
    return total + own;
}

int main(int argc, char **argv)
{
    if (argc > 1 && pmpiprof_configure(argv[1]) != PMPIPROF_SUCCESS)
        fprintf(stderr, "annotate: %s\n", pmpiprof_error_detail());
    MPI_Init(&argc, &argv);
    pmpiprof_metadata_set_int("steps", STEPS);
    pmpiprof_metadata_set_string("solver", "jacobi");

    pmpiprof_pause(); /* a warm-up that stays out of the profile */
    double result = step(1);
    pmpiprof_resume();

    pmpiprof_timer timer;
    pmpiprof_timer_init(&timer, PMPIPROF_CLOCK_WALL);
    pmpiprof_timer_start(&timer);
    pmpiprof_loop_begin("steps");
    for (int number = 1; number <= STEPS; number++) {
        pmpiprof_iteration_begin("steps");
        result += step(number);
    }
    pmpiprof_loop_end("steps");

    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        printf("result %.3f in %.3f s\n", result, pmpiprof_timer_read(&timer));
    MPI_Finalize();
    return 0;
}
