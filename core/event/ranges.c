#include "core/event/ranges.h"

#include "core/event/guess.h"
#include "core/event/threads.h"
#include "core/record/nodes.h"

bool ranges_are_welcome(void)
{
    return recorder_state <= RECORDER_ON && !this_thread->live.call && !thread_mutes;
}

static bool is_twin(const struct thread *thread, const struct live_node *node, const char *name,
                    enum range_source source)
{
    return node->record.type == LIVE_NODE && visit_source(node) != source &&
           !kind_is(node->kind, KIND_FUNCTION) && strcmp(thread_at(thread, node->name), name) == 0;
}

static bool repeats_innermost(const struct thread *thread, const char *name,
                              enum range_source source)
{
    return is_twin(thread, thread_at(thread, thread->live.current), name, source);
}

static NEVER_INLINE visit_token begin_slowly(const char *name, enum range_source source)
{
    struct thread *thread = thread_get_recording();
    if (!thread || (!thread->live.hidden_count && repeats_innermost(thread, name, source)))
        return 0;
    nodes_are_unasked = true;
    struct live_node *node = nodes_find_named(thread, name, NODE_REGION);
    nodes_are_unasked = false;
    if (node) {
        visits_learn_order(thread, node);
        node->source = source;
    }
    return token_begin(thread, node, name, NODE_REGION);
}

visit_token range_begin(const char *name, enum range_source source)
{
    struct thread *thread = this_thread;
    bool may_guess =
        guess_is_allowed(thread, GATE_DETOUR) && !repeats_innermost(thread, name, source);
    live_ref ref = may_guess ? guess_begin(name, NODE_REGION, GATE_DETOUR) : 0;
    if (!ref)
        return begin_slowly(name, source);
    ((struct live_node *)thread_at(thread, ref))->source = source;
    return ref;
}

/* By its name, since it may have moved out of a visit that ended first. */
static void end_named(struct thread *thread, const char *name, enum range_source source)
{
    if (thread->live.hidden_count && visits_end_hidden(thread, nodes_name_key(name, NODE_REGION)))
        return;
    const struct live_node *node = thread_at(thread, thread->live.current), *inner = NULL;
    for (; visit_source(node) != source || !node_has_name(node, name, NODE_REGION);
         node = thread_at(thread, node->parent)) {
        if (node->record.type == LIVE_ANCHOR)
            return;
        inner = node;
    }
    if (inner && recorder_state != RECORDER_ON)
        return;
    /* A macro may mark a region for two tools, and end both in the order in which they began. The
     * end that is still to come then serves the outer visit, so that neither counts twice. */
    bool crosses_twin = inner && inner->kind == NODE_REGION && is_twin(thread, inner, name, source);
    nodes_are_unasked = true;
    visits_end(thread, crosses_twin ? inner : node);
    nodes_are_unasked = false;
}

static NEVER_INLINE void end_slowly(visit_token token, enum range_source source)
{
    struct thread *thread = token && recorder_state != RECORDER_OFF ? thread_get() : NULL;
    const struct live_node *model = thread ? token_node_to_end(thread, token) : NULL;
    if (model)
        end_named(thread, thread_at(thread, model->name), source);
}

void range_end(visit_token token, enum range_source source)
{
    struct thread *thread = this_thread;
    struct live_node *node = guess_innermost(thread, GATE_DETOUR);
    if (!node || token != thread->live.current) {
        end_slowly(token, source);
        return;
    }
    node->source = NOT_A_RANGE;
    region_leave(thread, node, GATE_DETOUR);
}
