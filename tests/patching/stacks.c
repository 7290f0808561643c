/* Calls MPI by two paths, once by a tail call; then computes, and sleeps under a frame pointer. */
#include "tests/patching/patched.h"

#include <alloca.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

PATCHED void f_meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

PATCHED void f_share(int size)
{
    int *values = alloca((size_t)size * sizeof *values);
    memset(values, 0, (size_t)size * sizeof *values);
    MPI_Bcast(values, size, MPI_INT, 0, MPI_COMM_WORLD);
    f_meet();
    sink = values[0];
}

PATCHED void unpatched(int size)
{
    f_share(size);
    sink = 1;
}

PATCHED void f_solve(void)
{
    f_share(8);
    unpatched(64);
    unpatched(64);
    sink = 2;
}

PATCHED void f_tiny(int value)
{
    sink = value;
}

PATCHED void f_compute(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 2; clock() < end;)
        for (int i = 0; i < 10000; i++)
            f_tiny(i);
}

static int alarm_pipe[2];

/* Empty if the thread has ended. */
static void read_text(const char *path, char *text, size_t size)
{
    int file = open(path, O_RDONLY);
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    if (file >= 0)
        close(file);
}

/* How often the profiler's thread, which looks at blocked threads, has gone to sleep. */
static long naps_of_watcher(void)
{
    glob_t files;
    long naps = 0;
    REQUIRE(glob("/proc/self/task/*/status", 0, NULL, &files) == 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char text[8192];
        read_text(files.gl_pathv[i], text, sizeof text);
        const char *key = "\nvoluntary_ctxt_switches:", *line = strstr(text, key);
        if (line && strstr(text, "Name:\tpmpiprof\n"))
            naps = strtol(line + strlen(key), NULL, 10);
    }
    globfree(&files);
    return naps;
}

static bool main_thread_rests(void)
{
    char text[256], expected[64];
    read_text("/proc/self/syscall", text, sizeof text);
    snprintf(expected, sizeof expected, "%d 0x%x ", SYS_read, alarm_pipe[0]);
    return strncmp(text, expected, strlen(expected)) == 0;
}

static void *wake_once_seen(void *unused)
{
    while (!main_thread_rests())
        usleep(1000);
    for (long enough = naps_of_watcher() + 20; naps_of_watcher() < enough;)
        usleep(10000);
    REQUIRE(write(alarm_pipe[1], "", 1) == 1);
    return unused;
}

PATCHED void f_rest(int size)
{
    volatile unsigned char *room = alloca((size_t)size);
    *room = 0;
    char byte;
    REQUIRE(read(alarm_pipe[0], &byte, 1) == 1);
    sink = *room;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 10; i++)
        f_solve();
    if (argc > 1) {
        f_compute();
        pthread_t waker;
        REQUIRE(pipe(alarm_pipe) == 0 && pthread_create(&waker, NULL, wake_once_seen, NULL) == 0);
        f_rest(100);
        pthread_join(waker, NULL);
    }
    return MPI_Finalize();
}
