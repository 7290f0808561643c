#include "io/tree/shape.h"

#include "io/tree/stacks.h"

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

/* Of the run. Where other regions hold more than this, the code before a call may lie in them. */
static const double most_time_elsewhere = 0.005;

/* The enclosing regions whose names are sought in a stack. */
enum { MOST_NAMESAKES = 8 };

struct shaping {
    struct call_tree *tree;
    const struct profile *profile;
    struct stacks stacks;
    uint32_t *next_path; /* by node: an MPI node's first path, or a path's next; or NONE */
    bool *has_own;       /* by sampled frame: some samples ended in it */
    /* The function in which the main thread does everything; or NONE. Where there are regions it is
     * left out, since they would seem to lie outside it. */
    uint32_t trunk;
    bool shows_before;
    uint32_t stage; /* if it does: the region, or NONE, that holds the code between calls */
    bool failed;
};

static uint128 sum_of(const struct shaping *shaping, uint32_t metric, uint32_t node)
{
    return profile_spread(shaping->profile, metric, node).sum;
}

static void list_paths(struct shaping *shaping)
{
    const struct profile *profile = shaping->profile;
    memset(shaping->next_path, 0xff, profile->node_count * sizeof *shaping->next_path);
    for (uint32_t i = profile->node_count; i-- > 0;) {
        const struct node *node = &profile->nodes[i];
        if (kind_is(node->kind, KIND_PART) && node->ranks_present) {
            shaping->next_path[i] = shaping->next_path[node->parent];
            shaping->next_path[node->parent] = i;
        }
    }
}

static void mark_own_samples(struct shaping *shaping)
{
    const struct profile *profile = shaping->profile;
    uint32_t time = profile_frame_time(profile);
    g_autofree uint128 *own = g_new(uint128, profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++)
        own[i] = sum_of(shaping, time, i);
    profile_subtract_children(profile, own);
    for (uint32_t i = 0; i < profile->node_count; i++)
        shaping->has_own[i] = own[i] > 0;
}

/* An inlined static function of C++ has no parameters in its name. */
static bool is_namesake(struct shaping *shaping, const struct node *node, uint32_t number)
{
    const struct tree_function *function =
        &g_array_index(shaping->tree->functions, struct tree_function, number);
    if (node->kind == NODE_CALL && node->site != NONE)
        return stacks_function_at(&shaping->stacks, node->site) == number;
    if (!kind_is(node->kind, KIND_SOURCE))
        return false;
    if (!kind_is(node->kind, KIND_FUNCTION) && strcmp(node->name, function->bare_name) == 0)
        return true;
    size_t length = strlen(function->name);
    return strncmp(node->name, function->name, length) == 0 &&
           (!node->name[length] || node->name[length] == '(');
}

static uint32_t find_trunk(struct shaping *shaping)
{
    const struct profile *profile = shaping->profile;
    uint32_t trunk = NONE;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        if (!kind_is(node->kind, KIND_PART) || *node->name || !sum_of(shaping, METRIC_MAIN_TIME, i))
            continue;
        stacks_read_call(&shaping->stacks, i);
        uint32_t first =
            shaping->stacks.steps->len ? stacks_step(&shaping->stacks, 0).function : trunk;
        if (trunk != NONE && first != trunk)
            return NONE;
        trunk = first;
    }
    return trunk;
}

static bool is_visited_on_host(const struct node *node)
{
    return node_kind_in_tree(node->kind) && !kind_is(node->kind, KIND_SAMPLED | KIND_OWN_CLOCK);
}

static bool has_regions(const struct shaping *shaping)
{
    for (uint32_t i = 0; i < shaping->profile->node_count; i++) {
        const struct node *node = &shaping->profile->nodes[i];
        if (is_visited_on_host(node) && !kind_is(node->kind, KIND_CALL) &&
            sum_of(shaping, METRIC_MAIN_TIME, i))
            return true;
    }
    return false;
}

/* The time before a call runs on through regions. So it has a place in the tree only if nearly all
 * the time outside MPI is in no region, or is the own time of a single one. */
static void find_stage(struct shaping *shaping)
{
    const struct profile *profile = shaping->profile;
    double run = (double)profile->totals[TOTAL_RUN].sum, outside = run, all = 0, most = 0;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        if (!is_visited_on_host(node) || (node->classes & CALL_STARTS))
            continue;
        if (node->parent == NONE)
            outside -= (double)sum_of(shaping, METRIC_MAIN_TIME, i);
        double own = node->kind == NODE_MPI ? 0 : (double)sum_of(shaping, METRIC_SELF_TIME, i);
        all += own;
        if (own > most) {
            most = own;
            shaping->stage = i;
        }
    }
    if (outside >= most)
        shaping->stage = NONE;
    shaping->shows_before = all + MAX(outside, 0) - MAX(most, outside) <= most_time_elsewhere * run;
}

static uint32_t add_row(struct shaping *shaping, struct node identity)
{
    uint32_t row = profile_add_node(shaping->tree->rows, &identity);
    shaping->failed |= row == NONE;
    return row;
}

/* It gets its name at the end, which saves hashing a long one for every stack. */
static uint32_t add_frame(struct shaping *shaping, uint32_t parent, struct step step)
{
    const struct node *above = parent == NONE ? NULL : &shaping->tree->rows->nodes[parent];
    if (above && above->kind == NODE_FRAME && above->number == step.function)
        return parent;
    return add_row(shaping, (struct node){.kind = NODE_FRAME,
                                          .parent = parent,
                                          .site = step.from,
                                          .number = step.function,
                                          .name = ""});
}

/* How many of the stack's outer frames the rows down to `scope` stand for. An instrumented function
 * is the innermost visit to it, as is the one that made a runtime's call, and a region is taken for
 * the outermost. */
static unsigned count_known_frames(struct shaping *shaping, uint32_t scope)
{
    const struct stacks *stacks = &shaping->stacks;
    unsigned count = stacks->steps->len;
    /* At the top level, the trunk's own samples need a row. */
    if (!count || (scope == NONE && count == 1 && stacks_step(stacks, 0).node != NONE))
        return 0;
    for (int tries = 0; scope != NONE && tries < MOST_NAMESAKES; tries++) {
        const struct node *node = &shaping->profile->nodes[scope];
        for (unsigned i = 0; i < count; i++) {
            unsigned at = kind_is(node->kind, KIND_FUNCTION | KIND_CALL) ? count - 1 - i : i;
            if (is_namesake(shaping, node, stacks_step(stacks, at).function))
                return at + 1;
        }
        scope = node->parent;
    }
    return stacks_step(stacks, 0).function == shaping->trunk;
}

/* Hangs the stack that was read last below a recorded node, or NONE. Returns the innermost row. */
static uint32_t add_stack(struct shaping *shaping, uint32_t scope)
{
    uint32_t *row_of = shaping->tree->row_of, row = scope == NONE ? NONE : row_of[scope];
    unsigned known = count_known_frames(shaping, scope);
    for (unsigned i = 0; i < shaping->stacks.steps->len; i++) {
        struct step step = stacks_step(&shaping->stacks, i);
        if (i >= known)
            row = add_frame(shaping, row, step);
        if (step.node != NONE && row_of[step.node] == NONE)
            row_of[step.node] = row;
    }
    return row;
}

/* `index` is the call, or one of its paths. */
static uint32_t add_call(struct shaping *shaping, struct node call, uint32_t index)
{
    bool has_before = shaping->shows_before && call.parent == shaping->stage &&
                      !(call.classes & CALL_STARTS) && sum_of(shaping, METRIC_TIME_BEFORE, index);
    call.site = stacks_read_call(&shaping->stacks, index);
    call.parent = add_stack(shaping, call.parent);
    if (has_before)
        shaping->tree->before_of[index] = add_row(shaping, (struct node){.kind = NODE_CODE_BEFORE,
                                                                         .parent = call.parent,
                                                                         .site = call.site,
                                                                         .name = call.name});
    return shaping->tree->row_of[index] = add_row(shaping, call);
}

/* A rank that recorded no paths leaves some calls over. */
static void add_calls(struct shaping *shaping, uint32_t index)
{
    struct node call = shaping->profile->nodes[index];
    uint128 calls = 0, most = 0;
    for (uint32_t path = shaping->next_path[index]; path != NONE; path = shaping->next_path[path]) {
        uint32_t row = add_call(shaping, call, path);
        calls += sum_of(shaping, METRIC_CALLS, path);
        if (sum_of(shaping, METRIC_TIME, path) >= most) {
            most = sum_of(shaping, METRIC_TIME, path);
            shaping->tree->row_of[index] = row;
        }
    }
    if (shaping->next_path[index] == NONE || calls < sum_of(shaping, METRIC_CALLS, index))
        add_call(shaping, call, index);
}

static void add_as_recorded(struct shaping *shaping, uint32_t index)
{
    struct node node = shaping->profile->nodes[index];
    if (node.parent != NONE)
        node.parent = shaping->tree->row_of[node.parent];
    shaping->tree->row_of[index] = add_row(shaping, node);
}

/* A rank may have no row for the path that one of its threads continued. */
static bool *find_needed(const struct profile *profile)
{
    bool *needed = g_new(bool, profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++)
        needed[i] = profile->nodes[i].ranks_present > 0;
    profile_mark_ancestors(profile, needed);
    return needed;
}

/* Rows keep the order of first visits, by which views tell what came before MPI_Init. */
static void add_nodes(struct shaping *shaping)
{
    g_autofree bool *needed = find_needed(shaping->profile);
    for (uint32_t i = 0; !shaping->failed && i < shaping->profile->node_count; i++) {
        enum node_kind kind = shaping->profile->nodes[i].kind;
        if (!needed[i] || kind_is(kind, KIND_DETAIL))
            continue;
        if (kind_is(kind, KIND_CALL))
            add_calls(shaping, i);
        else if (!kind_is(kind, KIND_SAMPLED))
            add_as_recorded(shaping, i);
        else if (shaping->has_own[i])
            shaping->tree->row_of[i] = add_stack(shaping, stacks_read_sample(&shaping->stacks, i));
    }
}

static void name_frames(const struct call_tree *tree)
{
    profile_drop_node_index(tree->rows);
    for (uint32_t i = 0; i < tree->rows->node_count; i++) {
        struct node *row = &tree->rows->nodes[i];
        if (row->kind == NODE_FRAME)
            row->name = call_tree_function(tree, row)->name;
    }
}

enum status shape_make(struct call_tree *tree)
{
    const struct profile *profile = tree->recorded;
    g_autofree uint32_t *next_path = g_new(uint32_t, profile->node_count);
    g_autofree bool *has_own = g_new0(bool, profile->node_count);
    struct shaping shaping = {.tree = tree,
                              .profile = profile,
                              .next_path = next_path,
                              .has_own = has_own,
                              .stage = NONE};
    stacks_open(&shaping.stacks, tree);
    list_paths(&shaping);
    shaping.trunk = has_regions(&shaping) ? find_trunk(&shaping) : NONE;
    if (tree->has_samples)
        mark_own_samples(&shaping);
    else
        find_stage(&shaping);
    add_nodes(&shaping);
    name_frames(tree);
    stacks_close(&shaping.stacks);
    return shaping.failed ? status_no_memory() : STATUS_OK;
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
