// An error handler throws out of an MPI call, and a static destructor ends MPI.
#include <cstdio>
#include <mpi.h>

namespace
{

struct Finalizer {
    ~Finalizer()
    {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Finalize();
    }
} finalizer;

void throw_error(MPI_Comm *, int *error, ...)
{
    throw *error;
}

} // namespace

int main()
{
    MPI_Init(nullptr, nullptr);
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(throw_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    int value = 0;
    try {
        MPI_Send(&value, 1, MPI_INT, 12345, 0, MPI_COMM_WORLD);
    } catch (int) {
        std::fputs("caught\n", stdout); // one write, so that the ranks' lines cannot mix
    }
    MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
}
