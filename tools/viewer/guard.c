#include "tools/viewer/guard.h"

#include "io/draft.h"
#include "io/spool/held.h"
#include "tools/viewer/command.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* Of CPU time, for one step of HDF5. In a sound file it takes milliseconds. */
enum { STEP_SECONDS = 3 };

static char *latest_path, *latest_draft; /* in memory that parent and child share */
static pid_t child;

static void on_reading(const char *path)
{
    if (path)
        g_strlcpy(latest_path, path, PATH_MAX);
    struct itimerval timer = {.it_value.tv_sec = path ? STEP_SECONDS : 0};
    setitimer(ITIMER_PROF, &timer, NULL);
}

static void pass_on(int number)
{
    kill(child, number);
}

enum status guard_fail_by_signal(const char *path, int number)
{
    if (number == SIGPROF)
        return status_fail(STATUS_BAD_DATA, "%s is damaged: reading it does not end", path);
    return status_fail(STATUS_BAD_DATA, "%s seems to be damaged: reading it crashed (%s)", path,
                       number ? g_strsignal(number) : "no signal");
}

static int report_signal(int number)
{
    bool crashed = number == SIGSEGV || number == SIGBUS || number == SIGABRT || number == SIGFPE ||
                   number == SIGILL || number == SIGTRAP;
    latest_path[PATH_MAX - 1] = latest_draft[PATH_MAX - 1] = '\0';
    unlink(latest_draft);
    if (*latest_path && (number == SIGPROF || crashed))
        return command_exit(guard_fail_by_signal(latest_path, number));
    signal(number, SIG_DFL);
    raise(number);
    return 2;
}

static int wait_for_child(void)
{
    static const int passed_on[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(passed_on); i++)
        sigaction(passed_on[i], &(struct sigaction){.sa_handler = pass_on}, NULL);
    const char *held = getenv(HELD_VARIABLE);
    if (held && waitid(P_PID, (id_t)child, &(siginfo_t){0}, WEXITED | WNOWAIT) == 0) {
        shutdown(STDIN_FILENO, SHUT_WR);
        poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 1000 * (int)strtol(held, NULL, 10));
    }
    int end;
    while (waitpid(child, &end, 0) < 0) {
        if (errno != EINTR)
            return command_exit(status_fail(STATUS_SYSTEM, "waitpid: %s", g_strerror(errno)));
    }
    return WIFEXITED(end) ? WEXITSTATUS(end) : report_signal(WTERMSIG(end));
}

static void prepare_child(pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(2);
    /* A profiled program may have left the timer's signal ignored or blocked. */
    sigset_t timer;
    sigemptyset(&timer);
    sigaddset(&timer, SIGPROF);
    sigprocmask(SIG_UNBLOCK, &timer, NULL);
    signal(SIGPROF, SIG_DFL);
    profile_file_watch(on_reading);
    draft_watch(latest_draft);
}

int guard_run(int (*view)(int argc, char **argv), int argc, char **argv)
{
    void *shared =
        mmap(NULL, (size_t)2 * PATH_MAX, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t parent = getpid();
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status to wait for */
    if (shared == MAP_FAILED || (child = fork()) < 0)
        return command_exit(
            status_fail(STATUS_SYSTEM, "cannot start a process: %s", g_strerror(errno)));
    latest_path = shared;
    latest_draft = latest_path + PATH_MAX;
    if (child > 0)
        return wait_for_child();
    prepare_child(parent);
    int code = view(argc, argv);
    if (code != 2 && (fflush(stdout) != 0 || ferror(stdout)))
        code = command_exit(
            status_fail(STATUS_SYSTEM, "cannot write to standard output: %s", g_strerror(errno)));
    return code;
}
