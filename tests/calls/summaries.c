/* Traffic whose sizes and communicators are known, with totals past 32 bits. One rank. */
#include <mpi.h>

static int out[256], in[256];

int main(int argc, char **argv)
{
    MPI_Comm comm;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_MAX, comm);
    MPI_Comm_set_name(comm, "halo");
    const int counts[] = {0, 1, 1, 255, 256};
    for (volatile int i = 0; i < 5; i++) {
        MPI_Irecv(in, 256, MPI_INT, 0, 0, comm, &request);
        MPI_Send(out, counts[i], MPI_INT, 0, 0, comm);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }

    /* A broadcast to no one touches no data, so the type may be larger than the memory. */
    MPI_Datatype huge;
    MPI_Type_contiguous(1 << 30, MPI_INT, &huge);
    MPI_Type_commit(&huge);
    MPI_Bcast(out, 3, huge, 0, MPI_COMM_SELF);
    MPI_Type_free(&huge);
    MPI_Comm_free(&comm);
    return MPI_Finalize();
}
