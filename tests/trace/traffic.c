/* Scenarios for the timeline, named by the first argument. Within a scenario, messages that could
 * be confused differ in size, so a wrong arrow joins two sizes. */
#include <mpi.h>
#include <pmpiprof.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROOM = 256, LARGE = 1 << 16, STEPS = 20, THREADS = 3, PAUSE_MILLISECONDS = 200 };

static int rank, size, next, previous;
static const char out[ROOM];
static char in[4][ROOM];

static void send(int bytes, int to, int tag, MPI_Comm comm)
{
    MPI_Send(out, bytes, MPI_BYTE, to, tag, comm);
}

static void receive(int from, int tag, MPI_Comm comm)
{
    MPI_Recv(in[0], ROOM, MPI_BYTE, from, tag, comm, MPI_STATUS_IGNORE);
}

static void pass_on(int bytes)
{
    MPI_Sendrecv(out, bytes, MPI_BYTE, next, 0, in[0], ROOM, MPI_BYTE, previous, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void ring(long steps)
{
    for (long step = 0; step < steps; step++) {
        pmpiprof_region_begin("step");
        pass_on((int)(step % ROOM));
        pmpiprof_region_end("step");
    }
}

static void complete_backwards(void)
{
    MPI_Request requests[3];
    for (int i = 0; i < 3; i++)
        MPI_Irecv(in[i], ROOM, MPI_BYTE, i == 1 ? MPI_ANY_SOURCE : previous,
                  i == 2 ? MPI_ANY_TAG : 1, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < 3; i++)
        send(10 + i, next, 1, MPI_COMM_WORLD);
    for (int i = 3; i-- > 0;)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
}

static void persist(void)
{
    MPI_Request requests[4];
    for (int i = 0; i < 2; i++) {
        MPI_Recv_init(in[i], ROOM, MPI_BYTE, previous, 2, MPI_COMM_WORLD, &requests[i]);
        MPI_Send_init(out, 20 + i, MPI_BYTE, next, 2, MPI_COMM_WORLD, &requests[2 + i]);
    }
    for (int turn = 0; turn < 2; turn++) {
        MPI_Start(&requests[turn]);
        MPI_Start(&requests[1 - turn]);
        MPI_Startall(2, &requests[2]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    }
    for (int i = 0; i < 4; i++)
        MPI_Request_free(&requests[i]);
}

static void probe_first(void)
{
    MPI_Request requests[2];
    MPI_Message message;
    for (int i = 0; i < 2; i++)
        MPI_Isend(out, 30 + i, MPI_BYTE, next, 3, MPI_COMM_WORLD, &requests[i]);
    MPI_Mprobe(previous, 3, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    receive(previous, 3, MPI_COMM_WORLD);
    MPI_Mrecv(in[1], ROOM, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

enum { COMMUNICATORS = 8 };

/* All join ranks 0 and 1, in which the other of the two has the rank `peers[i]`. */
static void make_communicators(MPI_Comm comms[COMMUNICATORS], int peers[COMMUNICATORS])
{
    MPI_Comm own;
    MPI_Request request;
    MPI_Group world, group;
    /* Rank 0 has more communicators than the others. */
    MPI_Comm_split(MPI_COMM_WORLD, rank ? MPI_UNDEFINED : 0, 0, &own);
    if (rank == 0)
        MPI_Barrier(own);
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[0]);
    MPI_Comm_idup(MPI_COMM_WORLD, &comms[1], &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_split(comms[0], rank / 2, -rank, &comms[2]);
    if (rank > 1)
        return;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 2, (int[]){1, 0}, &group);
    MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &comms[3]);
    MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &comms[4]);
    for (int i = 5; i < 7; i++)
        MPI_Intercomm_create(rank ? MPI_COMM_SELF : own, 0, MPI_COMM_WORLD, 1 - rank, 9, &comms[i]);
    MPI_Comm_dup(comms[6], &comms[7]);
    for (int i = 0; i < COMMUNICATORS; i++)
        peers[i] = i < 2 ? 1 - rank : i < 5 ? rank : 0;
}

static void cross_communicators(void)
{
    MPI_Comm comms[COMMUNICATORS];
    MPI_Request requests[COMMUNICATORS];
    int peers[COMMUNICATORS];
    make_communicators(comms, peers);
    if (rank > 1)
        return;
    for (int i = 0; i < COMMUNICATORS; i++)
        MPI_Isend(out, 40 + i, MPI_BYTE, peers[i], 4, comms[i], &requests[i]);
    for (int i = COMMUNICATORS; i-- > 0;)
        receive(peers[i], 4, comms[i]);
    MPI_Waitall(COMMUNICATORS, requests, MPI_STATUSES_IGNORE);
}

static void forms(int crosses)
{
    void (*const parts[])(void) = {complete_backwards, persist, probe_first, cross_communicators};
    ring(STEPS);
    for (size_t i = 0; i < sizeof parts / sizeof *parts - !crosses; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        parts[i]();
    }
    MPI_Sendrecv(out, 50, MPI_BYTE, 0, 5, in[0], ROOM, MPI_BYTE, 0, 5, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
    static char large[LARGE];
    MPI_Sendrecv_replace(large, LARGE, MPI_BYTE, next, 6, previous, 6, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    send(1, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    const char *name = "q\"\\\n\x1b[0m</script>%s\xff";
    pmpiprof_region_begin(name);
    pmpiprof_region_end(name);
}

static void *work(void *barrier)
{
    char buffer[ROOM];
    pmpiprof_region_begin("worker");
    pthread_barrier_wait(barrier);
    for (int step = 0; step < STEPS; step++)
        MPI_Sendrecv(out, 1, MPI_BYTE, next, 0, buffer, ROOM, MPI_BYTE, previous, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    pmpiprof_region_end("worker");
    return NULL;
}

static void threads(void)
{
    pthread_t workers[THREADS];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&workers[i], NULL, work, &barrier);
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i], NULL);
}

/* Rank 0 alone pauses, and sends one message meanwhile. */
static void pause_one(void)
{
    const struct timespec pause = {.tv_nsec = PAUSE_MILLISECONDS * 1000000L};
    if (rank == 0) {
        send(1, 1, 0, MPI_COMM_WORLD);
        MPI_Pcontrol(0);
        send(2, 1, 0, MPI_COMM_WORLD);
        receive(1, 1, MPI_COMM_WORLD);
        nanosleep(&pause, NULL);
        MPI_Pcontrol(1);
        send(3, 1, 0, MPI_COMM_WORLD);
        return;
    }
    receive(0, 0, MPI_COMM_WORLD);
    receive(0, 0, MPI_COMM_WORLD);
    send(4, 0, 1, MPI_COMM_WORLD);
    receive(0, 0, MPI_COMM_WORLD);
}

static int kill_self(MPI_Comm comm, int key, void *value, void *context)
{
    (void)comm, (void)key, (void)value, (void)context;
    return raise(SIGKILL);
}

/* Rank 0 dies inside an MPI call, once rank 1 has recorded the whole ring. */
static void die(void)
{
    int key;
    ring(STEPS);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank)
        receive(0, 7, MPI_COMM_WORLD);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, kill_self, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
    MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
}

int main(int argc, char **argv)
{
    int provided, threaded = strcmp(argv[1], "threads") == 0;
    pmpiprof_region_begin("never ended");
    MPI_Init_thread(&argc, &argv, threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    pmpiprof_region_begin("main");
    if (threaded)
        threads();
    else if (strcmp(argv[1], "forms") == 0)
        forms(1);
    else if (strcmp(argv[1], "requests") == 0)
        forms(0);
    else if (strcmp(argv[1], "pause") == 0)
        pause_one();
    else if (strcmp(argv[1], "die") == 0)
        die();
    else
        ring(strtol(argv[1], NULL, 10));
    pmpiprof_region_end("main");
    return MPI_Finalize();
}
