/* Completes a receive inside MPI_Finalize, from a callback, as libraries do. */
#include <mpi.h>
#include <stddef.h>

static MPI_Request request;
static int value;

static int on_self_freed(MPI_Comm comm, int key, void *attribute, void *context)
{
    (void)comm, (void)key, (void)attribute, (void)context;
    return MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(void)
{
    int key, out = 1;
    MPI_Init(NULL, NULL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_self_freed, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Irecv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Send(&out, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    return MPI_Finalize();
}
