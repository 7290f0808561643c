/* Runs on small stacks of its own, and prints how many bytes of each were used. It can be run with
 * and without the profiler's options. Usage: stacks SCENARIO */
#include "tests/sampling/spin.h"

#include <caliper/cali.h>
#include <pthread.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { ROOM = 1 << 17, PAINT = 0xa5 };

void pmpiprof_region_begin_(const char *text, int *error, size_t length);
void pmpiprof_region_end_(const char *text, int *error, size_t length);

static unsigned char *memory;

static void paint(void)
{
    memset(memory, PAINT, ROOM);
}

static int used(void)
{
    int unused = 0;
    while (unused < ROOM && memory[unused] == PAINT)
        unused++;
    return ROOM - unused;
}

static void on_coroutine(const char *name, void (*function)(void))
{
    static ucontext_t outer, inner;
    paint();
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = memory, .ss_size = ROOM};
    inner.uc_link = &outer;
    makecontext(&inner, function, 0);
    swapcontext(&outer, &inner);
    printf("%s %d\n", name, used());
}

OWN_FRAME static void compute(void)
{
    spin(0.15);
}

/* MPI itself needs next to no stack for this. */
OWN_FRAME static void ask(void)
{
    REQUIRE(MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD) == MPI_SUCCESS);
}

OWN_FRAME static void call(void)
{
    ask();
    REQUIRE(memory != NULL);
}

static void first_region(void)
{
    visit("first");
}

static void many_regions(void)
{
    for (int i = 0; i < 2000; i++) {
        OK(pmpiprof_region_beginf("step %d of %g", i, 2000.0));
        OK(pmpiprof_region_endf("step %d of %g", i, 2000.0));
    }
}

static void misuse(void)
{
    REFUSED(NOT_OPEN, pmpiprof_region_end("never begun"));
    REFUSED(SETTING, pmpiprof_configure("no_such_setting"));
}

static void other_marks(void)
{
    pmpiprof_interval interval;
    OK(pmpiprof_interval_begin("interval", &interval));
    OK(pmpiprof_interval_end(interval));
    OK(pmpiprof_counter_add("counter", 1));
    OK(pmpiprof_metadata_set_double("key", 1.5));
    pmpiprof_region_begin_("fortran  ", NULL, 9);
    pmpiprof_region_end_("fortran", NULL, 7);
}

static void caliper_loop(void)
{
    CALI_MARK_LOOP_BEGIN(loop, "loop");
    CALI_MARK_ITERATION_BEGIN(loop, 0);
    CALI_MARK_ITERATION_END(loop);
    CALI_MARK_LOOP_END(loop);
}

static void flush(void)
{
    OK(pmpiprof_flush());
}

static void coroutines(void)
{
    on_coroutine("call", call);
    on_coroutine("many_regions", many_regions);
    on_coroutine("misuse", misuse);
    on_coroutine("other_marks", other_marks);
    on_coroutine("caliper_loop", caliper_loop);
    on_coroutine("flush", flush);
    on_coroutine("compute", compute);
}

static pthread_barrier_t mpi_has_started;

static void *early_thread(void *unused)
{
    pthread_barrier_wait(&mpi_has_started);
    on_coroutine("compute", compute);
    return unused;
}

static void *small_thread(void *unused)
{
    compute();
    return unused;
}

static void least_thread(void)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, 2 * sysconf(_SC_THREAD_STACK_MIN)) == 0);
    REQUIRE(pthread_create(&thread, &attributes, small_thread, NULL) == 0);
    pthread_join(thread, NULL);
}

static int frame_size(void)
{
    return getauxval(AT_MINSIGSTKSZ) ? (int)getauxval(AT_MINSIGSTKSZ) : 5120;
}

static void use_signal_stack(int size)
{
    stack_t wanted = {.ss_sp = memory + ROOM - size, .ss_size = size}, seen;
    paint();
    REQUIRE(sigaltstack(&wanted, NULL) == 0 && sigaltstack(NULL, &seen) == 0);
    REQUIRE(seen.ss_sp == wanted.ss_sp && seen.ss_size == wanted.ss_size && seen.ss_flags == 0);
}

static void leave_signal_stack(int size)
{
    stack_t seen;
    REQUIRE(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
    REQUIRE(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE && !seen.ss_sp);
    printf("overrun %d\n", used() > size ? used() - size : 0);
}

static void handle_with(int number, void (*handler)(int))
{
    struct sigaction seen;
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    REQUIRE(sigaction(number, NULL, &seen) == 0 && !sigismember(&seen.sa_mask, SIGURG));
}

static void compute_in_handler(int number)
{
    REQUIRE((size_t)((unsigned char *)&number - memory) < ROOM);
    compute();
    call();
}

/* It has room for one signal's frame and the handler, and not for a second frame. */
static void signal_stack(void)
{
    int size = frame_size() + 2048;
    use_signal_stack(size);
    handle_with(SIGUSR1, compute_in_handler);
    raise(SIGUSR1);
    compute();
    leave_signal_stack(size);
    on_coroutine("compute", compute);
}

/* Too small for any signal, which does no harm as long as none comes. */
static void useless_signal_stack(void)
{
    int size = 2048;
    if (sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = size}, NULL) != 0)
        size = frame_size();
    use_signal_stack(size);
    compute();
    leave_signal_stack(size);
}

/* Ends with the process, so it runs above a guard page. */
static void on_guarded_stack(void (*function)(void), int size)
{
    static ucontext_t inner;
    long page = sysconf(_SC_PAGESIZE);
    char *pages =
        mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(mprotect(pages, page, PROT_NONE) == 0);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = pages + page, .ss_size = size};
    makecontext(&inner, function, 0);
    visit("before the end");
    setcontext(&inner);
}

static void terminate(void)
{
    kill(getpid(), SIGTERM);
    for (;;)
        pause();
}

static void terminated(void)
{
    on_guarded_stack(terminate, frame_size() + 512);
}

int main(int argc, char **argv)
{
    /* Inside the thread's own stack, so its bounds do not tell that this one is small. */
    unsigned char local[ROOM];
    memory = local;
    static const struct scenario scenarios[] = {
        {"coroutines", coroutines},     {"least_thread", least_thread},
        {"signal_stack", signal_stack}, {"useless_signal_stack", useless_signal_stack},
        {"terminated", terminated},     {0}};
    if (strcmp(argv[1], "early_thread") == 0) {
        pthread_t thread;
        pthread_barrier_init(&mpi_has_started, NULL, 2);
        pthread_create(&thread, NULL, early_thread, NULL);
        MPI_Init(&argc, &argv);
        pthread_barrier_wait(&mpi_has_started);
        pthread_join(thread, NULL);
        exit(MPI_Finalize());
    }
    on_coroutine("first_region", first_region);
    exit(run_scenario(argc, argv, scenarios));
}
