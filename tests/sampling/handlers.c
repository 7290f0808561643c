/* Uses SIGURG in each way that the C library offers, and prints all that it can see of it. That
 * must be the same with the sampler as without. Usage: handlers SCENARIO */
#define _GNU_SOURCE 1
#include "tests/sampling/spin.h"

#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

sighandler_t bsd_signal(int number, sighandler_t handler);
int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

static volatile sig_atomic_t count, code, value, blocked_inside;

/* Long enough for several samples. */
OWN_FRAME static void work(void)
{
    spin(0.03);
}

OWN_FRAME static void last_work(void)
{
    spin(0.15);
}

static int summary(const sigset_t *set)
{
    return 100 * sigismember(set, SIGURG) + 10 * sigismember(set, SIGUSR1) +
           sigismember(set, SIGUSR2);
}

static int blocked(void)
{
    sigset_t set;
    pthread_sigmask(SIG_BLOCK, NULL, &set);
    return summary(&set);
}

static sigset_t only(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static void plain(int number)
{
    count += number == SIGURG;
    blocked_inside = blocked();
}

static void informed(int number, siginfo_t *info, void *context)
{
    plain(context ? number : 0);
    code = info->si_code;
    value = code == SI_QUEUE || code == SI_TIMER ? info->si_value.sival_int : 0;
}

static const char *name_of(sighandler_t handler)
{
    struct sigaction action = {.sa_handler = handler};
    return handler == SIG_DFL                ? "default"
           : handler == SIG_IGN              ? "ignored"
           : handler == SIG_HOLD             ? "held"
           : handler == plain                ? "plain"
           : action.sa_sigaction == informed ? "informed"
                                             : "unknown";
}

static void show(const char *when)
{
    unsigned flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER | SA_RESETHAND;
    struct sigaction action;
    sigset_t pending;
    sigaction(SIGURG, NULL, &action);
    sigpending(&pending);
    printf("%s: %s flags %x mask %d; got %d code %d value %d inside %d; blocked %d pending %d\n",
           when, name_of(action.sa_handler), action.sa_flags & flags, summary(&action.sa_mask),
           count, code, value, blocked_inside, blocked(), summary(&pending));
    fflush(stdout);
}

static void try_out(const char *route, sighandler_t old)
{
    printf("%s replaced %s\n", route, name_of(old));
    work();
    show("set");
    raise(SIGURG);
    raise(SIGURG);
    show("raised twice");
}

static sighandler_t act(int flags)
{
    struct sigaction action = {.sa_sigaction = informed, .sa_flags = flags | SA_SIGINFO}, old;
    action.sa_mask = only(SIGUSR1);
    REQUIRE(sigaction(SIGURG, &action, &old) == 0);
    return old.sa_handler;
}

static void routes(void)
{
    struct sigaction saved;
    show("at first");
    sigaction(SIGURG, NULL, &saved);
    try_out("signal", signal(SIGURG, plain));
    try_out("sysv_signal", sysv_signal(SIGURG, plain));
    try_out("__sysv_signal", __sysv_signal(SIGURG, plain));
    try_out("bsd_signal", bsd_signal(SIGURG, plain));
    try_out("SIG_IGN", signal(SIGURG, SIG_IGN));
    try_out("ssignal", ssignal(SIGURG, plain));
    try_out("SIG_HOLD", sigset(SIGURG, SIG_HOLD));
    try_out("sigset", sigset(SIGURG, plain));
    try_out("sigignore", sigignore(SIGURG) ? SIG_ERR : SIG_DFL);
    try_out("SIG_DFL", signal(SIGURG, SIG_DFL));
    try_out("SA_RESETHAND", act(SA_RESETHAND));
    try_out("SA_NODEFER", act(SA_NODEFER));
    try_out("SA_ONSTACK", act(SA_ONSTACK | SA_RESTART));
    try_out("siginterrupt", siginterrupt(SIGURG, 1) ? SIG_ERR : SIG_DFL);
    try_out("signal after siginterrupt", signal(SIGURG, plain));
    try_out("restored", __sigaction(SIGURG, &saved, NULL) ? SIG_ERR : SIG_DFL);
}

static void senders(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_signo = SIGURG, .sigev_value.sival_int = 7};
    act(0);
    sigqueue(getpid(), SIGURG, (union sigval){.sival_int = 5});
    while (count < 1)
        poll(NULL, 0, 1);
    show("queued");
    REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
    while (count < 2)
        poll(NULL, 0, 1);
    show("own timer");
}

static sigjmp_buf place;

static void masks(void)
{
    sigset_t all, old, urgent = only(SIGURG);
    sigfillset(&all);
    act(0);
    sigprocmask(SIG_BLOCK, &all, &old);
    work();
    show("blocked");
    raise(SIGURG);
    show("raised");
    sigprocmask(SIG_SETMASK, &old, NULL);
    show("opened");

    pthread_sigmask(SIG_BLOCK, &urgent, NULL);
    work();
    raise(SIGURG);
    sigsuspend(&old);
    show("suspended");
    sigrelse(SIGURG);

    if (!sigsetjmp(place, 1)) {
        sigprocmask(SIG_BLOCK, &all, NULL);
        siglongjmp(place, 1);
    }
    raise(SIGURG);
    show("jumped");
}

/* A raised signal would merge with a sample that is pending, as the manual says. A timer's has a
 * place of its own in the queue. */
static void send_by_timer(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGURG};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    struct itimerspec time = {.it_value.tv_nsec = 1};
    REQUIRE(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0);
    timer_settime(timer, 0, &time, NULL);
    do
        work();
    while (timer_gettime(timer, &time) == 0 && time.it_value.tv_nsec != 0);
}

/* Masks that change with no call that could be wrapped. */
static void jumps(void)
{
    sigset_t none, urgent = only(SIGURG);
    sigemptyset(&none);
    act(0);
    if (!sigsetjmp(place, 1)) {
        sigprocmask(SIG_BLOCK, &urgent, NULL);
        siglongjmp(place, 1);
    }
    raise(SIGURG);
    show("jumped to open");

    sigprocmask(SIG_BLOCK, &urgent, NULL);
    if (!sigsetjmp(place, 1)) {
        sigprocmask(SIG_UNBLOCK, &urgent, NULL);
        siglongjmp(place, 1);
    }
    send_by_timer();
    show("jumped to blocked");
    sigrelse(SIGURG);

    /* The handler comes after the mask, and no sample may end the first wait. */
    signal(SIGURG, SIG_DFL);
    sighold(SIGURG);
    act(0);
    work();
    printf("ppoll %d\n", ppoll(NULL, 0, &(struct timespec){0}, &none));
    raise(SIGURG);
    printf("ppoll %d\n", ppoll(NULL, 0, &(struct timespec){.tv_sec = 5}, &none));
    show("polled");
    sigrelse(SIGURG);
}

static void say_where(int number, siginfo_t *info, void *context)
{
    char *here = __builtin_frame_address(0);
    printf("signal %d near %d blocked %d\n", number,
           (size_t)((char *)info->si_value.sival_ptr - here) < 1 << 16,
           number == SIGURG ? blocked() : blocked() % 100); /* samples may wait */
    work();
    sigaddset(&((ucontext_t *)context)->uc_sigmask, SIGUSR2);
}

static void stacks(void)
{
    static char signal_stack[1 << 16];
    const int numbers[] = {SIGUSR1, SIGURG}, flags[] = {0, SA_ONSTACK, SA_ONSTACK | SA_RESETHAND};
    for (int i = 0; i < 12; i++) {
        if (i == 6)
            sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
        int number = numbers[i % 2];
        struct sigaction action = {.sa_sigaction = say_where};
        action.sa_flags = SA_SIGINFO | flags[i / 2 % 3];
        sigaction(number, &action, NULL);
        pthread_sigqueue(pthread_self(), number,
                         (union sigval){.sival_ptr = __builtin_frame_address(0)});
        sigaction(number, NULL, &action);
        printf("kept %d mask %d blocked %d\n", action.sa_sigaction == say_where,
               summary(&action.sa_mask), blocked());
        sigrelse(SIGUSR2);
    }
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = plain, .sa_flags = SA_ONSTACK}, NULL);
    fflush(stdout);
    if (fork() == 0)
        _exit(signal(SIGUSR1, SIG_DFL) == plain);
    int status;
    wait(&status);
    printf("child %d replaced %s\n", status, name_of(signal(SIGUSR1, SIG_DFL)));
}

static void *wait_for_signals(void *barrier)
{
    sigset_t set = only(SIGURG);
    siginfo_t info;
    int number;
    pthread_barrier_wait(barrier);
    work();
    printf("blocked %d\n", blocked());
    printf("sigtimedwait %d\n", sigtimedwait(&set, &info, &(struct timespec){0}));
    int descriptor = signalfd(-1, &set, SFD_NONBLOCK);
    work();
    printf("signalfd %d\n", (int)read(descriptor, &(struct signalfd_siginfo){0}, 128));
    raise(SIGURG);
    work();
    printf("sigwait %d\n", sigwait(&set, &number) ? -1 : number);
    printf("sigtimedwait %d\n", sigtimedwait(&set, &info, &(struct timespec){0}));
    work();
    sigqueue(getpid(), SIGURG, (union sigval){.sival_int = 9});
    number = sigwaitinfo(&set, &info);
    printf("sigwaitinfo %d value %d\n", number, info.si_value.sival_int);
    return NULL;
}

/* As usual, the signals are blocked and the thread is started first of all. */
static int waits(int argc, char **argv)
{
    pthread_t thread;
    pthread_barrier_t barrier;
    sigset_t urgent = only(SIGURG);
    pthread_sigmask(SIG_BLOCK, &urgent, NULL);
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, wait_for_signals, &barrier);
    MPI_Init(&argc, &argv);
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
    work();
    show("joined");
    last_work();
    show("at last");
    return MPI_Finalize();
}

static void children(void)
{
    signal(SIGURG, SIG_IGN);
    sighold(SIGURG);
    work();
    if (fork() == 0) {
        show("forked");
        execl("/proc/self/exe", "handlers", "show", (char *)NULL);
        _exit(1);
    }
    wait(NULL);
    sigrelse(SIGURG);
    signal(SIGURG, plain);
    // NOLINTBEGIN(clang-analyzer-*): Python's subprocess does this
    if (vfork() == 0) {
        signal(SIGURG, SIG_DFL);
        _exit(0);
    }
    // NOLINTEND(clang-analyzer-*)
    wait(NULL);
    try_out("vfork", SIG_DFL);
}

static int ends[2];

static void feed(int number)
{
    plain(number);
    REQUIRE(write(ends[1], "x", 1) == 1);
}

static void *interrupt_reader(void *reader)
{
    char path[64], state = 0;
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", getpid());
    while (state != 'S') {
        FILE *file = fopen(path, "r");
        REQUIRE(fscanf(file, "%*d %*s %c", &state) == 1);
        fclose(file);
    }
    pthread_kill(*(pthread_t *)reader, SIGURG);
    return NULL;
}

static void restarts(void)
{
    for (int flags = 0; flags <= SA_RESTART; flags += SA_RESTART) {
        pthread_t reader = pthread_self(), thread;
        char byte;
        REQUIRE(pipe(ends) == 0);
        sigaction(SIGURG, &(struct sigaction){.sa_handler = feed, .sa_flags = flags}, NULL);
        pthread_create(&thread, NULL, interrupt_reader, &reader);
        printf("read %d\n", (int)read(ends[0], &byte, 1));
        pthread_join(thread, NULL);
    }
}

static _Atomic int worked;

static void *set_ids(void *unused)
{
    while (!worked)
        REQUIRE(seteuid(geteuid()) == 0);
    return unused;
}

/* glibc has every thread change its ids, by a signal of its own that uses the signal stack. */
static void ids(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, set_ids, NULL);
    spin(1);
    worked = 1;
    pthread_join(thread, NULL);
}

static void behind_libc(void)
{
    const unsigned long default_action[4] = {0};
    REQUIRE(syscall(SYS_rt_sigaction, SIGURG, default_action, NULL, 8) == 0);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {{"routes", routes},
                                                {"senders", senders},
                                                {"masks", masks},
                                                {"jumps", jumps},
                                                {"stacks", stacks},
                                                {"children", children},
                                                {"restarts", restarts},
                                                {"ids", ids},
                                                {"behind_libc", behind_libc},
                                                {0}};
    if (strcmp(argv[1], "show") == 0) {
        show("executed");
        return 0;
    }
    if (strcmp(argv[1], "waits") == 0)
        return waits(argc, argv);
    const struct scenario *scenario = scenarios;
    while (strcmp(scenario->name, argv[1]) != 0)
        scenario++;
    MPI_Init(&argc, &argv);
    scenario->run();
    last_work();
    show("at last");
    return MPI_Finalize();
}
