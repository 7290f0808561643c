/* Requests that one thread starts and another ends, in each way there is. One rank.
 * Every receive has room for MOST bytes, and each case has a size of its own for its messages. */
#include "tests/calls/tally.h"

#include <pthread.h>

enum { MOST = 64, MANY = 40 };

static char out[MOST], in[MANY][MOST];
static MPI_Request requests[MANY];
static MPI_Message message;

static void *run(void *work)
{
    (*(void (**)(void))work)();
    return NULL;
}

/* The thread has ended when this returns, and the next one takes over its records. */
static void on_thread(void (*work)(void))
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, run, &work) == 0);
    pthread_join(thread, NULL);
}

static void post(int index)
{
    MPI_Irecv(in[index], MOST, MPI_CHAR, 0, index, WORLD, &requests[index]);
}

static void send_to(int index, int bytes)
{
    MPI_Send(out, bytes, MPI_CHAR, 0, index, WORLD);
}

static void post_first(void)
{
    post(0);
}

static void post_many(void)
{
    for (int i = 0; i < MANY; i++)
        post(i);
}

static void wait_first(void)
{
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

static void left_open(void)
{
    on_thread(post_first);
    send_to(0, 1);
    wait_first();
    on_thread(post_first);
    send_to(0, 2);
    on_thread(wait_first);
    on_thread(post_many);
    for (int i = 0; i < MANY; i++)
        send_to(i, 3);
    MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE);
}

static int poll_many(void)
{
    int done, indices[MANY];
    MPI_Testsome(MANY, requests, &done, indices, MPI_STATUSES_IGNORE);
    return done;
}

static void poll_in_vain(void)
{
    REQUIRE(poll_many() == 0);
}

/* The array does not change from poll to poll, but the thread that has its requests does. */
static void polled(void)
{
    post_many();
    for (int round = 0; round < 3; round++) {
        poll_in_vain();
        poll_in_vain();
        on_thread(poll_in_vain);
    }
    for (int i = 0; i < MANY; i++) {
        send_to(i, 5);
        while (poll_many() == 0)
            continue;
        if (i == 0)
            on_thread(post_first);
    }
    send_to(0, 5);
    for (int flag = 0; !flag;)
        MPI_Test(&requests[0], &flag, MPI_STATUS_IGNORE);
}

static void cancel_first(void)
{
    MPI_Cancel(&requests[0]);
    wait_first();
}

static void free_first(void)
{
    MPI_Request_free(&requests[0]);
}

/* What was known about the handle must not stick to its next use. */
static void dropped(void)
{
    post_first();
    on_thread(cancel_first);
    post(1);
    MPI_Issend(out, 7, MPI_CHAR, 0, 1, WORLD, &requests[0]);
    on_thread(free_first);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    on_thread(post_many);
    for (int i = 0; i < MANY; i++)
        send_to(i, 7);
    for (int i = 0, index; i < MANY; i++)
        MPI_Waitany(MANY, requests, &index, MPI_STATUS_IGNORE);
}

static void start_first(void)
{
    MPI_Start(&requests[0]);
}

static void persistent(void)
{
    MPI_Recv_init(in[0], MOST, MPI_CHAR, 0, 0, WORLD, &requests[0]);
    on_thread(start_first);
    send_to(0, 11);
    wait_first();
    start_first();
    send_to(0, 11);
    on_thread(wait_first);
    free_first();
}

static void receive_matched(void)
{
    MPI_Imrecv(in[0], MOST, MPI_CHAR, &message, &requests[0]);
}

static void matched(void)
{
    MPI_Isend(out, 13, MPI_CHAR, 0, 0, WORLD, &requests[1]);
    MPI_Mprobe(0, 0, WORLD, &message, MPI_STATUS_IGNORE);
    on_thread(receive_matched);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static MPI_Request freed;
static MPI_Comm other;
static void (*meanwhile)(void);

/* MPI has freed the receive, and the wrapper around this callback has not counted it yet. */
static int query(void *unused, MPI_Status *status)
{
    void (*work)(void) = meanwhile;
    meanwhile = NULL;
    if (work)
        work();
    return unused ? MPI_ERR_OTHER : MPI_Status_set_cancelled(status, 0);
}

static int release(void *unused)
{
    return unused ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static int cancel(void *unused, int is_complete)
{
    (void)is_complete;
    return release(unused);
}

static MPI_Request generalized(void)
{
    MPI_Request request;
    MPI_Grequest_start(query, release, cancel, NULL, &request);
    MPI_Grequest_complete(request);
    return request;
}

static void wait_around(void (*work)(void))
{
    post(1);
    send_to(1, 17);
    MPI_Request pair[2] = {freed = requests[1], generalized()};
    meanwhile = work;
    MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
    REQUIRE(!meanwhile);
}

/* On another communicator, so that a mix-up of the two receives shows. */
static void reuse(void)
{
    MPI_Irecv(in[0], MOST, MPI_CHAR, 0, 0, other, &requests[0]);
    /* No MPI has to reuse the handle so soon, and MPICH 5 does not. Debian's two do. */
    REQUIRE(requests[0] == freed || MPI_VERSION >= 5);
    MPI_Send(out, 19, MPI_CHAR, 0, 0, other);
}

static void reuse_and_hand_on(void)
{
    reuse();
    on_thread(wait_first);
}

static void reuse_on_thread(void)
{
    on_thread(reuse_and_hand_on);
}

static void reused(void)
{
    MPI_Comm_dup(WORLD, &other);
    wait_around(reuse_on_thread);
    wait_around(reuse);
    wait_first();
}

static void reused_in_pause(void)
{
    MPI_Pcontrol(0);
    wait_around(reuse);
    MPI_Pcontrol(1);
    wait_first();
}

static void start_nothing_twice(void)
{
    MPI_Recv_init(in[0], MOST, MPI_CHAR, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    for (int i = 0; i < 2; i++) {
        start_first();
        wait_first();
    }
    free_first();
}

static void hold_nothing_while_table_grows(void)
{
    enum { CROWD = 300 };
    MPI_Request crowd[CROWD];
    for (int i = 0; i < CROWD; i++)
        crowd[i] = generalized();
    for (int i = 0; i < CROWD; i++)
        MPI_Wait(&crowd[i], MPI_STATUS_IGNORE);
}

static void start_on_thread(void)
{
    on_thread(start_nothing_twice);
}

static void hold_on_thread(void)
{
    on_thread(hold_nothing_while_table_grows);
}

/* In MPICH, a handle passes between receives and requests that move nothing. */
static void reused_by_others(void)
{
    wait_around(start_on_thread);
    wait_around(hold_on_thread);
}

static void post_at_second_query(void)
{
    meanwhile = post_first;
}

static void reused_from_others(void)
{
    MPI_Request pair[2] = {generalized(), generalized()};
    meanwhile = post_at_second_query;
    MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
    send_to(0, 23);
    wait_first();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*work)(void);
    } cases[] = {{"left open", left_open},
                 {"polled", polled},
                 {"dropped", dropped},
                 {"persistent", persistent},
                 {"matched", matched},
                 {"reused", reused},
                 {"paused", reused_in_pause},
                 {"by others", reused_by_others},
                 {"from others", reused_from_others}};
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    REQUIRE(provided == MPI_THREAD_MULTIPLE);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        pmpiprof_region_begin(cases[i].name);
        cases[i].work();
        pmpiprof_region_end(cases[i].name);
    }
    return MPI_Finalize();
}
