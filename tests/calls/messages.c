/* Every point-to-point call and every way to complete one. Two ranks. */
#include "tests/calls/tally.h"

enum { ROOM = 256, MANY = 600 };

static int other, out[ROOM], in[ROOM];
static MPI_Request request, pair[2];

static void post(int tag, MPI_Request *posted)
{
    MOVES(0, 0, FORM(MPI_Irecv), in, ROOM, MPI_INT, other, tag, WORLD, posted);
}

static void send(int count, int tag)
{
    MOVES(4 * count, 0, FORM(MPI_Send), out, count, MPI_INT, other, tag, WORLD);
    tally_message(other, 4 * count);
}

/* The blocking, nonblocking and persistent send of one mode, each to a receive that is ready. */
#define SEND_MODE(blocking, nonblocking, persistent, count)                                   \
    post(0, &request), MPI_Barrier(WORLD);                                                    \
    MOVES(4 * (count), 0, FORM(blocking), out, count, MPI_INT, other, 0, WORLD);              \
    MOVES(0, 4 * (count), MPI_Wait, &request, MPI_STATUS_IGNORE);                             \
    post(0, &pair[0]), MPI_Barrier(WORLD);                                                    \
    MOVES(4 * (count), 0, FORM(nonblocking), out, count, MPI_INT, other, 0, WORLD, &pair[1]); \
    MOVES(0, 4 * (count), MPI_Waitall, 2, pair, MPI_STATUSES_IGNORE);                         \
    post(0, &pair[0]), MPI_Barrier(WORLD);                                                    \
    MOVES(0, 0, FORM(persistent), out, count, MPI_INT, other, 0, WORLD, &pair[1]);            \
    MOVES(4 * (count), 0, MPI_Start, &pair[1]);                                               \
    MOVES(0, 4 * (count), MPI_Waitall, 2, pair, MPI_STATUSES_IGNORE);                         \
    MOVES(0, 0, MPI_Request_free, &pair[1]);                                                  \
    for (int i = 0; i < 3; i++)                                                               \
    tally_message(other, 4 * (count))

static void send_modes(void)
{
    static char space[1 << 16];
    MPI_Buffer_attach(space, sizeof space);
    SEND_MODE(MPI_Send, MPI_Isend, MPI_Send_init, 1);
    SEND_MODE(MPI_Bsend, MPI_Ibsend, MPI_Bsend_init, 2);
    SEND_MODE(MPI_Ssend, MPI_Issend, MPI_Ssend_init, 3);
    SEND_MODE(MPI_Rsend, MPI_Irsend, MPI_Rsend_init, 4);
}

static void receives(void)
{
    MPI_Status status;
    int found = 0, count;
    send(5, 1);
    MOVES(0, 0, MPI_Probe, other, 1, WORLD, &status);
    MOVES(0, 0, MPI_Iprobe, other, 1, WORLD, &found, MPI_STATUS_IGNORE);
    MOVES(0, 20, FORM(MPI_Recv), in, ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    REQUIRE(found && count == 5 && status.MPI_SOURCE == other && status.MPI_TAG == 1);

    MPI_Message message;
    send(6, 2);
    MOVES(0, 0, MPI_Mprobe, MPI_ANY_SOURCE, 2, WORLD, &message, MPI_STATUS_IGNORE);
    MOVES(0, 24, FORM(MPI_Mrecv), in, ROOM, MPI_INT, &message, MPI_STATUS_IGNORE);
    send(7, 3);
    for (found = 0; !found;)
        MOVES(0, 0, MPI_Improbe, other, 3, WORLD, &found, &message, MPI_STATUS_IGNORE);
    MOVES(0, 0, FORM(MPI_Imrecv), in, ROOM, MPI_INT, &message, &request);
    MOVES(0, 28, MPI_Wait, &request, MPI_STATUS_IGNORE);

    MOVES(0, 0, FORM(MPI_Recv_init), in, ROOM, MPI_INT, MPI_ANY_SOURCE, 4, WORLD, &pair[0]);
    MOVES(0, 0, FORM(MPI_Send_init), out, 8, MPI_INT, other, 4, WORLD, &pair[1]);
    for (int i = 0; i < 3; i++) {
        MOVES(32, 0, MPI_Startall, 2, pair);
        tally_message(other, 32);
        MOVES(0, 32, MPI_Waitall, 2, pair, MPI_STATUSES_IGNORE);
        MOVES(0, 0, MPI_Waitall, 2, pair, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&pair[0]), MPI_Request_free(&pair[1]);
}

static void exchanges(void)
{
    MOVES(4 * (rank + 1), 4 * (other + 1), FORM(MPI_Sendrecv), out, rank + 1, MPI_INT, other, 0, in,
          ROOM, MPI_INT, other, 0, WORLD, MPI_STATUS_IGNORE);
    tally_message(other, 4 * (rank + 1));
    MOVES(36, 36, FORM(MPI_Sendrecv_replace), out, 9, MPI_INT, other, 0, other, 0, WORLD,
          MPI_STATUS_IGNORE);
    tally_message(other, 36);
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
    MOVES(40, 0, FORM(MPI_Isendrecv), out, 10, MPI_INT, other, 0, in, ROOM, MPI_INT, other, 0,
          WORLD, &request);
/* MPICH leaves the status unset, and the profile has a warning. The ABI is tested with MPICH. */
#if defined(MPICH_NUMVERSION) || defined(MPI_ABI_VERSION)
    MOVES(0, 4 * ROOM, MPI_Wait, &request, MPI_STATUS_IGNORE);
#else
    MOVES(0, 40, MPI_Wait, &request, MPI_STATUS_IGNORE);
#endif
    tally_message(other, 40);
    MOVES(44, 0, FORM(MPI_Isendrecv_replace), out, 11, MPI_INT, other, 0, other, 0, WORLD,
          &request);
    MOVES(0, 44, MPI_Wait, &request, MPI_STATUS_IGNORE);
    tally_message(other, 44);

    MOVES(0, 0, MPI_Precv_init, in, 3, 4, MPI_INT, other, 0, WORLD, MPI_INFO_NULL, &pair[0]);
    MOVES(0, 0, MPI_Psend_init, out, 3, 4, MPI_INT, other, 0, WORLD, MPI_INFO_NULL, &pair[1]);
    for (int i = 0; i < 2; i++) {
        MOVES(48, 0, MPI_Startall, 2, pair);
        tally_message(other, 48);
        MOVES(0, 0, MPI_Pready_range, 0, 2, pair[1]);
        MOVES(0, 48, MPI_Waitall, 2, pair, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&pair[0]), MPI_Request_free(&pair[1]);
#endif
}

/* Each form first sees a receive that cannot complete yet, or one that is null. */
static void completions(void)
{
    int flag, index, done, indices[2];
    MPI_Status statuses[2];
    pair[0] = MPI_REQUEST_NULL;
    post(1, &pair[1]);
    MOVES(0, 0, MPI_Test, &pair[1], &flag, MPI_STATUS_IGNORE);
    MOVES(0, 0, MPI_Testall, 2, pair, &flag, MPI_STATUSES_IGNORE);
    MOVES(0, 0, MPI_Testany, 2, pair, &index, &flag, MPI_STATUS_IGNORE);
    MOVES(0, 0, MPI_Testsome, 2, pair, &done, indices, MPI_STATUSES_IGNORE);
    MPI_Barrier(WORLD);
    for (send(1, 1), flag = 0; !flag;)
        MOVES(0, flag ? 4 : 0, MPI_Test, &pair[1], &flag, MPI_STATUS_IGNORE);
    for (post(2, &pair[1]), send(2, 2), flag = 0; !flag;)
        MOVES(0, flag ? 8 : 0, MPI_Testall, 2, pair, &flag, statuses);
    for (post(3, &pair[1]), send(3, 3), flag = 0; !flag;)
        MOVES(0, flag ? 12 : 0, MPI_Testany, 2, pair, &index, &flag, MPI_STATUS_IGNORE);
    for (post(4, &pair[1]), send(4, 4), done = 0; !done;)
        MOVES(0, done ? 16 : 0, MPI_Testsome, 2, pair, &done, indices, MPI_STATUSES_IGNORE);
    post(5, &pair[1]), send(5, 5);
    MOVES(0, 20, MPI_Waitany, 2, pair, &index, statuses);
    post(6, &pair[1]), send(6, 6);
    MOVES(0, 24, MPI_Waitsome, 2, pair, &done, indices, statuses);
    REQUIRE(index == 1 && done == 1 && indices[0] == 1 && statuses[0].MPI_TAG == 6);
    MOVES(0, 0, MPI_Waitany, 2, pair, &index, MPI_STATUS_IGNORE);
    MOVES(0, 0, MPI_Waitsome, 2, pair, &done, indices, MPI_STATUSES_IGNORE);
    MOVES(0, 0, MPI_Waitall, 0, NULL, MPI_STATUSES_IGNORE);

    for (post(7, &request), send(7, 7), flag = 0; !flag;)
        MOVES(0, 0, MPI_Request_get_status, request, &flag, MPI_STATUS_IGNORE);
    MOVES(0, 28, MPI_Wait, &request, MPI_STATUS_IGNORE);
}

static void many_requests(void)
{
    static MPI_Request requests[MANY];
    static int values[MANY][2];
    int index;
    for (int i = 0; i < MANY; i++)
        MPI_Irecv(values[i], 2, MPI_INT, other, i, WORLD, &requests[i]);
    for (int i = 0; i < MANY; i++)
        send(1, i);
    MOVES(0, 4, MPI_Waitany, MANY, requests, &index, MPI_STATUS_IGNORE);
    MOVES(0, 4 * (MANY - 1), MPI_Waitall, MANY, requests, MPI_STATUSES_IGNORE);
}

static void nothing_moves(void)
{
    MPI_Request requests[3];
    MPI_Message message;
    MOVES(0, 0, FORM(MPI_Send), out, 3, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MOVES(0, 0, FORM(MPI_Recv), in, 3, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    MOVES(0, 0, FORM(MPI_Isend), out, 3, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    MOVES(0, 0, FORM(MPI_Irecv), in, 3, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    MOVES(0, 0, FORM(MPI_Send_init), out, 3, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[2]);
    MOVES(0, 0, MPI_Start, &requests[2]);
    MOVES(0, 0, MPI_Waitall, 3, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[2]);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, MPI_STATUS_IGNORE);
    MOVES(0, 0, FORM(MPI_Mrecv), in, 3, MPI_INT, &message, MPI_STATUS_IGNORE);
    post(999, &request);
    MPI_Cancel(&request);
    MOVES(0, 0, MPI_Wait, &request, MPI_STATUS_IGNORE);
}

/* Each round gets the handles of the round before, with another meaning. */
static void reused_handles(void)
{
    for (int round = 1; round <= 4; round++) {
        MPI_Comm comm;
        MPI_Datatype type;
        MPI_Comm_split(WORLD, 0, round % 2 ? -rank : rank, &comm);
        MPI_Type_vector(round, 1, 2, MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Irecv(in, 2, type, MPI_ANY_SOURCE, 0, comm, &request);
        MOVES(4 * round, 0, FORM(MPI_Send), out, 1, type, round % 2 ? rank : other, 0, comm);
        tally_message(other, 4 * round);
        MPI_Type_free(&type);
        MPI_Barrier(WORLD);
        MPI_Comm_free(&comm);
        MOVES(0, 4 * round, MPI_Wait, &request, MPI_STATUS_IGNORE);
    }
}

/* What is made in a pause counts once it is used after it, and nothing else of the pause does. */
static void pauses(void)
{
    MPI_Request posted_before;
    post(1, &posted_before);
    MPI_Pcontrol(0);
    MPI_Send(out, 1, MPI_INT, other, 1, WORLD);
    MPI_Wait(&posted_before, MPI_STATUS_IGNORE);
    MPI_Irecv(in, ROOM, MPI_INT, other, 2, WORLD, &pair[0]);
    MPI_Send_init(out, 2, MPI_INT, other, 2, WORLD, &pair[1]);
    MPI_Pcontrol(2);
    MPI_Sendrecv_replace(out, 3, MPI_INT, other, 3, other, 3, WORLD, MPI_STATUS_IGNORE);
    MPI_Pcontrol(1);
    MOVES(8, 0, MPI_Start, &pair[1]);
    tally_message(other, 8);
    MOVES(0, 8, MPI_Waitall, 2, pair, MPI_STATUSES_IGNORE);
    MPI_Request_free(&pair[1]);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    tally_open();
    other = 1 - rank;
    send_modes();
    receives();
    exchanges();
    completions();
    many_requests();
    nothing_moves();
    reused_handles();
    pauses();
    return MPI_Finalize();
}
