/* usage: partners SCENARIO...
 * Four ranks play each scenario in a region of its name, and take turns at being late. Each writes
 * to calls.RANK when it entered and left each call, by the clock that all share. */
#include <mpi.h>
#include <pmpiprof.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { RANKS = 4, STEPS = 4, ROOT = 1, DELAY_MS = 20, LARGE = 1 << 18 };

static int rank, step, partner;
static const char *scenario;
static FILE *diary;
static MPI_Comm halves, bridge, ring, twin;
static MPI_Win window;
static MPI_Request requests[2];
static int in[LARGE], out[LARGE];

static long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void note(const char *roles, long long entered)
{
    long long left = now();
    fprintf(diary, "%s %d %s %lld %lld\n", scenario, step, roles, entered, left);
}

#define NOTED(roles, statement)    \
    do {                           \
        long long entered = now(); \
        statement;                 \
        note(roles, entered);      \
    } while (0)

/* Others may need a call that posts, and a call that waits may need theirs. */
#define POSTS(statement) NOTED("posts", statement)
#define WAITS(statement) NOTED("waits", statement)
#define BLOCKS(statement) NOTED("posts,waits", statement)
#define ASIDE(statement) NOTED("aside", statement)

static bool is(const char *name)
{
    return strcmp(scenario, name) == 0;
}

static void wait_for_first(void)
{
    WAITS(MPI_Wait(requests, MPI_STATUS_IGNORE));
}

static void give(void)
{
    MPI_Comm world = MPI_COMM_WORLD;
    if (is("large")) {
        BLOCKS(MPI_Send(out, LARGE, MPI_INT, partner, 0, world));
    } else if (is("synchronous")) {
        BLOCKS(MPI_Ssend(out, 1, MPI_INT, partner, 0, world));
    } else if (is("nonblocking")) {
        POSTS(MPI_Issend(out, 1, MPI_INT, partner, 0, world, requests));
        wait_for_first();
    } else if (is("persistent")) {
        ASIDE(MPI_Ssend_init(out, 1, MPI_INT, partner, 0, world, requests));
        POSTS(MPI_Start(requests));
        wait_for_first();
        ASIDE(MPI_Request_free(requests));
    } else {
        BLOCKS(MPI_Send(out, 1, MPI_INT, partner, step, world));
    }
}

static void receive_after_probe(void)
{
    MPI_Message message;
    int found = 0;
    if (is("matched_probe")) {
        BLOCKS(MPI_Mprobe(partner, step, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE));
        POSTS(MPI_Mrecv(in, 1, MPI_INT, &message, MPI_STATUS_IGNORE));
        return;
    }
    if (is("probe"))
        WAITS(MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    else
        WAITS(while (!found) MPI_Iprobe(partner, step, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE));
    POSTS(MPI_Recv(in, 1, MPI_INT, partner, step, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
}

static void receive(void)
{
    MPI_Comm world = MPI_COMM_WORLD;
    int done = 0, index;
    if (strstr(scenario, "probe")) {
        receive_after_probe();
    } else if (is("persistent")) {
        ASIDE(MPI_Recv_init(in, 1, MPI_INT, partner, 0, world, requests));
        POSTS(MPI_Start(requests));
        wait_for_first();
        ASIDE(MPI_Request_free(requests));
    } else if (is("nonblocking")) {
        POSTS(MPI_Irecv(in, 1, MPI_INT, partner, 0, world, requests));
        WAITS(MPI_Waitany(1, requests, &index, MPI_STATUS_IGNORE));
    } else if (is("test_loop")) {
        POSTS(MPI_Irecv(in, 1, MPI_INT, partner, step, world, requests));
        WAITS(while (!done) MPI_Test(requests, &done, MPI_STATUS_IGNORE));
    } else {
        int from = is("wildcard") ? MPI_ANY_SOURCE : partner;
        BLOCKS(MPI_Recv(in, LARGE, MPI_INT, from, MPI_ANY_TAG, world, MPI_STATUS_IGNORE));
    }
}

static void message(void)
{
    (rank % 2 ? receive : give)();
}

/* The message that is sent first, and early, is received last. */
static void overtaking(void)
{
    MPI_Comm other = is("two_communicators") ? twin : MPI_COMM_WORLD;
    int tag = is("two_tags");
    if (rank % 2) {
        WAITS(MPI_Recv(in, 1, MPI_INT, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
        ASIDE(MPI_Recv(in, 1, MPI_INT, partner, tag, other, MPI_STATUS_IGNORE));
        return;
    }
    ASIDE(MPI_Isend(out, 1, MPI_INT, partner, tag, other, requests));
    usleep(DELAY_MS * 1000 / 2);
    POSTS(MPI_Isend(out, 1, MPI_INT, partner, 0, MPI_COMM_WORLD, requests + 1));
    ASIDE(MPI_Request_free(requests); MPI_Request_free(requests + 1));
}

static void shift(void)
{
    int next = (rank + 1) % RANKS, previous = (rank + RANKS - 1) % RANKS;
    MPI_Status statuses[2];
    if (is("sendrecv")) {
        BLOCKS(MPI_Sendrecv(out, 1, MPI_INT, next, 0, in, 1, MPI_INT, previous, 0, MPI_COMM_WORLD,
                            statuses));
        return;
    }
    POSTS(MPI_Irecv(in, 1, MPI_INT, previous, 0, MPI_COMM_WORLD, requests);
          MPI_Issend(out, 1, MPI_INT, next, 0, MPI_COMM_WORLD, requests + 1));
    WAITS(MPI_Waitall(2, requests, statuses));
}

static void collective(void)
{
    MPI_Comm comm = strstr(scenario, "halves") ? halves : MPI_COMM_WORLD;
    if (is("barrier"))
        BLOCKS(MPI_Barrier(comm));
    else if (is("alltoall"))
        BLOCKS(MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, comm));
    else if (is("bcast") || is("bcast_halves"))
        BLOCKS(MPI_Bcast(in, 1, MPI_INT, ROOT, comm));
    else if (is("scatter"))
        BLOCKS(MPI_Scatter(out, 1, MPI_INT, in, 1, MPI_INT, ROOT, comm));
    else if (is("reduce"))
        BLOCKS(MPI_Reduce(out, in, 1, MPI_INT, MPI_SUM, ROOT, comm));
    else if (is("gather"))
        BLOCKS(MPI_Gather(out, 1, MPI_INT, in, 1, MPI_INT, ROOT, comm));
    else if (is("scan"))
        BLOCKS(MPI_Scan(out, in, 1, MPI_INT, MPI_SUM, comm));
    else if (is("neighbours"))
        BLOCKS(MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, ring));
    else if (is("fence"))
        BLOCKS(MPI_Put(out, 1, MPI_INT, partner, 0, 1, MPI_INT, window); MPI_Win_fence(0, window));
    else
        BLOCKS(MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, comm));
}

static void nonblocking_collective(void)
{
    if (is("ibcast"))
        POSTS(MPI_Ibcast(in, 1, MPI_INT, ROOT, MPI_COMM_WORLD, requests));
    else
        POSTS(MPI_Iallreduce(out, in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, requests));
    wait_for_first();
}

/* Between the even ranks and the odd ones. World rank 1 is the first of the odd. */
static void across(void)
{
    int root = rank == ROOT ? MPI_ROOT : rank % 2 ? MPI_PROC_NULL : 0;
    if (is("bcast_across"))
        BLOCKS(MPI_Bcast(in, 1, MPI_INT, root, bridge));
    else if (is("reduce_across"))
        BLOCKS(MPI_Reduce(out, in, 1, MPI_INT, MPI_SUM, root, bridge));
    else
        BLOCKS(MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, bridge));
}

/* Rank 0 does not record its first message, so counting alone would pair each later one wrongly. */
static void paused(void)
{
    if (rank == 0 && step == 0)
        pmpiprof_pause();
    message();
    pmpiprof_resume();
}

static void *chatter(void *unused)
{
    int mine = 0, theirs;
    for (int i = 0; i <= step; i++)
        MPI_Sendrecv(&mine, 1, MPI_INT, partner, 0, &theirs, 1, MPI_INT, partner, 0, twin,
                     MPI_STATUS_IGNORE);
    return unused;
}

static void threads(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, chatter, NULL);
    message();
    pthread_join(thread, NULL);
}

static const struct {
    const char *names;
    void (*play)(void);
} scenarios[] = {
    {" eager large synchronous wildcard nonblocking persistent test_loop ", message},
    {" probe matched_probe probe_loop ", message},
    {" two_tags two_communicators ", overtaking},
    {" sendrecv waitall ", shift},
    {" barrier allreduce alltoall bcast scatter reduce gather scan neighbours fence ", collective},
    {" allreduce_halves bcast_halves ", collective},
    {" iallreduce ibcast ", nonblocking_collective},
    {" allreduce_across bcast_across reduce_across ", across},
    {" paused ", paused},
    {" threads ", threads},
};

static void play(void)
{
    char word[64];
    snprintf(word, sizeof word, " %s ", scenario);
    size_t found = 0;
    while (!strstr(scenarios[found].names, word))
        if (++found == sizeof scenarios / sizeof *scenarios)
            abort();
    for (step = 0; step < STEPS; step++) {
        MPI_Barrier(MPI_COMM_WORLD);
        if (step == rank)
            usleep(DELAY_MS * 1000);
        pmpiprof_region_begin(scenario);
        scenarios[found].play();
        pmpiprof_region_end(scenario);
    }
}

static void prepare(void)
{
    int size = RANKS, periodic = 1, *memory;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &halves);
    MPI_Intercomm_create(halves, 0, MPI_COMM_WORLD, 1 - rank % 2, 99, &bridge);
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 0, &ring);
    MPI_Comm_dup(MPI_COMM_WORLD, &twin);
    MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    MPI_Win_fence(0, window);
}

static void hang(void)
{
    char name[32];
    fclose(diary);
    snprintf(name, sizeof name, "pid.%d.%d", rank, getpid());
    fclose(fopen(name, "w"));
    MPI_Recv(in, 1, MPI_INT, partner, 77, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int provided, level = strcmp(argv[1], "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE;
    MPI_Init_thread(&argc, &argv, level, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    partner = rank ^ 1;
    char name[32];
    snprintf(name, sizeof name, "calls.%d", rank);
    diary = fopen(name, "w");
    prepare();
    for (int i = 1; i < argc; i++) {
        scenario = argv[i];
        (is("hang") ? hang : play)();
    }
    MPI_Win_free(&window);
    usleep((useconds_t)rank * DELAY_MS * 1000);
    fclose(diary);
    MPI_Finalize();
}
