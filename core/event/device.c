/* The reporting thread keeps the node, so no lock is needed. The reader joins those of one path. */
#include "core/event/device.h"

#include "core/event/threads.h"
#include "core/record/nodes.h"
#include "core/record/trace.h"

struct heritage device_launch(void)
{
    const struct thread *thread = thread_get();
    return (struct heritage){thread_heritage().path, !thread || thread->paused};
}

visit_token device_record(const struct device_visit *visit)
{
    struct thread *thread = visit->launch.paused ? NULL : thread_get_recording();
    if (!thread)
        return 0;
    struct live_node *node = nodes_find_under(thread, visit->launch.path, visit->kind, visit->name);
    if (!node) {
        node_count_visit(&thread->overflow->node, 0);
        return 0;
    }
    node_count_visit(node, visit->length);
    if (trace_is_on(thread))
        trace_device_visit(thread, node, (uint16_t)visit->stream, visit->start, visit->length);
    return thread_ref(thread, node);
}
