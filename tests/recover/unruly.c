/* unruly HOW: records a region without MPI, and does what may make it look dead. Then it prints the
 * id of the process that goes on, and waits to be killed. */
#include <pmpiprof.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_t main_thread;

static void *visit(void *unused)
{
    pmpiprof_region_begin("work");
    pmpiprof_region_end("work");
    return unused;
}

static void *stay(void *unused)
{
    printf("%d\n", getpid());
    fflush(stdout);
    pause();
    return unused;
}

static void *outlive_main(void *unused)
{
    pthread_join(main_thread, NULL);
    return stay(unused);
}

int main(int argc, char **argv)
{
    const char *how = argv[argc - 1];
    pthread_t thread;
    if (strcmp(how, "first-thread-ends") == 0) {
        pthread_create(&thread, NULL, visit, NULL);
        pthread_join(thread, NULL);
    } else {
        visit(NULL);
    }
    if (strcmp(how, "closes-descriptors") == 0)
        closefrom(STDERR_FILENO + 1);
    if (strcmp(how, "child-ends") == 0) {
        if (fork() == 0)
            return 0;
        wait(NULL);
    }
    if (strcmp(how, "child-stays") == 0 && fork() != 0)
        pause();
    if (strcmp(how, "main-thread-ends") == 0) {
        main_thread = pthread_self();
        pthread_create(&thread, NULL, outlive_main, NULL);
        pthread_exit(NULL);
    }
    stay(NULL);
}
