#include "core/record/forks.h"

#include "core/live/store.h"
#include "core/own_stack.h"
#include "core/record/state.h"
#include "core/record/thread.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each fork pays for the copy, and few children start MPI. */
enum { LARGEST_COPY = 4 << 20 };

static enum { ORIGINAL, COPY, DORMANT_COPY, NO_COPY } lineage;
static atomic_bool *took_over; /* shared with all descendants */

/* Set from before a fork until after it, and then the store is locked. */
static THREAD_LOCAL void *copy;

static void share_flag(void)
{
    void *page =
        mmap(NULL, sizeof *took_over, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    took_over = page == MAP_FAILED ? NULL : page;
}

/* The parent goes on writing to its file, so the child cannot copy it. */
static void before_fork(void)
{
    bool has_data = recorder_state == RECORDER_ON || lineage == DORMANT_COPY;
    if (!has_data || *store_header->job || !store_try_lock())
        return;
    int saved_errno = errno;
    if (!took_over)
        share_flag();
    if (store_header->used <= LARGEST_COPY)
        copy = store_copy();
    if (!copy)
        store_unlock();
    errno = saved_errno;
}

static void in_parent(void)
{
    if (!copy)
        return;
    store_drop_copy(copy);
    copy = NULL;
    store_unlock();
}

static void in_child(void)
{
    int saved_errno = errno;
    bool was_dormant = lineage == DORMANT_COPY;
    lineage = copy && store_use_copy(copy) ? COPY : NO_COPY;
    if (copy)
        store_unlock();
    copy = NULL;
    if (lineage == COPY) {
        /* The other threads may have held locks, so only a child that needs them takes that risk.
         */
        if (threads_keep_only_this() || was_dormant) {
            lineage = DORMANT_COPY;
            recorder_state = RECORDER_OFF;
        }
        thread_alert();
    } else {
        recorder_state = RECORDER_OFF;
        thread_abandon();
        store_abandon();
    }
    errno = saved_errno;
}

void forks_watch(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}

static void become_original(void *unused)
{
    (void)unused;
    if (!store_lock())
        return;
    if (lineage == DORMANT_COPY)
        recorder_state = RECORDER_ON;
    lineage = ORIGINAL;
    store_header->pid = getpid();
    store_move_to_file(recorder_settings()->live_dir);
    store_unlock();
    settings_version++;
    threads_alert();
}

bool forks_take_over(void)
{
    if (lineage != ORIGINAL && took_over)
        *took_over = true;
    if (lineage == COPY || lineage == DORMANT_COPY)
        own_stack_run(become_original, NULL);
    return lineage != NO_COPY;
}

bool forks_child_took_over(void)
{
    return took_over && *took_over;
}
