/* Does what a thread of the profiler's could disturb, or be disturbed by. It needs no MPI. */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (perror(#condition), abort()))

static void nap(void)
{
    CHECK(nanosleep(&(struct timespec){0, 20000}, NULL) == 0);
}

#ifdef PLUGIN
void plugin_naps(void)
{
    nap();
}
#else

/* The lowest free number is the program's, and a pipe ends when the program closes it. */
static void descriptors(void)
{
    int ends[2];
    closefrom(3);
    CHECK(pipe(ends) == 0 && ends[0] == 3 && ends[1] == 4);
    nap();
    CHECK(close(4) == 0 && read(3, &(char){0}, 1) == 0 && fcntl(5, F_GETFD) < 0);
}

/* A signal for the process stays pending while all of the program's threads block it. */
static void signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    sigprocmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGTERM);
    nap();
    CHECK(sigwaitinfo(&set, NULL) == SIGTERM && setuid(getuid()) == 0);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}

static void *naps(void *unused)
{
    nap();
    return unused;
}

static void threads(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, naps, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void forks(void)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        threads();
        _exit(7);
    }
    CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
}

static void stacks(void)
{
    enum { SIZE = 1 << 16 };
    static ucontext_t outer, inner;
    getcontext(&inner);
    inner.uc_stack.ss_size = SIZE;
    inner.uc_stack.ss_sp =
        mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    inner.uc_link = &outer;
    makecontext(&inner, nap, 0);
    swapcontext(&outer, &inner);
    munmap(inner.uc_stack.ss_sp, SIZE);
}

static void plugins(void)
{
    void *plugin = dlopen(getenv("PLUGIN"), RTLD_NOW);
    ((void (*)(void))dlsym(plugin, "plugin_naps"))();
    dlclose(plugin);
}

static void *outlives_main(void *first)
{
    pthread_join((pthread_t)first, NULL);
    printf("done\n"); /* which stays in the buffer until the exit */
    return NULL;
}

int main(void)
{
    void (*const trials[])(void) = {descriptors, signals, threads, forks, stacks, plugins};
    const char *given = getenv("ROUNDS");
    long rounds = given ? strtol(given, NULL, 10) : 300;
    for (size_t trial = 0; trial < sizeof trials / sizeof *trials; trial++)
        for (int round = 0; round < rounds; round++)
            trials[trial]();
    pthread_t last;
    CHECK(pthread_create(&last, NULL, outlives_main, (void *)pthread_self()) == 0);
    pthread_exit(NULL);
}
#endif
