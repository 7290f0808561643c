/* Joins the threads' trees into the rank's one, and turns ticks into its rows. */
#include "core/read/reading.h"

#include "core/array.h"
#include "core/clock.h"

#include <stdlib.h>

/* What one branch adds to its node. */
struct share {
    uint64_t values[BUILT_IN_METRICS];
    struct visits visits;
    const uint64_t *sizes;
};

static const struct live_node *node_of(const struct branch *branch)
{
    return branch->record->type == LIVE_NODE ? (const struct live_node *)branch->record : NULL;
}

static bool is_on_thread(const struct branch *branch)
{
    return node_of(branch) && !kind_is(node_of(branch)->kind, KIND_OWN_CLOCK);
}

static void mark_open_visits(struct reading *reading, const struct live_thread *thread)
{
    uint64_t now = reading_thread_time(reading, thread);
    uint32_t call = reading_index(reading, thread->call, LIVE_NODE);
    if (call != NONE)
        reading->branches[call].wanted = reading->branches[call].has_own_calls = true;
    uint32_t index = reading_index(reading, thread->current, LIVE_NODE);
    while (index != NONE && node_of(&reading->branches[index]) && !reading->branches[index].open) {
        struct branch *branch = &reading->branches[index];
        branch->wanted = true;
        branch->open_ticks = ticks_between(node_of(branch)->entered, now);
        bool paused = thread->frozen_at || (reading->header.pauses & 1);
        branch->open = branch->open_ticks > 0 || !paused;
        index = branch->parent;
    }
}

static struct visits completed_visits(const struct reading *reading, const struct live_node *node)
{
    uint64_t calls = node->calls, ticks = node->ticks;
    if (calls == 0)
        return (struct visits){0};
    double length = kind_is(node->kind, KIND_OWN_CLOCK) ? 1 : reading->header.tick_length;
    double squares = node->squares - (double)ticks * (double)ticks / (double)calls;
    uint64_t shortest = node->shortest < node->longest ? node->shortest : node->longest;
    return (struct visits){
        .sum = nanoseconds_of(ticks, length),
        .count = calls,
        .min = nanoseconds_of(shortest, length),
        .max = nanoseconds_of(node->longest, length),
        .squares = calls > 1 && squares > 0 && squares < 0x1p128 ? squares * length * length : 0,
    };
}

static struct visits visits_of(const struct reading *reading, const struct branch *branch)
{
    const struct live_node *node = node_of(branch);
    struct visits visits = completed_visits(reading, node);
    if (branch->open && node->entered != UNTIMED) {
        uint64_t length = reading_nanoseconds(reading, branch->open_ticks);
        visits = visits_join(
            visits, (struct visits){.sum = length, .count = 1, .min = length, .max = length});
    }
    const struct live_thread *thread = reading_record(reading, node->thread, LIVE_THREAD);
    if (node->kind == NODE_OVERFLOW && thread && thread->hidden_count)
        visits = visits_join(visits, (struct visits){.count = thread->hidden_count});
    return visits;
}

static struct share node_share(const struct reading *reading, const struct branch *branch)
{
    const struct live_node *node = node_of(branch);
    struct share share = {.visits = visits_of(reading, branch)};
    uint64_t time = (uint64_t)share.visits.sum;
    /* A throttled function was not always timed when its children were. */
    if (node->untimed_calls && time < branch->children_nanoseconds)
        time = branch->children_nanoseconds;
    share.values[METRIC_CALLS] = share.visits.count + node->untimed_calls;
    share.values[METRIC_TIME] = time;
    share.values[METRIC_MAIN_TIME] =
        is_on_thread(branch) && node->thread == reading->header.main_thread ? time : 0;
    share.values[METRIC_SELF_TIME] = kind_is(node->kind, KIND_IN_TREE | KIND_PART)
                                         ? ticks_between(branch->children_nanoseconds, time)
                                         : 0;
    if (live_node_size(node->kind) == sizeof(struct live_call)) {
        const struct live_call *call = (const struct live_call *)node;
        share.values[METRIC_TIME_BEFORE] = reading_nanoseconds(reading, call->ticks_before);
        for (int kind = 0; kind < BYTES_KINDS; kind++)
            share.values[METRIC_BYTES_SENT + kind] = call->bytes[kind];
        share.sizes = call->sizes;
    }
    return share;
}

static struct share communicator_share(const struct reading *reading,
                                       const struct live_communicator *tally)
{
    uint64_t time = reading_nanoseconds(reading, tally->ticks);
    return (struct share){
        .values = {
            [METRIC_CALLS] = tally->calls,
            [METRIC_TIME] = time,
            [METRIC_MAIN_TIME] = tally->thread == reading->header.main_thread ? time : 0,
            [METRIC_BYTES_SENT] = tally->bytes_sent,
            [METRIC_BYTES_RECEIVED] = tally->bytes_received,
        }};
}

static struct share share_of(const struct reading *reading, const struct branch *branch)
{
    if (branch->record->type == LIVE_COMMUNICATOR)
        return communicator_share(reading, (const void *)branch->record);
    return node_of(branch) ? node_share(reading, branch) : (struct share){0};
}

/* Children come after their parents, so going backwards finishes each before its parent. */
static void sum_children(struct reading *reading)
{
    for (uint32_t i = reading->branch_count; i-- > 0;) {
        struct branch *branch = reading_branch(reading, i);
        struct share share = share_of(reading, branch);
        branch->has_own_calls |= share.values[METRIC_CALLS] > 0;
        branch->wanted |= branch->has_own_calls;
        /* A thread that only completes the requests of others makes no call on their communicator.
         */
        if (branch->record->type == LIVE_COMMUNICATOR)
            branch->wanted |= share.values[METRIC_TIME] || share.values[METRIC_BYTES_SENT] ||
                              share.values[METRIC_BYTES_RECEIVED];
        if (branch->whole != NONE)
            reading->branches[branch->whole].wanted |= branch->wanted;
        if (branch->parent == NONE)
            continue;
        reading->branches[branch->parent].wanted |= branch->wanted;
        if (is_on_thread(branch))
            reading->branches[branch->parent].children_nanoseconds += share.values[METRIC_TIME];
    }
}

static uint32_t origin_of(const struct reading *reading, const struct live_communicator *tally)
{
    live_ref site = 0;
    if (strcmp(tally->name, LIVE_UNNAMED) == 0)
        memcpy(&site, (const char *)tally + LIVE_ORIGIN_OFFSET, sizeof site);
    return reading_index(reading, site, LIVE_SITE);
}

static bool place_branch(struct reading *reading, struct branch *branch)
{
    uint32_t parent = branch->parent == NONE ? NONE : reading->branches[branch->parent].node;
    struct node identity = {.parent = parent, .site = NONE};
    const struct live_node *node = node_of(branch);
    if (branch->whole != NONE) {
        branch->node = reading->branches[branch->whole].node;
        return true;
    }
    if (node) {
        identity.kind = node->kind;
        identity.name = reading->bytes + node->name;
        identity.site = reading_index(reading, node->site, LIVE_SITE);
        identity.classes = kind_is(node->kind, KIND_CALL) ? node->classes : 0;
        bool has_number = !node_kind_in_tree(node->kind) || kind_is(node->kind, KIND_OWN_CLOCK);
        identity.number = has_number ? node->number : 0;
    } else if (branch->record->type == LIVE_FRAME) {
        const struct live_frame *frame = (const void *)branch->record;
        identity.kind = frame->kind;
        identity.name = frame->name;
        identity.number = frame->cause;
        identity.site = reading_index(reading, frame->site, LIVE_SITE);
    } else if (branch->record->type == LIVE_COMMUNICATOR) {
        const struct live_communicator *tally = (const void *)branch->record;
        identity.kind = NODE_COMMUNICATOR;
        identity.name = tally->name;
        identity.number = tally->size;
        identity.site = origin_of(reading, tally);
    } else {
        branch->node = parent;
        return true;
    }
    branch->node = profile_add_node(reading->profile, &identity);
    return branch->node != NONE;
}

static bool place_path(struct reading *reading, struct branch *branch, const char *name,
                       live_ref site)
{
    branch->path = profile_add_node(
        reading->profile, &(struct node){.kind = NODE_CALL_PATH,
                                         .name = name,
                                         .parent = branch->node,
                                         .site = reading_index(reading, site, LIVE_SITE)});
    return branch->path != NONE;
}

/* A node's own record has the calls that found no path. They become one, but not at each of the
 * many nodes of a tree that has run away. */
static bool place_paths(struct reading *reading)
{
    enum { MOST_WITHOUT_CALLERS = 4000 };
    const char *cause = reading->paths_ran_out ? PATH_TOO_MANY : PATH_UNRECORDED;
    bool *is_split = array_create(reading->profile->node_count, sizeof *is_split);
    bool placed = is_split != NULL;
    for (uint32_t i = 0; placed && i < reading->branch_count; i++) {
        struct branch *branch = reading_branch(reading, i);
        if (branch->whole == NONE || branch->node == NONE)
            continue;
        const struct live_node *path = node_of(branch);
        placed = place_path(reading, branch, reading->bytes + path->name, path->site);
        is_split[branch->node] = true;
    }
    for (uint32_t i = 0, bare = 0; placed && i < reading->branch_count; i++) {
        struct branch *branch = reading_branch(reading, i);
        if (!branch->has_own_calls || !node_of(branch) || node_of(branch)->kind != NODE_MPI)
            continue;
        is_split[branch->node] = is_split[branch->node] || bare++ < MOST_WITHOUT_CALLERS;
        placed = !is_split[branch->node] || place_path(reading, branch, cause, 0);
    }
    free(is_split);
    return placed;
}

static bool add_value(struct reading *reading, uint32_t metric, uint32_t row, uint64_t value)
{
    if (value == 0)
        return true;
    uint64_t *values = reading_column(reading, metric);
    if (values)
        values[row] += value;
    return values != NULL;
}

/* The rank reached every node of its own profile, so a row has the number of its node. */
static bool add_share(struct reading *reading, const struct branch *branch)
{
    struct share share = share_of(reading, branch);
    const struct node *node = &reading->profile->nodes[branch->node];
    for (uint32_t metric = 0; metric < BUILT_IN_METRICS; metric++)
        if (!add_value(reading, metric, branch->node, share.values[metric]) ||
            (branch->path != NONE &&
             !add_value(reading, metric, branch->path, share.values[metric])))
            return false;
    if (branch->path != NONE && !profile_add_visits(reading->profile, branch->path, share.visits))
        return false;
    if (node->kind == NODE_MPI)
        reading->rank->totals[TOTAL_MPI_CALLS] += share.values[METRIC_CALLS];
    if (node_kind_in_tree(node->kind)) {
        reading->rank->totals[TOTAL_EVENTS] += share.visits.count;
        reading->rank->totals[TOTAL_BYTES_SENT] += share.values[METRIC_BYTES_SENT];
        reading->rank->totals[TOTAL_BYTES_RECEIVED] += share.values[METRIC_BYTES_RECEIVED];
    }
    return profile_add_visits(reading->profile, branch->node, share.visits) &&
           profile_add_sizes(reading->profile, branch->node, share.sizes);
}

static bool fill_rows(struct reading *reading)
{
    struct rank *rank = reading->rank;
    rank->rows = calloc(reading->profile->node_count + 1, sizeof *rank->rows);
    rank->columns = calloc(reading->profile->metric_count, sizeof *rank->columns);
    if (!rank->rows || !rank->columns)
        return false;
    rank->row_count = reading->profile->node_count;
    rank->column_count = reading->profile->metric_count;
    for (uint32_t metric = 0; metric < rank->column_count; metric++)
        rank->columns[metric].measured = true;
    for (uint32_t i = 0; i < reading->branch_count; i++)
        if (reading_branch(reading, i)->node != NONE && !add_share(reading, &reading->branches[i]))
            return false;
    for (uint32_t node = 0; node < rank->row_count; node++)
        rank->rows[node] = row_of_visits(node, profile_visits(reading->profile, node));
    return true;
}

enum status read_tree(struct reading *reading)
{
    for (const struct live_record *record = NULL; (record = reading_next(reading, record));)
        if (record->type == LIVE_THREAD)
            mark_open_visits(reading, (const void *)record);
    sum_children(reading);
    if (!profile_reserve_nodes(reading->profile, reading->branch_count))
        return status_no_memory();
    for (uint32_t i = 0; i < reading->branch_count; i++)
        if (reading_branch(reading, i)->wanted && !place_branch(reading, &reading->branches[i]))
            return status_no_memory();
    if (reading->has_paths && !place_paths(reading))
        return status_no_memory();
    return fill_rows(reading) ? STATUS_OK : status_no_memory();
}
