/* Calls to a runtime other than MPI, and work on its devices. The work takes whole seconds, which
 * no node of the host could hide. CMake builds it as tests/devices, for trying views as well:
 *
 *     mpirun -n 2 build/openmpi/tests/devices whole */
#include "tests/recorder/pretend_device.h"
#include "tests/recorder/scenario.h"

#include <pthread.h>
#include <signal.h>

#define SECOND UINT64_C(1000000000)

enum { KERNELS = 3, COPY = KERNELS, IN_PAUSE, WORKS };

static struct pretend_work works[WORKS];

static void meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void nap(void)
{
    sleep_ms(100);
}

static void reduce_with_call(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    pretend_call("inside MPI", false, NULL);
}

static void make_calls(void)
{
    static const char *const names[] = {"first", "second", "first"};
    for (volatile int i = 0; i < 3; i++)
        pretend_call(names[i], false, NULL);
    pretend_call("exchange", false, meet);
    pretend_call("synchronize", true, nap);
    meet();

    MPI_Op op;
    int in = 0, out = 0;
    MPI_Op_create(reduce_with_call, 1, &op);
    MPI_Reduce_local(&in, &out, 1, MPI_INT, op);
    MPI_Op_free(&op);
}

/* Kernel i starts 10 * i seconds from now, and takes i + 1 seconds for each rank up to this one. */
static void launch_all(void)
{
    struct timespec date;
    clock_gettime(CLOCK_REALTIME, &date);
    uint64_t now = (uint64_t)date.tv_sec * SECOND + (uint64_t)date.tv_nsec;
    uint64_t unit = SECOND * (uint64_t)(world_rank() + 1);
    for (volatile unsigned i = 0; i < KERNELS; i++) {
        works[i] = (struct pretend_work){
            .name = "stencil", .start = now + 10 * SECOND * i, .length = unit * (i + 1)};
        pretend_launch(&works[i]);
    }
    works[COPY] = (struct pretend_work){
        .name = "copy", .stream = 7, .start = now + 5, .length = SECOND + 1, .bytes = 4096};
    pretend_launch(&works[COPY]);
    works[IN_PAUSE] = (struct pretend_work){.name = "in a pause", .start = now, .length = 1};
    MPI_Pcontrol(0);
    pretend_launch(&works[IN_PAUSE]);
    MPI_Pcontrol(1);
}

static void *report_first_two(void *unused)
{
    pretend_report(&works[1]);
    pretend_report(&works[0]);
    return unused;
}

static void whole(void)
{
    OK(pmpiprof_region_begin("step"));
    launch_all();
    OK(pmpiprof_region_end("step"));
    make_calls();

    pthread_t thread;
    OK(pmpiprof_region_begin("later"));
    REQUIRE(pthread_create(&thread, NULL, report_first_two, NULL) == 0);
    errno = EDOM;
    pretend_report(&works[2]);
    pretend_report(&works[IN_PAUSE]);
    REQUIRE(errno == EDOM);
    pthread_join(thread, NULL);
    MPI_Pcontrol(0);
    pretend_report(&works[COPY]);
    MPI_Pcontrol(1);
    OK(pmpiprof_region_end("later"));
}

static void killed(void)
{
    whole();
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {{"whole", whole}, {"killed", killed}, {0}};
    return run_scenario(argc, argv, scenarios);
}
