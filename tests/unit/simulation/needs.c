#include "tests/unit/simulation/needs.h"

struct needs {
    const struct run *run;
    posting_time *time;
    const void *context;
    GHashTable *groups; /* by a group's first operation: the latest among its first 1, 2, ... */
};

struct needs *needs_create(const struct run *run, posting_time *time, const void *context)
{
    struct needs *needs = g_new(struct needs, 1);
    *needs = (struct needs){run, time, context,
                            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    return needs;
}

static uint64_t real_time(const void *run, uint32_t operation)
{
    return run_posted(run, operation);
}

struct needs *needs_create_real(const struct run *run)
{
    return needs_create(run, real_time, run);
}

void needs_destroy(struct needs *needs)
{
    g_hash_table_destroy(needs->groups);
    g_free(needs);
}

struct latest latest_of(const struct run *run, struct latest a, struct latest b)
{
    if (a.operation == NONE || b.operation == NONE)
        return a.operation == NONE ? b : a;
    if (a.time != b.time)
        return a.time > b.time ? a : b;
    const struct operation *first = run_operation(run, a.operation);
    a.tied |= b.tied || first->rank != run_operation(run, b.operation)->rank;
    /* Who is late with both a send and a receive is a late sender. */
    a.operation = first->kind == LINK_RECEIVE ? b.operation : a.operation;
    return a;
}

static struct latest only(const struct needs *needs, uint32_t operation)
{
    g_assert_true(run_operation(needs->run, operation)->posted_in != NONE);
    return (struct latest){needs->time(needs->context, operation), operation, false};
}

static struct latest among(struct needs *needs, uint32_t first, uint32_t count)
{
    enum { WORTH_REMEMBERING = 16 };
    struct latest latest = NO_LATEST;
    if (count < WORTH_REMEMBERING) {
        for (uint32_t i = 0; i < count; i++)
            latest = latest_of(needs->run, latest, only(needs, first + i));
        return latest;
    }
    GArray *known = g_hash_table_lookup(needs->groups, GUINT_TO_POINTER(first));
    if (!known) {
        known = g_array_new(false, false, sizeof latest);
        g_array_append_val(known, latest);
        g_hash_table_insert(needs->groups, GUINT_TO_POINTER(first), known);
    }
    while (known->len <= count) {
        latest = latest_of(needs->run, g_array_index(known, struct latest, known->len - 1),
                           only(needs, first + known->len - 1));
        g_array_append_val(known, latest);
    }
    return g_array_index(known, struct latest, count);
}

/* All members; or on an intercommunicator, those of the other group. */
static struct latest among_others(struct needs *needs, const struct meeting *meeting,
                                  uint32_t place)
{
    uint32_t split = meeting->first_group;
    if (place < split || !split)
        return among(needs, meeting->first + split, meeting->count - split);
    return among(needs, meeting->first, split);
}

struct latest needs_latest(struct needs *needs, uint32_t operation)
{
    const struct operation *own = run_operation(needs->run, operation);
    if (link_is_message(own->kind))
        return only(needs, own->other);
    const struct meeting *meeting = run_meeting(needs->run, own->other);
    uint32_t place = operation - meeting->first, split = meeting->first_group, neighbours[2];
    switch (own->kind) {
    case LINK_ALL:
        return among_others(needs, meeting, place);
    case LINK_TO_ROOT:
        return place == meeting->root ? among_others(needs, meeting, place) : NO_LATEST;
    case LINK_FROM_ROOT:
        if (split && (place < split) == (meeting->root < split))
            return NO_LATEST;
        return only(needs, meeting->first + meeting->root);
    case LINK_PREFIX:
        return among(needs, meeting->first, place);
    default:
        run_neighbours(needs->run, operation, neighbours);
        return latest_of(needs->run, only(needs, neighbours[0]), only(needs, neighbours[1]));
    }
}
