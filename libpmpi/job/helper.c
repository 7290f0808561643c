#include "libpmpi/job/helper.h"

#include "core/clock.h"
#include "core/live/store.h"
#include "core/phrase.h"
#include "core/prefix.h"
#include "core/spelling.h"
#include "io/spool/folder.h"
#include "io/spool/held.h"
#include "io/spool/leftovers.h"
#include "libpmpi/job/answer.h"
#include "libpmpi/job/guest.h"
#include "libpmpi/job/install.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHORTEST_PAUSE = 100000, LONGEST_PAUSE = 2000000 }; /* nanoseconds */
enum { SECONDS_TO_DIE = 2, SECONDS_TO_LINGER = 10 };

/* Code that runs inside MPI_Finalize may wait for all children, and so for a helper that is held.
 */
enum { SECONDS_TO_HOLD = 20 };

/* An archive that takes longer is left to the epilogue. */
enum { SECONDS_TO_FILE = 60 };

/* All that the helper inherits. With the rest, it would load the profiler or pass for a rank. */
static const char *const inherited[] = {
    "LD_LIBRARY_PATH=", "PATH=",     "HOME=", "TMPDIR=",   "TZ=",     "LANG=",
    "LC_ALL=",          "LC_CTYPE=", "TERM=", "NO_COLOR=", "COLUMNS="};

static void choose_variables(char *variables[COUNT_OF(inherited) + 3], bool plain, char *held)
{
    size_t count = 0;
    if (plain)
        variables[count++] = "NO_COLOR=1";
    if (held)
        variables[count++] = held;
    for (size_t i = 0; i < COUNT_OF(inherited); i++)
        for (char **entry = environ; entry && *entry; entry++)
            if (has_prefix(*entry, inherited[i])) {
                variables[count++] = *entry;
                break;
            }
    variables[count] = NULL;
}

/* glibc has one action for this only from 2.34 on. An action fails with EBADF for a descriptor
 * above a limit that the program has lowered since; the helper can do with that one open. */
static int close_the_rest(posix_spawn_file_actions_t *actions)
{
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return 0;
    int error = 0;
    for (const struct dirent *entry; error != ENOMEM && (entry = readdir(folder));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor > STDERR_FILENO)
            error = posix_spawn_file_actions_addclose(actions, descriptor);
    }
    closedir(folder);
    return error == ENOMEM ? error : 0;
}

/* The other two streams are `in` and `out`, or lead nowhere where those are negative. */
static int leave_only_standard_error(posix_spawn_file_actions_t *actions, int in, int out)
{
    int error =
        out < 0 ? posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0)
                : posix_spawn_file_actions_adddup2(actions, out, STDOUT_FILENO);
    if (!error)
        error = in < 0 ? posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null",
                                                          O_RDONLY, 0)
                       : posix_spawn_file_actions_adddup2(actions, in, STDIN_FILENO);
    /* Otherwise the first file that the helper opens would get its messages. */
    if (!error && fcntl(STDERR_FILENO, F_GETFD) != 0)
        error = posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO);
    return error ? error : close_the_rest(actions);
}

static void reset_signals(posix_spawnattr_t *attributes)
{
    sigset_t signals;
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    posix_spawnattr_setsigmask(attributes, &signals);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
}

/* One run of h5-report. */
struct task {
    const char *view, *folder;
    const char *flag; /* may be null */
    int out;
    uint64_t seconds;
    bool (*succeeded)(const char *folder); /* for when the exit status goes elsewhere */
    bool is_capped;                        /* it has less time than `helper_seconds` */
};

struct child {
    char program[PATH_MAX];
    pid_t pid;
};

/* A child that cannot end before its leash is let go. */
struct held {
    struct child child;
    int leash; /* a descriptor, or -1 if there is no child */
};

/* What helper_start() leaves to helper_run(), and helper_prepare_share() to helper_dismiss(). */
static struct held early = {.leash = -1}, writer = {.leash = -1};
static int early_busy = -1;

/* Unless `leash` is negative, the child is held until that has something to read. */
static enum status start(struct task task, int leash, struct child *child)
{
    const char *program = child->program;
    install_program("h5-report", child->program);
    if (!*program)
        return status_fail(STATUS_SYSTEM,
                           "h5-report is neither where pmpiprof was installed, nor on PATH");
    const char *words[] = {program, task.view, task.flag ? task.flag : task.folder,
                           task.flag ? task.folder : NULL, NULL};
    char *variables[COUNT_OF(inherited) + 3], held[sizeof HELD_VARIABLE + 16];
    snprintf(held, sizeof held, HELD_VARIABLE "=%d", (int)MIN(task.seconds, SECONDS_TO_HOLD));
    /* Open MPI makes a rank's standard output a terminal, even when the job's is a file. */
    choose_variables(variables, task.out >= 0, leash >= 0 ? held : NULL);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    reset_signals(&attributes);
    int error = leave_only_standard_error(&actions, leash, task.out);
    if (!error)
        error = posix_spawn(&child->pid, program, &actions, &attributes, (char **)words, variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error ? status_fail(STATUS_SYSTEM, "cannot run %s: %s", program, strerror(error))
                 : STATUS_OK;
}

/* Returns as waitpid does: 0 if time ran out, and -1 if the status went elsewhere, as it does when
 * the program ignores SIGCHLD or waits for any child. */
static pid_t wait_for(pid_t pid, uint64_t seconds, int *outcome)
{
    uint64_t began = clock_nanoseconds(CLOCK_MONOTONIC), waited;
    pid_t ended;
    while ((ended = waitpid(pid, outcome, WNOHANG)) == 0 &&
           (waited = clock_nanoseconds(CLOCK_MONOTONIC) - began) / NANOSECONDS_PER_SECOND <
               seconds) {
        uint64_t pause = SHORTEST_PAUSE + waited / 32;
        nanosleep(
            &(struct timespec){.tv_nsec = pause < LONGEST_PAUSE ? (long)pause : LONGEST_PAUSE},
            NULL);
    }
    return ended;
}

static bool left_a_profile(const char *folder)
{
    return folder_has(folder, FOLDER_PROFILE);
}

static bool left_reports(const char *folder)
{
    return folder_has(folder, FOLDER_SUMMARY);
}

static bool took_the_profile(const char *folder)
{
    return !folder_has(folder, FOLDER_PROFILE);
}

static enum status finish(struct task task, const struct child *child)
{
    const char *program = child->program;
    pid_t pid = child->pid;
    int outcome;
    pid_t ended = wait_for(pid, task.seconds, &outcome);
    if (ended == 0) {
        kill(pid, SIGKILL);
        wait_for(pid, SECONDS_TO_DIE, &outcome);
        return status_fail(STATUS_SYSTEM, "%s was stopped after %" PRIu64 " s%s", program,
                           task.seconds, task.is_capped ? "" : " (helper_seconds)");
    }
    if (ended < 0 ? task.succeeded(task.folder) : outcome == 0)
        return STATUS_OK;
    return status_fail(STATUS_SYSTEM, "%s failed", program);
}

static enum status run(struct task task)
{
    struct child child = {0};
    enum status status = start(task, -1, &child);
    return status ? status : finish(task, &child);
}

static bool names_stream(const char *text, const char *stream)
{
    struct phrase word = phrase_trim(phrase_of(text));
    return spelling_matches(word.start, word.length, stream);
}

static int open_report(const char *where)
{
    if (names_stream(where, "stdout"))
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (!*where || names_stream(where, "stderr"))
        return fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return open(where, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_NONBLOCK | O_CLOEXEC, 0666);
}

/* Prints the views that the setting `report` names. */
static void report(const char *folder, const struct settings *settings)
{
    int out = open_report(settings->report_to);
    if (out < 0) {
        guest_say("cannot write the report to %s: %s. The profile is in %s", settings->report_to,
                  strerror(errno), folder);
        return;
    }
    char views[SETTING_TEXT_SIZE], *rest = memcpy(views, settings->report, sizeof views);
    for (const char *view; (view = strtok_r(rest, ",", &rest));) {
        const char *flag = strcmp(view, "tree") == 0 ? "--all" : NULL;
        struct task task = {.view = view,
                            .folder = folder,
                            .flag = flag,
                            .out = out,
                            .seconds = settings->helper_seconds,
                            .succeeded = left_a_profile};
        if (run(task))
            guest_say("the report '%s' is missing: %s", view, status_message());
        if (*rest)
            (void)!write(out, "\n", 1);
    }
    close(out);
    if (!settings->quiet && !settings_only_archives(settings))
        guest_say("the profile is in %s", folder);
}

static struct task profile_task(const char *folder, const struct settings *settings)
{
    struct task task = {.view = "recover",
                        .folder = folder,
                        .out = -1,
                        .seconds = settings->helper_seconds,
                        .succeeded = left_reports};
    if (settings_only_archives(settings)) {
        task.flag = "--profile-only";
        task.succeeded = left_a_profile;
    } else if (settings->quiet || *settings->report) {
        task.flag = "--quiet";
    }
    return task;
}

/* MPI's threads may take SIGCHLD, and would run the program's handler. So the helper is held until
 * they have ended. posix_spawn() copies no memory, which keeps it safe beside RDMA. */
static void hold(struct held *held, struct task task)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    /* The lower end must not stand in for a stream that the program has closed. */
    if (ends[0] > STDERR_FILENO && !start(task, ends[1], &held->child))
        held->leash = ends[0];
    else
        close(ends[0]);
    close(ends[1]);
}

static void let_go(struct held *held)
{
    /* A process that the program has forked since may have the descriptor too. */
    shutdown(held->leash, SHUT_WR);
    close(held->leash);
    held->leash = -1;
}

static enum status make_profile(const char *folder, const struct settings *settings)
{
    struct task task = profile_task(folder, settings);
    if (early.leash < 0)
        return run(task);
    let_go(&early);
    return finish(task, &early.child);
}

static void file_in_archive(const char *folder, const struct settings *settings)
{
    bool is_capped = settings->helper_seconds > SECONDS_TO_FILE;
    struct task task = {.view = "archive",
                        .folder = folder,
                        .out = -1,
                        .seconds = is_capped ? SECONDS_TO_FILE : settings->helper_seconds,
                        .succeeded = left_a_profile,
                        .is_capped = is_capped};
    if (settings_only_archives(settings)) {
        task.flag = "--remove";
        task.succeeded = took_the_profile;
    }
    char quoted[PATH_MAX], host[HOST_SIZE] = "";
    guest_quote(quoted, sizeof quoted, folder);
    gethostname(host, sizeof host - 1);
    enum status status = run(task);
    answer_at_end(!status);
    if (status)
        guest_say(
            "the profile is not in the archive: %s. To try again, run on %s: h5-report archive %s",
            status_message(), host, quoted);
}

static sigset_t child_signal(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    return signals;
}

/* Returns the mask that take_back() restores. */
static sigset_t block_child_signal(void)
{
    sigset_t signals = child_signal(), blocked;
    pthread_sigmask(SIG_BLOCK, &signals, &blocked);
    return blocked;
}

/* Takes back the signal for the helper's end, unless a child of the program has a share in it. */
static void take_back(const sigset_t *blocked)
{
    sigset_t signals = child_signal();
    siginfo_t other = {0};
    waitid(P_ALL, 0, &other, WEXITED | WSTOPPED | WNOHANG | WNOWAIT);
    if (other.si_pid == 0)
        sigtimedwait(&signals, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, blocked, NULL);
}

/* What the program printed comes before a report, and outlasts a kill during the wait. */
static void flush_output(void)
{
    if (ftrylockfile(stdout) == 0) {
        fflush(stdout);
        funlockfile(stdout);
    }
}

/* Keeps away the epilogue of another job of this user's. Returns a descriptor, or -1. */
static int mark_busy(const char *folder)
{
    char path[PATH_MAX];
    if (folder_path(path, folder, FOLDER_BUSY))
        return -1;
    int mark = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    flock(mark, LOCK_EX | LOCK_NB);
    return mark;
}

void helper_start(const char *folder, const struct settings *settings)
{
    flush_output();
    if (settings_only_archives(settings))
        early_busy = mark_busy(folder);
    hold(&early, profile_task(folder, settings));
}

void helper_run(const char *folder, const struct settings *settings)
{
    flush_output();
    sigset_t blocked = block_child_signal();
    int busy = early_busy < 0 && settings_only_archives(settings) ? mark_busy(folder) : early_busy;
    enum status status = make_profile(folder, settings);
    if (!status && *settings->report)
        report(folder, settings);
    if (!status && settings_archives(settings))
        file_in_archive(folder, settings);
    if (busy >= 0)
        close(busy);
    take_back(&blocked);
    if (!status)
        return;
    helper_advise(folder, status_message());
    leftovers_tidy(folder, SECONDS_TO_DIE);
}

/* False if time ran out. The program's signals may interrupt any one wait. */
static bool wait_for_work(const struct held *held, uint64_t seconds)
{
    uint64_t began = clock_nanoseconds(CLOCK_MONOTONIC);
    while (poll(&(struct pollfd){.fd = held->leash, .events = POLLIN}, 1, 1000) <= 0)
        if ((clock_nanoseconds(CLOCK_MONOTONIC) - began) / NANOSECONDS_PER_SECOND >= seconds)
            return false;
    return true;
}

void helper_prepare_share(const char *folder, uint32_t share, uint64_t seconds)
{
    char flag[32];
    snprintf(flag, sizeof flag, "--share=%" PRIu32, share);
    struct task task = {
        .view = "recover", .folder = folder, .flag = flag, .out = -1, .seconds = seconds};
    hold(&writer, task);
    if (writer.leash >= 0 && !wait_for_work(&writer, seconds))
        kill(writer.child.pid, SIGKILL);
}

void helper_dismiss(void)
{
    if (writer.leash < 0)
        return;
    sigset_t blocked = block_child_signal();
    let_go(&writer);
    wait_for(writer.child.pid, SECONDS_TO_DIE, &(int){0});
    take_back(&blocked);
}

void helper_await(const char *folder)
{
    char spool[PATH_MAX];
    if (!*folder || folder_path(spool, folder, FOLDER_SPOOL) || access(spool, F_OK) != 0)
        return;
    /* glibc only flushes, as exit is about to. This rank too may be killed while it waits. */
    fcloseall();
    for (int i = 0; i < 10 * SECONDS_TO_LINGER && access(spool, F_OK) == 0; i++)
        poll(NULL, 0, 100);
}

void helper_advise(const char *folder, const char *what)
{
    char quoted[PATH_MAX];
    guest_quote(quoted, sizeof quoted, folder);
    guest_say("%s. To make the profile, run: h5-report recover %s", what, quoted);
}

void helper_explain(const char *folder, const char *cause)
{
    struct phrase live = store_folder();
    char what[2 * PATH_MAX];
    if (!live.length) {
        guest_say("the profile was not made: %s. The data was only in memory, and may be lost",
                  cause);
        return;
    }
    snprintf(what, sizeof what,
             "the profile was not made: %s. Each rank's data is kept in %s/" FOLDER_LIVE
             ", or else in %.*s on its host",
             cause, folder, (int)live.length, live.start);
    helper_advise(folder, what);
}
