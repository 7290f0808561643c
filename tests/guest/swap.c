/* Two ranks swap 40 bytes five times. With -DUNSEEN, two of the waits go to PMPI. */
#include <mpi.h>

int main(int argc, char **argv)
{
    int rank, out[10] = {0}, in[10];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Pcontrol(7, "swapping");
    for (int i = 0; i < 5; i++) {
        MPI_Request request;
        MPI_Irecv(in, 10, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
        MPI_Send(out, 10, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
#ifdef UNSEEN
        if (i == 1 || i == 2) {
            PMPI_Wait(&request, MPI_STATUS_IGNORE);
            continue;
        }
#endif
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
