#include "core/marks/marks.h"

#include "core/event/threads.h"
#include "core/record/iterations.h"
#include "core/record/process_regions.h"
#include "core/record/recorder.h"

static enum region_result refuse_name(const char *what, const char *name)
{
    recorder_warn("%s was given %s name; the call was ignored", what, name ? "an empty" : "a null");
    return REGION_BAD_NAME;
}

enum region_result mark_begin(const char *what, enum node_kind kind, const char *name,
                              struct thread **thread)
{
    *thread = NULL;
    if (!name || !*name)
        return refuse_name(what, name);
    *thread = thread_get_beginning(kind, name);
    return !*thread && recorder_stopped() ? REGION_TOO_LATE : REGION_OK;
}

enum region_result process_region_begin(const char *name)
{
    struct thread *thread;
    enum region_result result = mark_begin("a process region", NODE_REGION, name, &thread);
    if (!thread)
        return result;
    live_ref outer = thread->live.current;
    result = region_begin_slowly(name);
    struct live_node *node = thread_at(thread, thread->live.current);
    bool has_node = thread->live.current != outer && node->record.type == LIVE_NODE;
    return has_node && !process_regions_share(thread, node) ? REGION_NO_ROOM : result;
}

enum region_result iteration_begin(const char *loop)
{
    struct thread *thread;
    enum region_result result = mark_begin("an iteration", NODE_LOOP, loop, &thread);
    return thread && !iterations_begin(thread, loop) ? REGION_NO_ROOM : result;
}

enum region_result iteration_end(const char *loop)
{
    if (!loop || !*loop)
        return refuse_name("an iteration", loop);
    struct thread *thread = thread_get_recording();
    if (!thread || iterations_end(thread, loop))
        return REGION_OK;
    recorder_warn("an iteration of '%.200s' was ended, but none is open on that thread; the "
                  "end was ignored",
                  loop);
    return REGION_NOT_OPEN;
}

void iterations_end_inside(const char *loop)
{
    struct thread *thread =
        this_thread->iteration_count && loop && *loop ? thread_get_recording() : NULL;
    if (!thread)
        return;
    const struct live_node *region = region_find_open(thread, loop);
    if (region->record.type == LIVE_NODE)
        iterations_end_from(thread, region->depth);
}
