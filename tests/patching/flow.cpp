// The ways in which control may leave a function. The argument names one.
#include "tests/patching/patched.h"

#include <csetjmp>
#include <csignal>
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

PATCHED int f_leaf(int value)
{
    sink = value;
    return value + 1;
}

static int destroyed;

struct Guard {
    ~Guard()
    {
        destroyed++;
    }
};

PATCHED void f_throw(int value)
{
    Guard guard;
    throw value;
}

PATCHED void f_pass(int value)
{
    sink = 0;
    f_throw(value);
}

PATCHED void f_rethrow(int value)
{
    try {
        f_pass(value);
    } catch (int) {
        f_leaf(0);
        throw;
    }
}

static void exceptions()
{
    int sum = 0;
    for (int i = 0; i < 100; i++) {
        try {
            f_rethrow(i);
        } catch (int value) {
            sum += value;
            MPI_Barrier(MPI_COMM_WORLD);
        }
    }
    REQUIRE(sum == 4950 && destroyed == 100);
}

static sigjmp_buf target;

PATCHED void f_jump(int depth)
{
    if (depth == 0)
        siglongjmp(target, 1);
    f_jump(depth - 1);
    sink = 0;
}

PATCHED void f_land()
{
    if (!sigsetjmp(target, 1))
        f_jump(1);
    MPI_Barrier(MPI_COMM_WORLD);
    f_leaf(0);
    sink = 0;
}

static void jumps()
{
    for (int i = 0; i < 100; i++)
        f_land();
}

PATCHED int f_odd(int number);

PATCHED int f_even(int number)
{
    sink = number;
    return number ? f_odd(number - 1) : 1;
}

PATCHED int f_odd(int number)
{
    sink = number;
    return number ? f_even(number - 1) : 0;
}

static void tail_calls()
{
    REQUIRE(f_even(20000) == 1 && f_even(1) == 0);
    f_leaf(0);
}

PATCHED int f_deep(int depth)
{
    int sum = depth ? f_deep(depth - 1) + depth : 0;
    sink = sum;
    return sum;
}

static void recursion()
{
    REQUIRE(f_deep(9999) == 9999 * 5000);
    f_leaf(0);
}

PATCHED void f_quit()
{
    Guard guard;
    pthread_exit(&destroyed);
}

PATCHED void *f_work(void *)
{
    for (int i = 0; i < 1000; i++)
        f_leaf(i);
    f_quit();
    return nullptr;
}

PATCHED void f_spawn()
{
    pthread_t workers[2];
    void *result;
    for (pthread_t &worker : workers)
        REQUIRE(pthread_create(&worker, nullptr, f_work, nullptr) == 0);
    for (pthread_t worker : workers)
        REQUIRE(pthread_join(worker, &result) == 0 && result == &destroyed);
}

static void threads()
{
    for (int i = 0; i < 3; i++)
        f_spawn();
    REQUIRE(destroyed >= 3);
}

PATCHED void f_handle(int)
{
    if (f_leaf(sink) == 2)
        siglongjmp(target, 1);
}

PATCHED void f_raise(int jumps_out)
{
    sink = jumps_out;
    raise(SIGUSR1);
    f_leaf(0);
    sink = 0;
}

// The signal stack lies above the frames that the signal interrupts.
static void signals()
{
    char room[1 << 16];
    stack_t stack = {room, 0, sizeof room};
    struct sigaction action = {};
    action.sa_handler = f_handle;
    action.sa_flags = SA_ONSTACK;
    REQUIRE(sigaltstack(&stack, nullptr) == 0 && sigaction(SIGUSR1, &action, nullptr) == 0);
    for (volatile int i = 0; i < 10; i = i + 1) {
        if (!sigsetjmp(target, 1))
            f_raise(i % 2);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    stack.ss_flags = SS_DISABLE;
    sigaltstack(&stack, nullptr);
}

static ucontext_t scheduler, routines[2];

PATCHED int f_yield(int which, int value)
{
    swapcontext(&routines[which], &scheduler);
    return f_leaf(value) - 1;
}

PATCHED void f_routine(int which)
{
    for (int i = 0; i < 10; i++)
        REQUIRE(f_yield(which, 100 * which + i) == 100 * which + i);
}

PATCHED void *f_resume(void *routine)
{
    swapcontext(&scheduler, static_cast<ucontext_t *>(routine));
    return nullptr;
}

// Every other turn is on a thread of its own.
static void coroutines()
{
    static char stacks[2][1 << 18];
    for (int which = 0; which < 2; which++) {
        getcontext(&routines[which]);
        routines[which].uc_stack = {stacks[which], 0, sizeof stacks[which]};
        routines[which].uc_link = &scheduler;
        makecontext(&routines[which], reinterpret_cast<void (*)()>(f_routine), 1, which);
    }
    for (int turn = 0; turn < 22; turn++) {
        pthread_t thread;
        if (turn / 2 % 2)
            REQUIRE(!pthread_create(&thread, nullptr, f_resume, &routines[turn % 2]) &&
                    !pthread_join(thread, nullptr));
        else
            f_resume(&routines[turn % 2]);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

PATCHED void f_first()
{
    void *frames[8];
    REQUIRE(backtrace(frames, 8) == f_leaf(0));
    siglongjmp(target, 1);
}

// Many libraries of coroutines start one so.
static void no_caller()
{
    alignas(16) static char stack[1 << 18];
    if (!sigsetjmp(target, 1))
        __asm__ volatile("mov %0, %%rsp\npush $0\njmp f_first" : : "r"(stack + sizeof stack));
}

PATCHED pid_t f_fork()
{
    pid_t child = fork();
    f_leaf(0);
    return child;
}

static void forks()
{
    pid_t child = f_fork();
    if (child == 0)
        _exit(f_leaf(6));
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
}

PATCHED void f_exit(int status)
{
    sink = status;
    _exit(status);
}

PATCHED void f_vfork()
{
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork): under test
    pid_t child = vfork();
    if (child == 0)
        f_exit(7);
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    MPI_Barrier(MPI_COMM_WORLD);
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
}

// Has the processor raise SIGTRAP after each instruction, or no longer. It can be unwound.
extern "C" void toggle_stepping();
__asm__(".text\ntoggle_stepping: .cfi_startproc\npushfq\n.cfi_def_cfa_offset 16\n"
        "xorq $0x100, (%rsp)\npopfq\n.cfi_def_cfa_offset 8\nret\n.cfi_endproc\n");

static long steps, whole_stacks, steps_in_stubs;
static void *outermost;

static void *outermost_frame()
{
    void *frames[64];
    return frames[backtrace(frames, 64) - 1];
}

PATCHED void f_step(int, siginfo_t *, void *context)
{
    Dl_info module;
    greg_t address = static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_RIP];
    steps++;
    steps_in_stubs += !dladdr(reinterpret_cast<void *>(address), &module);
    whole_stacks += outermost_frame() == outermost;
}

// A handler runs, and unwinds, after each instruction of visits whose nodes are known.
static void stepping()
{
    struct sigaction action = {};
    action.sa_sigaction = f_step;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGTRAP, &action, nullptr);
    outermost = outermost_frame();
    for (volatile int i = 0; i < 5; i = i + 1) {
        if (i > 0)
            toggle_stepping();
        REQUIRE(f_even(2));
        if (i > 0)
            toggle_stepping();
    }
    printf("%ld %ld %ld\n", steps, whole_stacks, steps_in_stubs);
}

PATCHED void f_interrupt(int)
{
    steps++;
}

PATCHED void f_exchange()
{
    int out = 1, in;
    MPI_Sendrecv(&out, 1, MPI_INT, 0, 0, &in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    f_leaf(in);
}

// A handler runs after each instruction of MPI's wrappers too.
static void interruptions()
{
    signal(SIGTRAP, f_interrupt);
    for (volatile int i = 0; i < 4; i = i + 1) {
        if (i > 1)
            toggle_stepping();
        f_exchange();
        if (i > 1)
            toggle_stepping();
    }
}

static void throttling()
{
    for (int i = 0; i < 2000000; i++)
        f_leaf(i);
}

PATCHED void f_inner(int value)
{
    sink = f_leaf(value);
}

PATCHED void f_outer(int value)
{
    f_inner(value);
    sink = 0;
}

static void nesting()
{
    for (int i = 0; i < 2000000; i++)
        f_outer(i);
}

PATCHED void f_seldom(bool is_long)
{
    if (is_long)
        usleep(1000000);
    sink = 0;
}

PATCHED void f_steps()
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 2000000; i > 0; i--)
        f_seldom(rank == 1 && i <= 2);
    MPI_Barrier(MPI_COMM_WORLD);
    sink = 0;
}

PATCHED void f_sleep()
{
    usleep(20000);
    sink = 0;
}

static void sleeping()
{
    double start = MPI_Wtime();
    f_sleep();
    printf("%.9f\n", MPI_Wtime() - start);
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        void (*run)();
    } ways[] = {
        {"exceptions", exceptions}, {"jumps", jumps},       {"tail_calls", tail_calls},
        {"recursion", recursion},   {"threads", threads},   {"signals", signals},
        {"coroutines", coroutines}, {"forks", forks},       {"stepping", stepping},
        {"throttling", throttling}, {"sleeping", sleeping}, {"interruptions", interruptions},
        {"no_caller", no_caller},   {"nesting", nesting},   {"seldom", f_steps},
        {"vfork", f_vfork},
    };
    MPI_Init(&argc, &argv);
    for (auto way : ways)
        if (strcmp(way.name, argv[1]) == 0)
            way.run();
    return MPI_Finalize();
}
