/* Has a signal land after each instruction of a region's first visit, through the processor's trap
 * flag. The handler needs the profiler's lock: it resumes the recording, or with an argument it
 * calls MPI_Abort just after the first atomic instruction inside pthread_mutex_lock. */
#include <dlfcn.h>
#include <mpi.h>
#include <pmpiprof.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

enum { LOCK_PREFIX = 0xf0 };

static volatile int steps, aborts, has_taken_mutex;

static void on_step(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    Dl_info place;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const unsigned char *next = (void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    steps++;
    if (!aborts)
        MPI_Pcontrol(1);
    else if (has_taken_mutex)
        MPI_Abort(MPI_COMM_WORLD, 7);
    else if (*next == LOCK_PREFIX && dladdr(next, &place) && place.dli_sname)
        has_taken_mutex = strstr(place.dli_sname, "pthread_mutex_lock") != NULL;
}

/* The C library takes a mutex with no atomic instruction until there has been a second thread. */
static void *do_nothing(void *unused)
{
    return unused;
}

static void flip_trap_flag(void)
{
    __asm__ volatile("sub $128, %%rsp; pushfq; xorq $0x100, (%%rsp); popfq; add $128, %%rsp" ::
                         : "memory");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    aborts = argc > 1;
    pthread_t thread;
    pthread_create(&thread, NULL, do_nothing, NULL);
    pthread_join(thread, NULL);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    pmpiprof_region_begin("outer");
    flip_trap_flag();
    pmpiprof_region_begin("stepped");
    flip_trap_flag();
    pmpiprof_region_end("stepped");
    pmpiprof_region_end("outer");
    printf("%s\n", steps > 100 ? "stepped" : "not stepped");
    return MPI_Finalize();
}
