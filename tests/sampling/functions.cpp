// Built with -finstrument-functions.
#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include <mpi.h>
#include <pmpiprof.h>

#include <csetjmp>
#include <unistd.h>

namespace
{

volatile int sink;
std::jmp_buf escape;

struct Guard {
    Guard()
    {
        pmpiprof_region_begin("guarded");
    }
    ~Guard()
    {
        pmpiprof_region_end("guarded");
    }
};

} // namespace

void rare()
{
    usleep(20000);
}

void tiny(int turn)
{
    sink = turn;
    if (turn == 299999)
        rare();
}

void hot()
{
    for (int turn = 0; turn < 300000; turn++)
        tiny(turn);
}

int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

void talk()
{
    Guard guard;
    MPI_Barrier(MPI_COMM_WORLD);
}

void jump()
{
    std::longjmp(escape, 1);
}

void jumped_over()
{
    if (!setjmp(escape))
        jump();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    hot();
    sink = fibonacci(10);
    jumped_over();
    talk();
    talk();
    return MPI_Finalize();
}
