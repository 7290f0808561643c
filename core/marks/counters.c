/* The program's own counters. Each is a metric, and has a row that holds its total. */
#include "core/marks/marks.h"

#include "core/record/nodes.h"
#include "core/record/recorder.h"
#include "core/record/values.h"

/* The key, under a counter's row, of its metric. */
enum { ITS_METRIC = 1 };

static live_ref metric_of(struct thread *thread, live_ref row, const char *name)
{
    live_ref metric = thread_find(thread, row, ITS_METRIC);
    if (metric)
        return metric;
    metric = values_declare_named(ROLE_COUNTER, name);
    if (metric && thread_reserve_slot(thread))
        thread_remember(thread, row, ITS_METRIC, metric);
    return metric;
}

enum region_result counter_add(const char *name, uint64_t amount)
{
    struct thread *thread;
    enum region_result result = mark_begin("a counter", NODE_COUNTER, name, &thread);
    if (!thread || thread->paused)
        return result;
    struct live_node *row = nodes_find_row(thread, NODE_COUNTER, name, 0);
    if (!row)
        return REGION_NO_ROOM;
    live_ref metric = metric_of(thread, thread_ref(thread, row), name);
    if (!metric)
        return REGION_BAD_NAME;
    uint64_t *total = values_find(thread, thread_ref(thread, row), metric);
    if (amount > UINT64_MAX - *total) {
        recorder_warn("the counter '%s' would pass 64 bits; such amounts were ignored", name);
        return REGION_NO_ROOM;
    }
    *total += amount;
    node_count_visit(row, 0);
    *values_find(thread, thread_innermost(thread), metric) += amount;
    return REGION_OK;
}
