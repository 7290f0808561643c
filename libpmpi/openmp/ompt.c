/* The types and numbers here are those of OpenMP 5.0, chapter 4. GCC has no header for them. */
#include "libpmpi/openmp/ompt.h"

#include "core/record/recorder.h"
#include "libpmpi/interpose/table.h"
#include "libpmpi/openmp/locks.h"
#include "libpmpi/openmp/team.h"

#include <stdlib.h>

enum { PARALLEL_BEGIN = 3, PARALLEL_END = 4, TASK_SCHEDULE = 6, IMPLICIT_TASK = 7 };
enum { SYNC_REGION_WAIT = 16, SCOPE_BEGIN = 1, INITIAL_TASK = 1, LEAGUE = 0x40000000 };
enum { SYNC_TASKWAIT = 5, SYNC_REDUCTION = 7, MUTEX_ACQUIRE = 26, MUTEX_ACQUIRED = 27 };
enum { MUTEX_TEST_LOCK = 2, MUTEX_TEST_NEST_LOCK = 4, MUTEX_CRITICAL, MUTEX_ATOMIC, MUTEX_ORDERED };

enum { IS_IMPLICIT = 1 }; /* the profiler's own mark, in a task's data */

union data {
    uint64_t value;
    void *pointer;
};

typedef void (*function)(void);
typedef function (*look_up_function)(const char *name);

struct tool {
    int (*initialize)(look_up_function look_up, int device, union data *data);
    void (*finalize)(union data *data);
    union data data;
};

THREAD_LOCAL struct ompt_notice *ompt_next_region;
static THREAD_LOCAL uint64_t asked_at; /* for a lock; 0 unless that is timed */

static void on_parallel_begin(union data *task, const void *frame, union data *parallel,
                              unsigned size, int flags, const void *caller)
{
    (void)task, (void)frame;
    uintptr_t site = ompt_next_region ? ompt_next_region->site : (uintptr_t)caller;
    if (ompt_next_region)
        ompt_next_region->seen = true;
    ompt_next_region = NULL;
    parallel->pointer = team_begin(flags & LEAGUE ? 0 : site, size, NODE_PARALLEL);
}

static void on_parallel_end(union data *parallel, union data *task, int flags, const void *caller)
{
    (void)task, (void)flags, (void)caller;
    team_end(parallel->pointer);
}

static void on_implicit_task(int scope, union data *parallel, union data *task, unsigned size,
                             unsigned index, int flags)
{
    if (!task || flags & INITIAL_TASK || scope != SCOPE_BEGIN) {
        team_join(NULL, index, 0);
        return;
    }
    struct team *team = parallel ? parallel->pointer : NULL;
    if (team && index > 0)
        thread_adopt(team_heritage(team));
    team_join(team, index, size);
    task->value = IS_IMPLICIT;
}

/* The kinds outside this range are all barriers. */
static void on_wait(int kind, int scope, union data *parallel, union data *task, const void *caller)
{
    (void)parallel, (void)task, (void)caller;
    if (kind >= SYNC_TASKWAIT && kind <= SYNC_REDUCTION)
        return;
    if (scope == SCOPE_BEGIN)
        member_begin_wait();
    else
        member_end_wait(true);
}

static void on_task_schedule(union data *prior, int status, union data *next)
{
    (void)status;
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

static int initialize(look_up_function look_up, int device, union data *data)
{
    (void)device, (void)data;
    int (*set_callback)(int, function) = (int (*)(int, function))look_up("ompt_set_callback");
    if (!set_callback)
        return 0;
    set_callback(PARALLEL_BEGIN, (function)on_parallel_begin);
    set_callback(PARALLEL_END, (function)on_parallel_end);
    set_callback(IMPLICIT_TASK, (function)on_implicit_task);
    set_callback(SYNC_REGION_WAIT, (function)on_wait);
    set_callback(TASK_SCHEDULE, (function)on_task_schedule);
    set_callback(MUTEX_ACQUIRE, (function)on_mutex_acquire);
    set_callback(MUTEX_ACQUIRED, (function)on_mutex_acquired);
    return 1;
}

static void finalize(union data *data)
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
    recorder_warn("OpenMP parallel regions are not recorded: the program has another OMPT tool");
    return other;
}
