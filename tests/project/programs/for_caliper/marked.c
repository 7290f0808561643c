#include <caliper/cali.h>
#include <mpi.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    CALI_MARK_BEGIN("meet");
    MPI_Barrier(MPI_COMM_WORLD);
    CALI_MARK_END("meet");
    return MPI_Finalize();
}
