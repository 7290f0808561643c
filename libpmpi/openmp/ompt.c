/* The types and numbers here are those of OpenMP 5.0, chapter 4. GCC has no header for them. */
#include "libpmpi/openmp/ompt.h"

#include "core/record/recorder.h"
#include "libpmpi/interpose/table.h"
#include "libpmpi/openmp/team.h"

#include <stdlib.h>

enum { PARALLEL_BEGIN = 3, PARALLEL_END = 4, TASK_SCHEDULE = 6, IMPLICIT_TASK = 7 };
enum { SYNC_REGION_WAIT = 16, SCOPE_BEGIN = 1, INITIAL_TASK = 1, LEAGUE = 0x40000000 };
enum { SYNC_TASKWAIT = 5, SYNC_REDUCTION = 7 };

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

static void on_parallel_begin(union data *task, const void *frame, union data *parallel,
                              unsigned size, int flags, const void *caller)
{
    (void)task, (void)frame;
    uintptr_t site = ompt_next_region ? ompt_next_region->site : (uintptr_t)caller;
    if (ompt_next_region)
        ompt_next_region->seen = true;
    ompt_next_region = NULL;
    parallel->pointer = flags & LEAGUE || !site ? NULL : team_begin(site, size);
}

static void on_parallel_end(union data *parallel, union data *task, int flags, const void *caller)
{
    (void)task, (void)flags, (void)caller;
    if (parallel->pointer)
        team_end(parallel->pointer);
}

static void on_implicit_task(int scope, union data *parallel, union data *task, unsigned size,
                             unsigned index, int flags)
{
    (void)size;
    if (!task || flags & INITIAL_TASK)
        return;
    if (scope == SCOPE_BEGIN) {
        task->pointer = parallel && parallel->pointer ? team_join(parallel->pointer, index) : NULL;
    } else if (task->pointer) {
        member_leave(task->pointer);
        task->pointer = NULL;
    }
}

/* The kinds outside this range are all barriers. */
static void on_wait(int kind, int scope, union data *parallel, union data *task, const void *caller)
{
    (void)parallel, (void)caller;
    if (task && task->pointer && (kind < SYNC_TASKWAIT || kind > SYNC_REDUCTION))
        member_set_at_barrier(task->pointer, scope == SCOPE_BEGIN);
}

/* Only implicit tasks have a pointer. */
static void on_task_schedule(union data *prior, int status, union data *next)
{
    (void)status;
    if (prior && prior->pointer)
        member_set_in_task(prior->pointer, true);
    if (next && next->pointer)
        member_set_in_task(next->pointer, false);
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
