/* Receives 4 and 4,000 bytes from itself, and waits for them as a program with mpi_f08 does. */
#include <mpi.h>

int MPI_Novelty(void);
void mpi_waitany_f08_(const int *count, int *requests, int *index, void *status, int *error);

int main(int argc, char **argv)
{
    static int out[1000], in[2][1000];
    int requests[2], index, error;
    MPI_Status status;
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 2; i++) {
        MPI_Request request;
        MPI_Irecv(in[i], 1000, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
        MPI_Send(out, i ? 1000 : 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        requests[i] = MPI_Request_c2f(request);
    }
    for (int i = 0; i < 2; i++)
        mpi_waitany_f08_(&(int){2}, requests, &index, &status, &error);
    return MPI_Novelty() || MPI_Finalize();
}
