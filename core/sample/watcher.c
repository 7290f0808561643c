#include "core/sample/watcher.h"

#include "core/live/store.h"
#include "core/own_stack.h"
#include "core/record/state.h"
#include "core/sample/blocked.h"
#include "core/sample/timers.h"
#include "core/signal_mask.h"
#include "core/thread_id.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>

/* glibc's own two. Without the second, setuid() would wait for this thread for ever. */
#define LIBC_SIGNALS (SIGNAL_BIT(32) | SIGNAL_BIT(33))

enum { SHORTEST_PERIOD = NANOSECONDS_PER_SECOND / 1000 };

/* The watcher holds it during a look, in which it waits for nothing that the program holds. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct watched *threads;
static pthread_t watcher;
static bool needs_joining;

static _Atomic uint32_t should_run; /* a futex */
static _Atomic unsigned holds;
static _Atomic uint64_t mean_period;
static const char *_Atomic problem;

static THREAD_LOCAL struct watched own;
static THREAD_LOCAL uint64_t own_mask;
static THREAD_LOCAL unsigned own_holds;
static THREAD_LOCAL bool is_creating;

/* A handler could fork, or wait for a thread that needs the lock. */
static void lock_for_program(void)
{
    own_mask = signal_mask_change(SIG_BLOCK, ALL_SIGNALS);
    pthread_mutex_lock(&lock);
}

static void unlock_for_program(void)
{
    pthread_mutex_unlock(&lock);
    signal_mask_change(SIG_SETMASK, own_mask);
}

/* For a kernel before 5.9. Each of the copies would keep a pipe or a file open. */
static bool close_copies(void)
{
    long folder = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/fd", O_RDONLY | O_DIRECTORY);
    _Alignas(struct dirent64) char entries[1024];
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        const struct dirent64 *entry;
        for (long at = 0; at < size; at += entry->d_reclen) {
            entry = (const void *)(entries + at);
            long descriptor = strtol(entry->d_name, NULL, 10);
            if (entry->d_name[0] != '.' && descriptor != folder)
                syscall(SYS_close, descriptor);
        }
    }
    return syscall(SYS_close, folder) == 0;
}

/* In the program's table, a file that the watcher opens could take the number that the program
 * expects from its next open(), or be closed by the program and replaced. */
static bool leave_descriptors(void)
{
    enum { CLOSE_RANGE_CALL = 436, UNSHARE_FIRST = 2 }; /* older headers lack both */
    return syscall(CLOSE_RANGE_CALL, 0, ~0U, UNSHARE_FIRST) == 0 ||
           (unshare(CLONE_FILES) == 0 && close_copies());
}

static void look_at_all(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    for (struct watched *thread = threads; thread && should_run && !holds; thread = thread->next)
        blocked_look(thread);
    if (recorder_state != RECORDER_ON)
        should_run = false;
    pthread_mutex_unlock(&lock);
}

static void *watch(void *unused)
{
    signal_mask_change(SIG_SETMASK, ALL_SIGNALS & ~LIBC_SIGNALS);
    prctl(PR_SET_NAME, "pmpiprof");
    if (!leave_descriptors()) {
        problem = "the system allows neither close_range nor unshare";
        return unused;
    }
    kernel_note_own_thread(thread_id());
    for (uint64_t charged = 0; should_run;) {
        own_stack_try(look_at_all, NULL);
        uint64_t cost = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
        __atomic_fetch_add(&store_header->sampler_nanoseconds, cost - charged, __ATOMIC_RELAXED);
        charged = cost;
        struct timespec nap = timespec_of(timers_random_period(mean_period));
        syscall(SYS_futex, &should_run, FUTEX_WAIT_PRIVATE, true, &nap);
    }
    kernel_note_own_thread(0);
    return unused;
}

/* With the lock held, which it lets go for a time. */
static void stop(void)
{
    if (!needs_joining)
        return;
    pthread_t ending = watcher;
    should_run = false;
    needs_joining = false;
    syscall(SYS_futex, &should_run, FUTEX_WAKE_PRIVATE, 1);
    unlock_for_program();
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_join(ending, NULL);
    pthread_setcancelstate(cancel_state, &cancel_state);
    lock_for_program();
}

void watcher_start(uint64_t period)
{
    mean_period = period > SHORTEST_PERIOD ? period : SHORTEST_PERIOD;
    lock_for_program();
    if (!should_run)
        stop();
    bool is_wanted = own.id && !atomic_exchange(&should_run, true);
    unlock_for_program();
    if (!is_wanted)
        return;
    /* It inherits this mask. The lock is not held, since the program's allocator may be called. */
    uint64_t mask = signal_mask_change(SIG_BLOCK, ALL_SIGNALS & ~LIBC_SIGNALS);
    is_creating = true;
    bool exists = pthread_create(&watcher, NULL, watch, NULL) == 0;
    is_creating = false;
    signal_mask_change(SIG_SETMASK, mask);
    lock_for_program();
    needs_joining = exists;
    unlock_for_program();
    if (!exists)
        problem = "no thread could be started for it. Is ulimit -u too low?";
}

bool watcher_is_being_created(void)
{
    return is_creating;
}

void watcher_add_this_thread(void)
{
    if (own.id)
        return;
    own = blocked_begin();
    lock_for_program();
    own.next = threads;
    threads = &own;
    unlock_for_program();
}

/* The last thread to end runs the program's exit handlers, which need its descriptors. */
void watcher_remove_this_thread(void)
{
    if (!own.id)
        return;
    lock_for_program();
    struct watched **link = &threads;
    while (*link != &own)
        link = &(*link)->next;
    *link = own.next;
    own.id = 0;
    if (!threads)
        stop();
    unlock_for_program();
}

void watcher_hold(void)
{
    own_holds++;
    holds++;
    if (!should_run)
        return;
    lock_for_program(); /* a look may be in progress */
    unlock_for_program();
}

void watcher_release(void)
{
    holds--;
    own_holds--;
}

void watcher_forget(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    threads = NULL;
    own.id = 0;
    holds = own_holds;
    should_run = false;
    needs_joining = false;
}

const char *watcher_problem(void)
{
    return blocked_was_refused()
               ? "the system refuses /proc/self/task/*/syscall or process_vm_readv"
               : problem;
}
