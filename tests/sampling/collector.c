/* Interrupts a thread all the time, as a garbage collector does, and counts the handlers that found
 * themselves on no stack of the program's. Usage: collector PLACE [onstack] */
#define _GNU_SOURCE 1
#include "tests/sampling/spin.h"

#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <ucontext.h>
#include <unistd.h>

static char coroutine_stack[1 << 18];
static char *thread_stack;
static size_t thread_stack_size;
static _Atomic int stops, strays, done;
static pthread_t stopped, collector;

static void on_stop(int number)
{
    (void)number;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    stack_t signal_stack; /* UCX sets one up, and the profiler's is never shown */
    sigaltstack(NULL, &signal_stack);
    strays += here - (uintptr_t)signal_stack.ss_sp >= signal_stack.ss_size &&
              here - (uintptr_t)thread_stack >= thread_stack_size &&
              here - (uintptr_t)coroutine_stack >= sizeof coroutine_stack;
    stops++;
}

static void *collect(void *unused)
{
    while (!done) {
        pthread_kill(stopped, SIGPWR);
        usleep(50);
    }
    return unused;
}

OWN_FRAME static void work(void)
{
    for (int enough = stops + 500; stops < enough;) {
        OK(pmpiprof_region_beginf("step %g", 1.0));
        MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
        OK(pmpiprof_region_endf("step %g", 1.0));
    }
    for (int enough = stops + 20; stops < enough;)
        OK(pmpiprof_flush());
    spin(0.1);
}

/* More arguments than go in registers. */
static void work_with(int a, int b, int c, int d, int e, int f, int g, int h, int i)
{
    REQUIRE(a == 1 && b == 2 && c == 3 && d == 4 && e == 5 && f == 6 && g == 7 && h == 8 && i == 9);
    work();
}

static void work_on_coroutine(void)
{
    static ucontext_t outer, inner;
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = coroutine_stack, .ss_size = sizeof coroutine_stack};
    inner.uc_link = &outer;
    makecontext(&inner, (void (*)(void))work_with, 9, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    swapcontext(&outer, &inner);
}

static void *run(void *place)
{
    pthread_attr_t attributes;
    stopped = pthread_self();
    REQUIRE(pthread_getattr_np(stopped, &attributes) == 0);
    pthread_attr_getstack(&attributes, (void **)&thread_stack, &thread_stack_size);
    REQUIRE(pthread_create(&collector, NULL, collect, NULL) == 0);
    MPI_Init(NULL, NULL);
    if (strcmp(place, "coroutine") == 0)
        work_on_coroutine();
    else
        work();
    MPI_Finalize();
    done = 1;
    pthread_join(collector, NULL);
    return NULL;
}

int main(int argc, char **argv)
{
    int flags = SA_RESTART | (argc > 2 ? SA_ONSTACK : 0);
    sigaction(SIGPWR, &(struct sigaction){.sa_handler = on_stop, .sa_flags = flags}, NULL);
    if (strcmp(argv[1], "blocking_thread") == 0) {
        sigset_t set;
        sigemptyset(&set);
        sigaddset(&set, SIGUSR2);
        pthread_sigmask(SIG_BLOCK, &set, NULL);
    }
    if (strstr(argv[1], "thread")) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, run, argv[1]) == 0);
        pthread_join(thread, NULL);
    } else {
        run(argv[1]);
    }
    printf("strays %d\n", strays);
    return 0;
}
