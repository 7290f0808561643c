/* A token is the node's place in the live file, or the key of a hidden visit. */
#include "core/event/tokens.h"

#include "core/event/guess.h"
#include "core/event/threads.h"
#include "core/event/visits.h"
#include "core/record/nodes.h"
#include "core/record/trace.h"
#include "core/record/values.h"

visit_token token_begin(struct thread *thread, struct live_node *node, const char *name,
                        enum node_kind kind)
{
    visit_token token = node ? thread_ref(thread, node) : nodes_name_key(name, kind);
    visits_begin(thread, node, token);
    return token;
}

static NEVER_INLINE visit_token begin_named_slowly(const char *name, enum node_kind kind)
{
    struct thread *thread = thread_get_beginning(kind, name);
    if (!thread)
        return 0;
    struct live_node *node = nodes_find_named(thread, name, kind);
    if (node)
        visits_learn_order(thread, node);
    return token_begin(thread, node, name, kind);
}

visit_token token_begin_named(const char *name, enum node_kind kind)
{
    live_ref node = guess_begin(name, kind, GATE_DETOUR);
    return node ? node : begin_named_slowly(name, kind);
}

visit_token token_begin_at(uintptr_t site, const char *name, enum node_kind kind)
{
    struct thread *thread = thread_get_beginning(kind, name);
    if (!thread)
        return 0;
    struct live_node *node = nodes_find_at(thread, site, kind, name);
    return token_begin(thread, node, name, kind);
}

/* The visit may have moved out of a function, to a node like the first. */
static bool is_like(const struct thread *thread, const struct live_node *node,
                    const struct live_node *model)
{
    if (node == model)
        return true;
    return model->site ? node->address == model->address
                       : node_has_name(node, thread_at(thread, model->name), model->kind);
}

const struct live_node *token_node_to_end(struct thread *thread, visit_token token)
{
    if (!(token & HASHED_KEY))
        return thread_at(thread, (live_ref)token);
    visits_end_hidden(thread, token);
    return NULL;
}

static NEVER_INLINE void end_slowly(visit_token token)
{
    struct thread *thread = token ? thread_get_recording() : NULL;
    const struct live_node *model = thread ? token_node_to_end(thread, token) : NULL;
    if (!model)
        return;
    const struct live_node *node = thread_at(thread, thread->live.current);
    while (node->record.type != LIVE_ANCHOR && !is_like(thread, node, model))
        node = thread_at(thread, node->parent);
    if (node->record.type != LIVE_ANCHOR)
        visits_end(thread, node);
}

void token_end(visit_token token)
{
    struct thread *thread = this_thread;
    struct live_node *node = guess_innermost(thread, GATE_DETOUR);
    if (node && token == thread->live.current)
        region_leave(thread, node, GATE_DETOUR);
    else
        end_slowly(token);
}

visit_token token_of_row(uintptr_t site, const char *name, enum node_kind kind)
{
    struct thread *thread = thread_get_recording();
    const struct live_node *row = thread ? nodes_find_row_at(thread, site, kind, name) : NULL;
    return row ? thread_ref(thread, row) : 0;
}

void token_count(visit_token row, uint64_t ticks)
{
    struct thread *thread = row ? thread_get_recording() : NULL;
    if (thread && !thread->paused)
        node_count_visit(thread_at(thread, (live_ref)row), ticks);
}

void token_end_row(visit_token row, uint64_t entered, uint64_t began)
{
    struct thread *thread = row ? thread_get_recording() : NULL;
    uint64_t now = thread ? thread_time(thread) : 0;
    if (!thread || (thread->paused && now == entered))
        return;
    struct live_node *node = thread_at(thread, (live_ref)row);
    node->entered = now; /* shows how long a rank that dies had run */
    node_count_visit(node, ticks_between(entered, now));
    if (trace_is_on(thread))
        trace_visit(thread, node, began, now);
}

void token_add(visit_token token, enum metric_role role, uint64_t amount)
{
    struct thread *thread = token ? thread_get_recording() : NULL;
    live_ref metric = thread ? values_declare(role) : 0;
    if (!metric)
        return;
    struct live_node *node =
        token & HASHED_KEY ? &thread->overflow->node : thread_at(thread, (live_ref)token);
    if (!thread->paused || kind_is(node->kind, KIND_OWN_CLOCK))
        values_add(thread, thread_ref(thread, node), metric, amount);
}
