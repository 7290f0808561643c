/* Splits its CPU time in known ways. PLUGINS names the folders of two libraries. */
#include "tests/sampling/spin.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

static volatile int returns; /* keeps calls from becoming jumps */

OWN_FRAME static void half(void)
{
    spin(0.005);
}

OWN_FRAME static void three_tenths(void)
{
    spin(0.003);
}

OWN_FRAME static void fifth(void)
{
    spin(0.002);
}

/* Each turn is as long as the default time between samples. */
OWN_FRAME static void solve(void)
{
    for (int i = 0; i < 200; i++) {
        half();
        three_tenths();
        fifth();
    }
}

OWN_FRAME static void *worker(void *unused)
{
    spin(0.2);
    return unused;
}

OWN_FRAME static void recurse(int depth) // NOLINT(misc-no-recursion)
{
    if (depth > 0)
        recurse(depth - 1);
    else
        spin(0.1);
    returns++;
}

static void run_plugin(const char *variable, const char *name)
{
    void *library = dlopen(getenv(variable), RTLD_NOW);
    REQUIRE(library != NULL);
    void *address = dlsym(library, name);
    void (*function)(double);
    memcpy(&function, &address, sizeof address);
    function(0.1);
    dlclose(library);
}

static void run_with_signals_blocked(void)
{
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    REQUIRE(pthread_create(&thread, NULL, worker, NULL) == 0);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_join(thread, NULL);
}

OWN_FRAME static void reduce(void)
{
    enum { COUNT = 1 << 18 };
    static double in[COUNT], out[COUNT];
    for (double end = cpu_seconds() + 0.2; cpu_seconds() < end;)
        MPI_Allreduce(in, out, COUNT, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
}

#define IN_REGION(name, work) (pmpiprof_region_begin(name), (work), pmpiprof_region_end(name))

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    IN_REGION("split", solve());
    IN_REGION("team", run_with_signals_blocked());
    IN_REGION("deep", recurse(1000));
    IN_REGION("mpi", reduce());
    IN_REGION("first", run_plugin("FIRST", "first_plugin"));
    IN_REGION("second", run_plugin("SECOND", "second_plugin"));
    IN_REGION("asleep", sleep_ms(200));
    MPI_Pcontrol(0);
    IN_REGION("paused", spin(0.1));
    MPI_Pcontrol(1);
    return MPI_Finalize();
}
