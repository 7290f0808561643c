// Spends a fixed CPU time in two functions. One leaves its work to a function with no loop.
#include <ctime>
#include <mpi.h>

static volatile double sink = 3;

static double cpu_seconds()
{
    timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}

__attribute__((noinline)) void tiny()
{
    sink = 1 / (1 / (1 / (1 / (1 / (1 / sink)))));
}

__attribute__((noinline)) void delegate(const char *, int)
{
    for (double end = cpu_seconds() + 0.2; cpu_seconds() < end;)
        for (int i = 0; i < 20000; i++)
            tiny();
}

template <typename A, typename B> struct Grid {
    __attribute__((noinline)) void operator()(A *, B)
    {
        for (double end = cpu_seconds() + 0.4; cpu_seconds() < end;)
            for (int i = 0; i < 200000; i++)
                sink = 1 / sink;
    }
};

__attribute__((noinline)) void drive()
{
    delegate("", 0);
    Grid<double, int>()(nullptr, 0);
    sink = 3;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    drive();
    return MPI_Finalize();
}
