/* Each kind of operation that has a link, on four ranks. The argument names a scene. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, partner, data[64], more[64];

/* Ranks 0 and 2 send, and 1 and 3 receive. */
static void blocking(void)
{
    for (int i = 0; i < 2; i++) {
        if (rank % 2 == 0)
            MPI_Send(data, 1, MPI_INT, partner, 5, WORLD);
        else
            MPI_Recv(data, 1, MPI_INT, i ? MPI_ANY_SOURCE : partner, MPI_ANY_TAG, WORLD, IGNORE);
    }
    MPI_Sendrecv(data, 1, MPI_INT, partner, 6, more, 1, MPI_INT, partner, 6, WORLD, IGNORE);
    MPI_Send(data, 1, MPI_INT, MPI_PROC_NULL, 5, WORLD);
}

static void nonblocking(void)
{
    MPI_Request requests[2];
    MPI_Irecv(more, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[0]);
    MPI_Issend(data, 1, MPI_INT, partner, 7, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Issend(data, 1, MPI_INT, partner, 7, WORLD, &requests[1]);
    MPI_Request_free(&requests[1]);
    MPI_Recv(more, 1, MPI_INT, partner, 7, WORLD, IGNORE);
    MPI_Irecv(more, 1, MPI_INT, partner, 99, WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], IGNORE);
}

static void persistent(void)
{
    MPI_Request requests[2];
    MPI_Recv_init(more, 1, MPI_INT, partner, 8, WORLD, &requests[0]);
    MPI_Send_init(data, 1, MPI_INT, partner, 8, WORLD, &requests[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void probes(void)
{
    for (int i = 0; i < 4 && rank % 2 == 0; i++)
        MPI_Send(data, 1, MPI_INT, partner, 9, WORLD);
    if (rank % 2 == 0)
        return;
    MPI_Message first, second;
    MPI_Request request;
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE);
    MPI_Recv(data, 1, MPI_INT, partner, 9, WORLD, IGNORE);
    for (int found = 0; !found;)
        MPI_Iprobe(partner, MPI_ANY_TAG, WORLD, &found, IGNORE);
    MPI_Recv(data, 1, MPI_INT, partner, 9, WORLD, IGNORE);
    MPI_Mprobe(partner, 9, WORLD, &first, IGNORE);
    for (int found = 0; !found;)
        MPI_Improbe(partner, 9, WORLD, &found, &second, IGNORE);
    MPI_Mrecv(data, 1, MPI_INT, &second, IGNORE);
    MPI_Imrecv(data, 1, MPI_INT, &first, &request);
    MPI_Wait(&request, IGNORE);
}

static void collectives(void)
{
    MPI_Request request;
    MPI_Barrier(WORLD);
    MPI_Bcast(data, 1, MPI_INT, 1, WORLD);
    MPI_Scatter(data, 1, MPI_INT, more, 1, MPI_INT, 2, WORLD);
    MPI_Reduce(data, more, 1, MPI_INT, MPI_SUM, 3, WORLD);
    MPI_Ibcast(&data[8], 1, MPI_INT, 2, WORLD, &request);
    MPI_Gather(data, 1, MPI_INT, more, 1, MPI_INT, 0, WORLD);
    MPI_Wait(&request, IGNORE);
    MPI_Scan(data, more, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Exscan(data, more, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Alltoall(data, 1, MPI_INT, more, 1, MPI_INT, WORLD);
}

/* The halves are {2, 0} and {3, 1}, in that order. */
static void communicators(void)
{
    MPI_Comm half, both;
    MPI_Comm_split(WORLD, rank % 2, -rank, &half);
    MPI_Bcast(data, 1, MPI_INT, 0, half);
    MPI_Intercomm_create(half, 0, WORLD, rank % 2 ? 2 : 3, 1, &both);
    MPI_Barrier(both);
    MPI_Bcast(data, 1, MPI_INT, rank % 2 ? 1 : rank == 0 ? MPI_ROOT : MPI_PROC_NULL, both);
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

static void neighbours(void)
{
    MPI_Comm line, ring;
    MPI_Request request;
    MPI_Cart_create(WORLD, 1, (int[]){4}, (int[]){0}, 0, &line);
    MPI_Neighbor_allgather(data, 1, MPI_INT, more, 1, MPI_INT, line);
    MPI_Graph_create(WORLD, 4, (int[]){2, 4, 6, 8}, (int[]){1, 3, 0, 2, 1, 3, 0, 2}, 0, &ring);
    MPI_Ineighbor_alltoall(data, 1, MPI_INT, more, 1, MPI_INT, ring, &request);
    MPI_Wait(&request, IGNORE);
}

static void venues(void)
{
    MPI_Win window;
    MPI_File file;
    MPI_Win_create(data, sizeof data, 1, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_File_open(WORLD, "file", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 4L * rank, data, 1, MPI_INT, IGNORE);
    MPI_File_read_at(file, 4L * rank, data, 1, MPI_INT, IGNORE);
    MPI_File_read_at_all(file, 4L * rank, data, 1, MPI_INT, IGNORE);
    MPI_File_close(&file);
    MPI_Barrier(WORLD);
}

static void standing(void)
{
#if MPI_VERSION >= 4
    MPI_Request requests[2], parts;
    MPI_Barrier_init(WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Bcast_init(data, 1, MPI_INT, 3, WORLD, MPI_INFO_NULL, &requests[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Start(&requests[i == 1]);
        MPI_Wait(&requests[i == 1], IGNORE);
    }
    if (rank % 2 == 0)
        MPI_Psend_init(more, 2, 1, MPI_INT, partner, 4, WORLD, MPI_INFO_NULL, &parts);
    else
        MPI_Precv_init(more, 2, 1, MPI_INT, partner, 4, WORLD, MPI_INFO_NULL, &parts);
    MPI_Start(&parts);
    if (rank % 2 == 0)
        MPI_Pready_range(0, 1, parts);
    MPI_Wait(&parts, IGNORE);
    MPI_Request_free(&parts);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
#endif
}

/* Only rank 0 pauses. */
static void pause_once(void)
{
    MPI_Barrier(WORLD);
    MPI_Pcontrol(rank != 0);
    MPI_Barrier(WORLD);
    usleep(300000);
    MPI_Pcontrol(1);
    MPI_Barrier(WORLD);
}

static void *exchange(void *unused)
{
    MPI_Sendrecv(data, 1, MPI_INT, partner, 3, more, 1, MPI_INT, partner, 3, WORLD, IGNORE);
    return unused;
}

static void threads(void)
{
    pthread_t thread;
    exchange(NULL);
    pthread_create(&thread, NULL, exchange, NULL);
    pthread_join(thread, NULL);
    exchange(NULL);
}

static int on_free(MPI_Comm comm, int key, void *value, void *context)
{
    (void)comm, (void)key, (void)value, (void)context;
    exchange(NULL);
    return MPI_SUCCESS;
}

static void callback(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_free, &key, NULL);
    MPI_Comm_set_attr(WORLD, key, NULL);
    MPI_Comm_delete_attr(WORLD, key);
    exchange(NULL);
}

static void cheap_calls(int count)
{
    for (int i = 0; i < count; i++)
        MPI_Sendrecv(data, 1, MPI_INT, 0, 1, more, 1, MPI_INT, 0, 1, MPI_COMM_SELF, IGNORE);
}

/* Among very many cheap calls, the odd ranks wait once in a call and once in a spin. */
static void buried(void)
{
    MPI_Request request;
    cheap_calls(100000);
    for (int tag = 1; tag <= 2; tag++) {
        MPI_Barrier(WORLD);
        if (rank % 2 == 0) {
            usleep(200000);
            MPI_Send(data, 1, MPI_INT, partner, tag, WORLD);
        } else if (tag == 1) {
            MPI_Recv(data, 1, MPI_INT, partner, tag, WORLD, IGNORE);
        } else {
            MPI_Irecv(data, 1, MPI_INT, partner, tag, WORLD, &request);
            for (int done = 0; !done;)
                MPI_Test(&request, &done, IGNORE);
        }
        cheap_calls(100000);
    }
}

static void killed(void)
{
    buried();
    raise(SIGKILL);
}

int main(int count, char **words)
{
#define SCENE(name) \
    {               \
#name, name \
    }
    const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(blocking),    SCENE(nonblocking),   SCENE(persistent), SCENE(probes),
                  SCENE(collectives), SCENE(communicators), SCENE(neighbours), SCENE(venues),
                  SCENE(standing),    SCENE(pause_once),    SCENE(threads),    SCENE(callback),
                  SCENE(buried),      SCENE(killed)};
    int level = strcmp(words[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(&count, &words, level, &level);
    PMPI_Comm_rank(WORLD, &rank);
    partner = rank ^ 1;
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(words[1], scenes[i].name) == 0)
            scenes[i].play();
    PMPI_Barrier(WORLD);
    MPI_Finalize();
    return 0;
}
