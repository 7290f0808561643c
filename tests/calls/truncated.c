/* Rank 0 completes receives whose messages are too long, through every Wait and Test function, and
 * prints what happens. Each call also has a receive that fits. `LATE` messages are sent once
 * rank 0 has left its last other call, so it is the call under test that finds them. */
#include <fcntl.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum form { WAIT, WAITALL, WAITANY, WAITSOME, TEST, TESTALL, TESTANY, TESTSOME, FORMS };
enum { PERSISTENT = 1, WITH_STATUSES = 2, LATE = 4, VARIANTS = 8 };

static MPI_Comm comm;

static int class_of(int code)
{
    int class;
    MPI_Error_class(code, &class);
    return class;
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature
static void handle(MPI_Comm *where, int *code, ...)
{
    printf(" handler of %s %d", *where == comm ? "its own" : "another", class_of(*code));
}

/* One call on the request that will fail. `*done` says whether it has ended. */
static int complete(enum form form, MPI_Request *request, MPI_Status *status, int *done)
{
    int index;
    MPI_Status *one = status ? status : MPI_STATUS_IGNORE;
    MPI_Status *many = status ? status : MPI_STATUSES_IGNORE;
    *done = 1;
    switch (form) {
    case WAIT:
        return MPI_Wait(request, one);
    case WAITALL:
        return MPI_Waitall(2, request - 1, many);
    case WAITANY:
        return MPI_Waitany(1, request, &index, one);
    case WAITSOME:
        return MPI_Waitsome(1, request, done, &index, many);
    case TEST:
        return MPI_Test(request, done, one);
    case TESTALL:
        return MPI_Testall(2, request - 1, done, many);
    case TESTANY:
        return MPI_Testany(1, request, &index, done, one);
    default:
        return MPI_Testsome(1, request, done, &index, many);
    }
}

static void receive(enum form form, int variant)
{
    static int data[3];
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Irecv(data, 1, MPI_INT, 1, 0, comm, &requests[0]);
    if (variant & PERSISTENT) {
        MPI_Recv_init(data + 1, 2, MPI_INT, 1, 0, comm, &requests[1]);
        MPI_Start(&requests[1]);
    } else {
        MPI_Irecv(data + 1, 2, MPI_INT, 1, 0, comm, &requests[1]);
    }
    MPI_Barrier(comm);
    if (variant & LATE)
        close(creat("ready", 0600));
    else
        MPI_Barrier(comm);
    printf("form %d, variant %d:", form, variant);
    int result = MPI_SUCCESS;
    for (int done = 0; !done && result == MPI_SUCCESS;)
        result = complete(form, &requests[1], variant & WITH_STATUSES ? statuses : NULL, &done);
    printf(" result %d, %s\n", class_of(result), requests[1] == MPI_REQUEST_NULL ? "null" : "kept");
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    if (requests[1] != MPI_REQUEST_NULL)
        MPI_Request_free(&requests[1]);
}

static void send(int variant)
{
    static const int data[8];
    MPI_Barrier(comm);
    while (variant & LATE && unlink("ready") != 0)
        usleep(1000);
    MPI_Send(data, 1, MPI_INT, 0, 0, comm);
    MPI_Send(data, 8, MPI_INT, 0, 0, comm);
    if (!(variant & LATE))
        MPI_Barrier(comm);
}

/* Errors go to a handler, or with the argument `return` are returned. With a number they are fatal,
 * and that variant of MPI_Waitall is all that runs. */
int main(int argc, char **argv)
{
    int rank;
    MPI_Errhandler handler;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_create_errhandler(handle, &handler);
    MPI_Comm handled[] = {comm, MPI_COMM_WORLD, MPI_COMM_SELF};
    bool is_fatal = argc > 1 && strcmp(argv[1], "return") != 0;
    for (int i = 0; i < 3 && !is_fatal; i++)
        MPI_Comm_set_errhandler(handled[i], argc > 1 ? MPI_ERRORS_RETURN : handler);
    for (int form = 0; form < FORMS; form++) {
        for (int variant = 0; variant < VARIANTS; variant++) {
            if (is_fatal && (form != WAITALL || variant != strtol(argv[1], NULL, 10)))
                continue;
            if (rank == 0)
                receive(form, variant);
            else
                send(variant);
        }
    }
    /* Open MPI's mpirun can hang if one rank aborts while the other is in MPI_Finalize. */
    MPI_Barrier(comm);
    return MPI_Finalize();
}
