#include "io/tree/stacks.h"

#include "io/text/labels.h"

#include <inttypes.h>

/* Only a damaged file has a deeper stack, and time would grow with the square of its depth. */
enum { MOST_STEPS = 4096 };

struct known_site {
    uint32_t first, count; /* in `levels`, innermost first; none until the site is met */
    uint32_t line;         /* the first site that was met on the same line */
};

void stacks_open(struct stacks *stacks, struct call_tree *tree)
{
    const struct profile *profile = tree->recorded;
    *stacks = (struct stacks){
        .tree = tree,
        .steps = g_array_new(FALSE, FALSE, sizeof(struct step)),
        .functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .sites = g_new0(struct known_site, profile->site_count),
        .levels = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .function_of = g_new(uint32_t, tree->has_samples ? profile->node_count : 0),
    };
    for (uint32_t i = 0; tree->has_samples && i < profile->node_count; i++)
        stacks->function_of[i] = NONE;
}

void stacks_close(struct stacks *stacks)
{
    g_array_unref(stacks->steps);
    g_array_unref(stacks->levels);
    g_hash_table_unref(stacks->functions);
    g_hash_table_unref(stacks->lines);
    g_free(stacks->sites);
    g_free(stacks->function_of);
}

/* The number that the table has for `key`, which it takes; `fresh` if it had none. */
static uint32_t number_for(GHashTable *table, char *key, uint32_t fresh)
{
    void *found;
    if (g_hash_table_lookup_extended(table, key, NULL, &found)) {
        g_free(key);
        return GPOINTER_TO_UINT(found);
    }
    g_hash_table_insert(table, key, GUINT_TO_POINTER(fresh));
    return fresh;
}

/* Parameters may hold parentheses of their own. */
static size_t length_without_parameters(const char *name)
{
    const char *end = strrchr(name, ')');
    if (end && (strchr(end, ':') || strchr(end, '>') || strchr(end, ']')))
        end = NULL;
    for (int open = 0; end && end > name; end--) {
        open += (*end == ')') - (*end == '(');
        if (!open)
            return (size_t)(end - name);
    }
    return strlen(name);
}

static void keep_names(GStringChunk *names, struct tree_function *function)
{
    const char *name = function->name = g_string_chunk_insert(names, function->name);
    function->name_length = length_without_parameters(name);
    const char *scope = g_strrstr_len(name, (gssize)function->name_length, "::");
    const char *start = scope ? scope + 2 : name;
    function->bare_name =
        g_string_chunk_insert_len(names, start, name + function->name_length - start);
}

static uint32_t function_for(struct stacks *stacks, struct tree_function function)
{
    struct call_tree *tree = stacks->tree;
    char *key = g_strdup_printf("%" PRIu32 " %s", function.module, function.name);
    uint32_t number = number_for(stacks->functions, key, tree->functions->len);
    if (number == tree->functions->len) {
        keep_names(tree->names, &function);
        g_array_append_val(tree->functions, function);
    }
    g_array_index(tree->functions, struct tree_function, number).is_own |= function.is_own;
    return number;
}

static uint32_t function_at(struct stacks *stacks, const struct site *site, uint32_t level)
{
    const struct profile *profile = stacks->tree->recorded;
    struct source_frame frame = profile_source_frame(profile, site, level);
    if (*frame.function)
        return function_for(stacks, (struct tree_function){frame.function, site->module, true,
                                                           .is_own = site->is_own});
    const char *path = site->module == NONE ? "" : profile->modules[site->module].path;
    g_autofree char *name = g_strdup_printf("%s+0x%" PRIx64, basename(path),
                                            site->start ? site->start : site->offset - 1);
    return function_for(stacks, (struct tree_function){name, site->module, .is_own = site->is_own});
}

static uint32_t first_on_line(struct stacks *stacks, uint32_t index)
{
    const struct site *site = &stacks->tree->recorded->sites[index];
    return number_for(stacks->lines, g_strdup_printf("%" PRIu32 " %s", site->line, site->file),
                      index);
}

/* Samples know only functions as compiled, and no line of their callers. So where there are any,
 * the paths must go by the same. */
static const struct known_site *meet_site(struct stacks *stacks, uint32_t index)
{
    const struct site *site = &stacks->tree->recorded->sites[index];
    struct known_site *known = &stacks->sites[index];
    if (known->count)
        return known;
    bool is_detailed = !stacks->tree->has_samples;
    known->first = stacks->levels->len;
    for (uint32_t level = is_detailed ? 0 : site->inlined_count; level <= site->inlined_count;
         level++, known->count++)
        g_array_append_vals(stacks->levels, &(uint32_t){function_at(stacks, site, level)}, 1);
    known->line = NONE;
    if (is_detailed && site->is_own && site->line)
        known->line = first_on_line(stacks, index);
    return known;
}

static void add_step(struct stacks *stacks, uint32_t function, uint32_t node)
{
    g_array_append_vals(stacks->steps, &(struct step){function, NONE, node}, 1);
}

static void add_site(struct stacks *stacks, uint32_t index, uint32_t callee)
{
    const struct known_site *known = meet_site(stacks, index);
    if (callee != NONE && !stacks->tree->recorded->sites[callee].is_own &&
        stacks->tree->recorded->sites[callee].module != stacks->tree->recorded->sites[index].module)
        g_array_index(stacks->steps, struct step, stacks->steps->len - 1).from = known->line;
    for (uint32_t i = 0; i < known->count; i++)
        add_step(stacks, g_array_index(stacks->levels, uint32_t, known->first + i), NONE);
}

static void turn_around(GArray *steps)
{
    struct step *all = (void *)steps->data;
    for (unsigned i = 0; i < steps->len / 2; i++) {
        struct step step = all[i];
        all[i] = all[steps->len - 1 - i];
        all[steps->len - 1 - i] = step;
    }
}

/* The script's site that a path reaches through nothing but glue; or NONE. */
static uint32_t script_behind_glue(const struct profile *profile, const struct node *path)
{
    uint32_t first = profile->nodes[path->parent].site, site = path->site;
    if (first == NONE || !module_is_glue(profile, profile->sites[first].module))
        return NONE;
    while (site != NONE && module_is_glue(profile, profile->sites[site].module))
        site = profile->sites[site].caller;
    return site != NONE && site_is_in_script(profile, &profile->sites[site]) ? site : NONE;
}

uint32_t stacks_function_at(struct stacks *stacks, uint32_t site)
{
    uint32_t level = meet_site(stacks, site)->first;
    return g_array_index(stacks->levels, uint32_t, level);
}

/* Paths that end at one place have a site each. This gives them the same. */
static uint32_t first_at_address(struct stacks *stacks, uint32_t index)
{
    const struct site *site = &stacks->tree->recorded->sites[index];
    char *key = g_strdup_printf("at %" PRIu32 " %" PRIx64, site->module, site->offset);
    return number_for(stacks->lines, key, index);
}

uint32_t stacks_read_call(struct stacks *stacks, uint32_t index)
{
    const struct profile *profile = stacks->tree->recorded;
    const struct node *node = &profile->nodes[index];
    bool is_path = kind_is(node->kind, KIND_PART);
    uint32_t callee = is_path ? profile->nodes[node->parent].site : node->site;
    uint32_t script = is_path ? script_behind_glue(profile, node) : NONE;
    uint32_t shown = script == NONE ? callee : first_on_line(stacks, script);
    uint32_t site = script != NONE ? profile->sites[script].caller : is_path ? node->site : NONE;
    if (node->kind == NODE_CALL && callee != NONE) {
        shown = first_at_address(stacks, callee);
        site = profile->sites[callee].caller;
    }
    callee = script == NONE ? callee : script;
    g_array_set_size(stacks->steps, 0);
    if (callee != NONE)
        add_site(stacks, callee, NONE);
    for (; site != NONE && stacks->steps->len < MOST_STEPS; site = profile->sites[site].caller) {
        add_site(stacks, site, callee);
        callee = site;
    }
    if (is_path && *node->name) {
        g_autofree char *name = g_strdup_printf("(%s)", node->name);
        add_step(stacks,
                 function_for(stacks, (struct tree_function){name, NONE, .has_symbol = true}),
                 NONE);
    }
    turn_around(stacks->steps);
    return shown;
}

/* A script's author has no use for the offsets in an extension, so those count as one function. */
static bool is_nameless_below_script(const struct profile *profile, const struct node *node)
{
    const struct site *site = &profile->sites[node->site];
    if (*site->function || site->module == NONE)
        return false;
    for (unsigned i = 0; i < MOST_STEPS && node->parent != NONE; i++) {
        node = &profile->nodes[node->parent];
        if (node->site != NONE && site_is_in_script(profile, &profile->sites[node->site]))
            return true;
    }
    return false;
}

static uint32_t sampled_function(struct stacks *stacks, const struct node *node)
{
    const struct profile *profile = stacks->tree->recorded;
    if (node->site != NONE && is_nameless_below_script(profile, node)) {
        uint32_t module = profile->sites[node->site].module;
        const char *name = basename(profile->modules[module].path);
        return function_for(stacks, (struct tree_function){.name = name, .module = module});
    }
    if (node->site != NONE)
        return stacks_function_at(stacks, node->site);
    g_autoptr(GString) label = g_string_new(node->kind == NODE_SAMPLE ? node->name : NULL);
    if (node->kind != NODE_SAMPLE)
        label_row(label, profile, node);
    return function_for(stacks, (struct tree_function){label->str, NONE, .has_symbol = true});
}

/* Its samples go to the script's function, below which the calls stand. */
static bool is_glue_below_script(const struct profile *profile, const struct node *node)
{
    const struct node *first = node;
    while (node->site != NONE && node->parent != NONE &&
           module_is_glue(profile, profile->sites[node->site].module))
        node = &profile->nodes[node->parent];
    return node != first && node->site != NONE &&
           site_is_in_script(profile, &profile->sites[node->site]);
}

uint32_t stacks_read_sample(struct stacks *stacks, uint32_t index)
{
    const struct node *nodes = stacks->tree->recorded->nodes;
    g_array_set_size(stacks->steps, 0);
    for (; index != NONE && kind_is(nodes[index].kind, KIND_SAMPLED); index = nodes[index].parent) {
        if (stacks->steps->len == MOST_STEPS) {
            index = NONE;
            break;
        }
        if (node_is_sampled_call(&nodes[index]) ||
            is_glue_below_script(stacks->tree->recorded, &nodes[index]))
            continue;
        if (stacks->function_of[index] == NONE)
            stacks->function_of[index] = sampled_function(stacks, &nodes[index]);
        add_step(stacks, stacks->function_of[index], index);
    }
    turn_around(stacks->steps);
    return index;
}
