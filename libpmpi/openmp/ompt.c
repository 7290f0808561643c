/* The types and numbers here are those of OpenMP 5.0, chapter 4. GCC has no header for them. */
#include "libpmpi/openmp/ompt.h"

#include "core/record/recorder.h"
#include "libpmpi/interpose/table.h"
#include "libpmpi/openmp/locks.h"
#include "libpmpi/openmp/target.h"
#include "libpmpi/openmp/team.h"

#include <stdlib.h>

enum { PARALLEL_BEGIN = 3, PARALLEL_END = 4, TASK_SCHEDULE = 6, IMPLICIT_TASK = 7 };
enum { SYNC_REGION_WAIT = 16, INITIAL_TASK = 1, LEAGUE = 0x40000000 };
enum { SYNC_TASKWAIT = 5, SYNC_REDUCTION = 7, MUTEX_ACQUIRE = 26, MUTEX_ACQUIRED = 27 };
enum { TASK_COMPLETE = 1, TASK_CANCEL = 3 };
enum { MUTEX_TEST_LOCK = 2, MUTEX_TEST_NEST_LOCK = 4, MUTEX_CRITICAL, MUTEX_ATOMIC, MUTEX_ORDERED };

typedef ompt_function (*look_up_function)(const char *name);

struct tool {
    int (*initialize)(look_up_function look_up, int device, union ompt_data *data);
    void (*finalize)(union ompt_data *data);
    union ompt_data data;
};

THREAD_LOCAL struct ompt_notice *ompt_next_region;
static THREAD_LOCAL uint64_t asked_at; /* for a lock; 0 unless that is timed */

static void on_parallel_begin(union ompt_data *task, const void *frame, union ompt_data *parallel,
                              unsigned size, int flags, const void *caller)
{
    (void)frame;
    uintptr_t site = ompt_next_region ? ompt_next_region->site : (uintptr_t)caller;
    if (ompt_next_region)
        ompt_next_region->seen = true;
    ompt_next_region = NULL;
    bool is_hidden = target_hides_region(task, site);
    parallel->pointer = team_begin(flags & LEAGUE || is_hidden ? 0 : site, size, NODE_PARALLEL);
    if (is_hidden)
        parallel->value = IS_HIDDEN;
}

static struct team *team_of(const union ompt_data *parallel)
{
    return parallel && parallel->value > LAST_MARK ? parallel->pointer : NULL;
}

static void on_parallel_end(union ompt_data *parallel, union ompt_data *task, int flags,
                            const void *caller)
{
    (void)task, (void)flags, (void)caller;
    team_end(team_of(parallel));
}

static void on_implicit_task(int scope, union ompt_data *parallel, union ompt_data *task,
                             unsigned size, unsigned index, int flags)
{
    bool is_hidden = task && scope == SCOPE_BEGIN && parallel && parallel->value == IS_HIDDEN;
    if (is_hidden)
        task->value = IS_HIDDEN;
    if (!task || flags & INITIAL_TASK || scope != SCOPE_BEGIN || is_hidden) {
        team_join(NULL, index, 0);
        return;
    }
    struct team *team = team_of(parallel);
    if (team && index > 0)
        thread_adopt(team_heritage(team));
    team_join(team, index, size);
    task->value = IS_IMPLICIT;
}

/* The kinds outside this range are all barriers. */
static void on_wait(int kind, int scope, union ompt_data *parallel, union ompt_data *task,
                    const void *caller)
{
    (void)parallel, (void)task, (void)caller;
    if (kind >= SYNC_TASKWAIT && kind <= SYNC_REDUCTION)
        return;
    if (scope == SCOPE_BEGIN)
        member_begin_wait();
    else
        member_end_wait(true);
}

static void on_task_schedule(union ompt_data *prior, int status, union ompt_data *next)
{
    if (status == TASK_COMPLETE || status == TASK_CANCEL)
        target_end_task(prior);
    target_run_task(next);
    if (prior && prior->value == IS_IMPLICIT)
        member_set_in_task(true);
    if (next && next->value == IS_IMPLICIT)
        member_set_in_task(false);
}

static void on_mutex_acquire(int kind, unsigned hint, unsigned implementation, uint64_t mutex,
                             const void *caller)
{
    (void)hint, (void)implementation, (void)mutex, (void)caller;
    bool may_wait = kind != MUTEX_TEST_LOCK && kind != MUTEX_TEST_NEST_LOCK;
    asked_at = may_wait && member_has_company() ? clock_ticks() : 0;
}

static void on_mutex_acquired(int kind, uint64_t mutex, const void *caller)
{
    (void)mutex;
    if (asked_at)
        lock_acquired(kind == MUTEX_CRITICAL  ? LOCK_CRITICAL
                      : kind == MUTEX_ATOMIC  ? LOCK_ATOMIC
                      : kind == MUTEX_ORDERED ? LOCK_ORDERED
                                              : LOCK_ROUTINE,
                      (uintptr_t)caller, asked_at);
    asked_at = 0;
}

static int initialize(look_up_function look_up, int device, union ompt_data *data)
{
    (void)device, (void)data;
    ompt_set_callback *set_callback = (ompt_set_callback *)look_up("ompt_set_callback");
    if (!set_callback)
        return 0;
    set_callback(PARALLEL_BEGIN, (ompt_function)on_parallel_begin);
    set_callback(PARALLEL_END, (ompt_function)on_parallel_end);
    set_callback(IMPLICIT_TASK, (ompt_function)on_implicit_task);
    set_callback(SYNC_REGION_WAIT, (ompt_function)on_wait);
    set_callback(TASK_SCHEDULE, (ompt_function)on_task_schedule);
    set_callback(MUTEX_ACQUIRE, (ompt_function)on_mutex_acquire);
    set_callback(MUTEX_ACQUIRED, (ompt_function)on_mutex_acquired);
    target_attach(set_callback);
    return 1;
}

static void finalize(union ompt_data *data)
{
    (void)data;
}

/* A runtime takes one tool, and the user's own comes first. */
EXPORT struct tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct tool own = {initialize, finalize, {0}};
    struct tool *other = NEXT(ompt_start_tool) ? NEXT(ompt_start_tool)(version, runtime) : NULL;
    if (!recorder_settings()->enable || !recorder_settings()->openmp)
        return other;
    const char *libraries = getenv("OMP_TOOL_LIBRARIES");
    if (!other && !(libraries && *libraries))
        return &own;
    recorder_warn("OpenMP's parallel and target regions are not recorded: the program has another "
                  "OMPT tool");
    return other;
}
