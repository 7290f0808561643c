/* Calls that fail. It prints each error, and each visit to its handler. One rank. */
#include <mpi.h>
#include <setjmp.h>
#include <stdio.h>

#define WORLD MPI_COMM_WORLD
#define TRY(call) report(#call, call)

static jmp_buf escape;
static int escapes, out[8], in[8];

static void report(const char *what, int code)
{
    int class;
    MPI_Error_class(code, &class);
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
    TRY(MPI_Waitall(2, NULL, MPI_STATUSES_IGNORE));
    TRY(MPI_Request_free(NULL));
    TRY(MPI_Comm_free(&no_comm));
    TRY(MPI_Type_free(&no_type));
}

/* Of each two messages, the second is too long for its receive. */
static void truncated_messages(void)
{
    MPI_Request pair[2];
    MPI_Irecv(in, 2, MPI_INT, 0, 0, WORLD, &pair[0]);
    MPI_Irecv(&in[2], 2, MPI_INT, 0, 0, WORLD, &pair[1]);
    MPI_Rsend(out, 1, MPI_INT, 0, 0, WORLD);
    MPI_Rsend(out, 3, MPI_INT, 0, 0, WORLD);
    TRY(MPI_Waitall(2, pair, MPI_STATUSES_IGNORE));
    MPI_Irecv(in, 2, MPI_INT, 0, 0, WORLD, &pair[0]);
    MPI_Rsend(out, 3, MPI_INT, 0, 0, WORLD);
    TRY(MPI_Wait(&pair[0], MPI_STATUS_IGNORE));
}

int main(int argc, char **argv)
{
    MPI_Errhandler handler;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_create_errhandler(handle, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    bad_arguments();
    truncated_messages();

    MPI_Irecv(in, 1, MPI_INT, 0, 1, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Rsend(out, 1, MPI_INT, 0, 1, WORLD);

    escapes = 1;
    if (!setjmp(escape))
        MPI_Ssend(out, 1, MPI_INT, 7, 0, WORLD);
    MPI_Scan(out, in, 2, MPI_INT, MPI_MAX, WORLD);
    return MPI_Finalize();
}
