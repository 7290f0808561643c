#include "core/record/iterations.h"

#include "core/array.h"
#include "core/profile/series.h"
#include "core/record/nodes.h"
#include "core/record/recorder.h"

#include <errno.h>
#include <string.h>

struct iteration {
    struct live_node *loop;
    live_ref region; /* the thread's innermost when it began */
    uint64_t start;
};

static void end_at(struct thread *thread, size_t index)
{
    struct iteration *iteration = &thread->iterations[index];
    struct live_node *loop = iteration->loop;
    uint64_t ticks = ticks_between(iteration->start, thread_time(thread));
    memmove(iteration, iteration + 1, (--thread->iteration_count - index) * sizeof *iteration);
    if (thread->paused && ticks == 0)
        return;
    struct live_node *range =
        nodes_find_row(thread, NODE_ITERATION_RANGE, thread_at(thread, loop->name),
                       series_range_first(loop->calls));
    if (range)
        node_count_visit(range, ticks);
    node_count_visit(loop, ticks);
}

/* The loop's innermost open iteration, or null. */
static struct iteration *find_open(const struct thread *thread, const char *loop)
{
    for (size_t index = thread->iteration_count; index-- > 0;)
        if (node_has_name(thread->iterations[index].loop, loop, NODE_LOOP))
            return &thread->iterations[index];
    return NULL;
}

static bool make_room(struct thread *thread)
{
    if (thread->iteration_count < thread->iteration_capacity &&
        thread->iteration_count < DEPTH_LIMIT)
        return true;
    int saved_errno = errno;
    struct iteration *larger = NULL;
    if (thread->iteration_count < DEPTH_LIMIT)
        larger = array_reserve(thread->iterations, &thread->iteration_capacity,
                               thread->iteration_count + 1, sizeof *larger);
    errno = saved_errno;
    if (larger)
        thread->iterations = larger;
    else
        recorder_warn("some iterations were not recorded: a thread has room for %d open ones. "
                      "Is an iteration begun and never ended?",
                      DEPTH_LIMIT);
    return larger != NULL;
}

bool iterations_begin(struct thread *thread, const char *loop)
{
    const struct iteration *previous = find_open(thread, loop);
    if (previous && previous->region == thread->live.current)
        end_at(thread, (size_t)(previous - thread->iterations));
    struct live_node *row = nodes_find_row(thread, NODE_LOOP, loop, 0);
    if (!row || !make_room(thread))
        return false;
    thread->iterations[thread->iteration_count++] =
        (struct iteration){row, thread->live.current, thread_time(thread)};
    return true;
}

bool iterations_end(struct thread *thread, const char *loop)
{
    const struct iteration *iteration = find_open(thread, loop);
    if (iteration)
        end_at(thread, (size_t)(iteration - thread->iterations));
    return iteration != NULL;
}

void iterations_end_from(struct thread *thread, uint32_t depth)
{
    while (thread->iteration_count) {
        size_t last = thread->iteration_count - 1;
        const struct live_node *begun_in = thread_at(thread, thread->iterations[last].region);
        if (begun_in->depth < depth)
            break;
        end_at(thread, last);
    }
}
