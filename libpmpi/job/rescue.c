#include "libpmpi/job/rescue.h"

#include "core/live/store.h"
#include "core/own_stack.h"
#include "core/record/recorder.h"
#include "io/spool/folder.h"
#include "io/spool/live_file.h"
#include "libpmpi/job/disguise.h"
#include "libpmpi/job/guest.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MILLISECONDS_FOR_OTHER_THREAD = 5000 };

/* Made beforehand, because a signal handler cannot format text. */
static char own_folder[PATH_MAX], copies[PATH_MAX], copy[PATH_MAX], draft[PATH_MAX];
static _Atomic pid_t owner; /* 0 while disarmed; a forked child has another pid */
static atomic_flag saving = ATOMIC_FLAG_INIT;
static bool saved;

/* Returns 0, or the cause of the failure. */
static int write_copy(bool last)
{
    if (*own_folder)
        mkdir(own_folder, S_IRWXU);
    mkdir(copies, 0777);
    unlink(draft);
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return errno;
    bool written = recorder_write_copy(file, last);
    if (close(file) == 0 && written && rename(draft, copy) == 0) {
        saved = true;
        return 0;
    }
    int cause = errno ? errno : EIO;
    unlink(draft);
    return cause;
}

static bool wait_for_other_thread(void)
{
    for (int waited = 0; waited < MILLISECONDS_FOR_OTHER_THREAD; waited++) {
        if (!atomic_flag_test_and_set(&saving))
            return true;
        poll(NULL, 0, 1);
    }
    return false;
}

struct copying {
    bool last;
    int cause; /* of the failure; 0 if there was none */
};

static void make_copy(void *context)
{
    struct copying *copying = context;
    if (owner != getpid()) {
        copying->cause = ENAMETOOLONG;
        return;
    }
    sigset_t term, blocked;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &term, &blocked);
    if (wait_for_other_thread()) {
        copying->cause = write_copy(copying->last);
        atomic_flag_clear(&saving);
    } else {
        copying->cause = EBUSY;
    }
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
}

/* MPI_Abort and exit are often called on a signal stack. */
static bool copy_on_own_stack(bool last)
{
    struct copying copying = {.last = last};
    own_stack_run(make_copy, &copying);
    errno = copying.cause;
    return copying.cause == 0;
}

bool rescue_copy(void)
{
    return copy_on_own_stack(false);
}

bool rescue_save(void)
{
    if (!copy_on_own_stack(true))
        return false;
    store_remove_file();
    return true;
}

static void save_and_end(void *unused)
{
    (void)unused;
    struct guest guest;
    guest_enter(&guest);
    rescue_save();
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(SIGTERM);
    guest_leave(&guest);
}

static void on_term(int number)
{
    /* Where the library was opened too late to hide this handler, a later one may call it. Then the
     * program decides whether to end. */
    if (disguise_look_behind(number) == on_term)
        own_stack_run(save_and_end, NULL);
}

void rescue_arm(const char *folder, const char *job, int rank)
{
    rescue_discard();
    char name[LIVE_NAME_SIZE];
    if (folder_path(copies, folder, FOLDER_LIVE) ||
        folder_path(copy, copies, live_name(name, job, rank)) ||
        snprintf(draft, sizeof draft, "%s" LIVE_PART_SUFFIX, copy) >= PATH_MAX)
        return;
    /* Rank 0 has made such a folder only on its own host. */
    bool is_local = settings_only_archives(recorder_settings());
    snprintf(own_folder, sizeof own_folder, "%s", is_local ? folder : "");
    owner = getpid();
    struct sigaction action = {.sa_handler = on_term, .sa_flags = SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    disguise_handler(on_term);
    if (disguise_look_behind(SIGTERM) == SIG_DFL)
        sigaction(SIGTERM, &action, NULL);
}

void rescue_disarm(void)
{
    owner = 0;
    if (disguise_look_behind(SIGTERM) == on_term)
        sigaction(SIGTERM, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

void rescue_discard(void)
{
    owner = 0;
    if (saved) {
        unlink(copy);
        rmdir(copies);
    }
    saved = false;
}
