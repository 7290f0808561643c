/* Blocks in every way that has a cause of its own, each in a region and a function of that name. */
#define _GNU_SOURCE 1
#include <alloca.h>
#include <fcntl.h>
#include <mpi.h>
#include <pmpiprof.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define CHECK(condition) ((condition) ? (void)0 : (perror(#condition), abort()))

enum { MILLISECONDS = 100 };
static const struct timespec while_ = {0, MILLISECONDS * 1000000};
static int ends[2];
static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;

APART void sleeps(void)
{
    CHECK(nanosleep(&while_, NULL) == 0);
}

APART void polls(void)
{
    CHECK(poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, MILLISECONDS) == 0);
}

/* A child that says when it has done `first`, and does `then` a while later. */
static pid_t start_child(void (*first)(void), void (*then)(void))
{
    pid_t child = fork();
    if (child == 0) {
        signal(SIGIO, SIG_IGN);
        first();
        CHECK(write(ends[1], "r", 1) == 1);
        nanosleep(&while_, NULL);
        then();
        _exit(0);
    }
    CHECK(read(ends[0], &(char){0}, 1) == 1);
    return child;
}

static void nothing(void)
{
}

static void answer(void)
{
    CHECK(write(ends[1], "a", 1) == 1);
}

static void open_fifo(void)
{
    CHECK(open("fifo", O_WRONLY) >= 0);
}

static void lock_file(void)
{
    CHECK(flock(open("it's <data>", O_RDONLY), LOCK_EX) == 0);
}

/* With a lease on it, a file is as slow to open as on a busy server. */
static void lease_file(void)
{
    CHECK(fcntl(open("it's <data>", O_RDONLY), F_SETLEASE, F_RDLCK) == 0);
}

APART void reads_pipe(void)
{
    CHECK(read(ends[0], &(char){0}, 1) == 1);
}

APART void opens_fifo(void)
{
    CHECK(close(open("fifo", O_RDONLY)) == 0);
}

APART void locks_file(void)
{
    int file = open("it's <data>", O_RDONLY);
    CHECK(flock(file, LOCK_EX) == 0 && close(file) == 0);
}

APART void opens_file(void)
{
    CHECK(fclose(fopen("./it's <data>", "w")) == 0);
}

APART void awaits_child(void)
{
    CHECK(wait(NULL) > 0);
}

APART void *worker(void *unused)
{
    opens_file();
    return unused;
}

APART void joins(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, worker, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

APART void *idler(void *unused)
{
    pthread_mutex_lock(&held);
    return unused;
}

/* These leave return addresses on the stack, which the next call of grows() covers. */
APART void grows(size_t size, int sleeps_now)
{
    volatile char *room = alloca(size);
    room[0] = 0;
    CHECK(!sleeps_now || nanosleep(&while_, NULL) == 0);
    room[0] = 1;
}

APART void stale(int depth)
{
    if (depth)
        stale(depth - 1);
    else
        sleeps();
    CHECK(depth >= 0);
}

APART void has_large_frame(void)
{
    stale(20);
    grows(5000, 1);
    CHECK(ends[0] >= 0);
}

APART void in_table(void)
{
    CHECK(nanosleep(&while_, NULL) == 0);
}

/* Without PIE, this is the longest form of an indirect call. */
APART void uses_table(void)
{
    static void (*table[])(void) = {NULL, in_table};
    static volatile size_t chosen = 1;
    table[chosen]();
    CHECK(ends[0] >= 0);
}

APART void writes(void)
{
    static char block[1 << 20];
    int file = open("written", O_WRONLY | O_CREAT, 0600);
    for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)
        CHECK(pwrite(file, block, sizeof block, 0) == sizeof block);
    close(file);
}

static void run(const char *name, void (*function)(void), void (*first)(void), void (*then)(void))
{
    pid_t child = first ? start_child(first, then) : 0;
    pmpiprof_region_begin(name);
    function();
    pmpiprof_region_end(name);
    if (child)
        waitpid(child, NULL, 0);
}

int main(int argc, char **argv)
{
    pthread_t idle;
    MPI_Init(&argc, &argv);
    CHECK(pipe(ends) == 0 && mkfifo("fifo", 0600) == 0 && close(creat("it's <data>", 0600)) == 0);
    pthread_mutex_lock(&held);
    pthread_create(&idle, NULL, idler, NULL);
    run("sleeps", sleeps, NULL, NULL);
    run("polls", polls, NULL, NULL);
    run("reads_pipe", reads_pipe, nothing, answer);
    run("opens_fifo", opens_fifo, nothing, open_fifo);
    run("locks_file", locks_file, lock_file, nothing);
    run("opens_file", opens_file, lease_file, nothing);
    run("awaits_child", awaits_child, nothing, nothing);
    run("joins", joins, lease_file, nothing);
    run("has_large_frame", has_large_frame, NULL, NULL);
    run("uses_table", uses_table, NULL, NULL);
    run("writes", writes, NULL, NULL);
    pmpiprof_pause();
    run("paused", sleeps, NULL, NULL);
    pmpiprof_resume();
    return MPI_Finalize();
}
