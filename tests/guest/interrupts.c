/* Has a signal land after each instruction of a region's first visit, through the processor's trap
 * flag. The handler needs the profiler's lock: it resumes the recording, or with an argument N it
 * calls MPI_Abort at the Nth instruction that it finds inside pthread_mutex_lock. */
#include <dlfcn.h>
#include <mpi.h>
#include <pmpiprof.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

static volatile int steps, abort_at, steps_in_lock;

static void on_step(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    Dl_info place;
    steps++;
    if (!abort_at)
        MPI_Pcontrol(1);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    else if (dladdr((void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP], &place) &&
             place.dli_sname && strstr(place.dli_sname, "pthread_mutex_lock") &&
             ++steps_in_lock == abort_at)
        MPI_Abort(MPI_COMM_WORLD, 7);
}

static void flip_trap_flag(void)
{
    __asm__ volatile("sub $128, %%rsp; pushfq; xorq $0x100, (%%rsp); popfq; add $128, %%rsp" ::
                         : "memory");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    abort_at = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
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
