/* Calls that fail. Rank 0 of two prints each error, and each visit to its handler. */
#include <mpi.h>
#include <setjmp.h>
#include <stdio.h>

#define WORLD MPI_COMM_WORLD
#define TRY(call) report(#call, call)

static jmp_buf escape;
static int rank, escapes, out[8], in[8];

static void report(const char *what, int code)
{
    int class;
    MPI_Error_class(code, &class);
    if (rank == 0)
        printf("%s: %d\n", what, class);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature
static void handle(MPI_Comm *comm, int *code, ...)
{
    report(*comm == WORLD ? "handler of the world" : "another handler", *code);
    if (escapes)
        longjmp(escape, 1);
}

static void bad_arguments(void)
{
    MPI_Request request;
    MPI_Comm no_comm = MPI_COMM_NULL;
    MPI_Datatype no_type = MPI_DATATYPE_NULL;
    TRY(MPI_Send(out, 1, MPI_INT, 7, 0, WORLD));
    TRY(MPI_Send(out, -1, MPI_INT, 0, 0, WORLD));
    TRY(MPI_Send(out, 1, no_type, 0, 0, WORLD));
    TRY(MPI_Send(out, 1, MPI_INT, 0, 0, no_comm));
    TRY(MPI_Recv(in, 1, MPI_INT, -77, 0, WORLD, MPI_STATUS_IGNORE));
    TRY(MPI_Isend(out, 1, MPI_INT, 0, -5, WORLD, &request));
    TRY(MPI_Bcast(out, 1, MPI_INT, 7, WORLD));
    TRY(MPI_Allreduce(out, in, 1, MPI_INT, MPI_OP_NULL, WORLD));
    TRY(MPI_Barrier(no_comm));
    TRY(MPI_Wait(NULL, MPI_STATUS_IGNORE));
    TRY(MPI_Waitall(-1, &request, MPI_STATUSES_IGNORE));
#ifndef MPI_ABI_VERSION /* MPICH converts the handles before it checks them, and crashes */
    TRY(MPI_Waitall(2, NULL, MPI_STATUSES_IGNORE));
#endif
    TRY(MPI_Request_free(NULL));
    TRY(MPI_Comm_free(&no_comm));
    TRY(MPI_Type_free(&no_type));
}

/* All messages but the first are too long for their receives. */
static void truncated_messages(void)
{
    MPI_Request requests[3];
    int other = 1 - rank;
    for (int i = 0; i < 3; i++)
        MPI_Irecv(&in[2 * i], 2, MPI_INT, other, 0, WORLD, &requests[i]);
    MPI_Barrier(WORLD);
    MPI_Rsend(out, 1, MPI_INT, other, 0, WORLD);
    MPI_Rsend(out, 3, MPI_INT, other, 0, WORLD);
    MPI_Rsend(out, 3, MPI_INT, other, 0, WORLD);
    MPI_Barrier(WORLD);
    TRY(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    TRY(MPI_Wait(&requests[2], MPI_STATUS_IGNORE));
}

/* With an argument, errors go to the handler. Without, they are only returned. */
int main(int argc, char **argv)
{
    MPI_Errhandler handler;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_create_errhandler(handle, &handler);
    MPI_Comm_set_errhandler(WORLD, argc > 1 ? handler : MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, argc > 1 ? handler : MPI_ERRORS_RETURN);
    bad_arguments();
    truncated_messages();

    MPI_Irecv(in, 1, MPI_INT, rank, 1, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Rsend(out, 1, MPI_INT, rank, 1, WORLD);

    MPI_Comm_set_errhandler(WORLD, handler);
    escapes = 1;
    if (!setjmp(escape))
        MPI_Ssend(out, 1, MPI_INT, 7, 0, WORLD);
    MPI_Scan(out, in, 2, MPI_INT, MPI_MAX, WORLD);
    return MPI_Finalize();
}
