#include "tools/analysis/hot_functions.h"

#include "core/runtime_library.h"
#include "io/export/own_values.h"

#include <inttypes.h>

struct search {
    const struct profile *profile;
    const struct hot_request *request;
    GPtrArray *functions;
    struct hot_function **by_node; /* null for a node that is no frame of compiled code */
    uint128 *self;                 /* by node */
    double least;
};

static void free_function(void *pointer)
{
    struct hot_function *function = pointer;
    g_free(function->pattern);
    g_free(function);
}

/* A frame that stands for an MPI call, or for a script's function, has no code of its own. */
static const struct site *site_of_frame(const struct profile *profile, const struct node *node)
{
    const struct site *site = node->site == NONE ? NULL : &profile->sites[node->site];
    bool is_code = node->kind == NODE_SAMPLE && site && site->module != NONE &&
                   profile->modules[site->module].kind != MODULE_SCRIPT &&
                   (!*site->function || strcmp(site->function, node->name) == 0);
    return is_code ? site : NULL;
}

/* A frame with no symbol is called MODULE+0x1230, which is a pattern as it stands. */
static char *pattern_of(const struct profile *profile, const struct node *node,
                        const struct site *site)
{
    if (!*site->function)
        return g_strdup(node->name);
    const char *file = basename(profile->modules[site->module].path);
    const char *suffix = strstr(file, ".so.");
    if (!suffix && g_str_has_suffix(file, ".so"))
        suffix = strrchr(file, '.');
    g_autofree char *module = g_strndup(file, suffix ? (size_t)(suffix - file) : strlen(file));
    /* These would end the pattern. */
    return g_strconcat(node->name, "@", g_strdelimit(module, ", #()<>[]{}'\"\\", '?'), NULL);
}

static void gather(struct search *search)
{
    const struct profile *profile = search->profile;
    g_autoptr(GHashTable) by_pattern = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        const struct site *site = site_of_frame(profile, node);
        if (!site)
            continue;
        g_autofree char *pattern = pattern_of(profile, node, site);
        struct hot_function *function = g_hash_table_lookup(by_pattern, pattern);
        if (!function) {
            function = g_new(struct hot_function, 1);
            *function = (struct hot_function){
                .pattern = g_steal_pointer(&pattern), .name = node->name, .module = site->module};
            g_hash_table_insert(by_pattern, function->pattern, function);
            g_ptr_array_add(search->functions, function);
        }
        search->by_node[i] = function;
    }
}

static bool is_outermost(const struct search *search, uint32_t node)
{
    const struct node *nodes = search->profile->nodes;
    for (uint32_t above = nodes[node].parent; above != NONE; above = nodes[above].parent)
        if (search->by_node[above] == search->by_node[node])
            return false;
    return true;
}

static void add_totals(const struct search *search, uint32_t metric)
{
    for (uint32_t i = 0; i < search->profile->node_count; i++) {
        struct hot_function *function = search->by_node[i];
        if (!function)
            continue;
        function->self += (double)search->self[i];
        if (is_outermost(search, i))
            function->total += (double)profile_spread(search->profile, metric, i).sum;
    }
}

static void judge_module(const struct search *search, uint32_t module)
{
    const char *path = search->profile->modules[module].path;
    g_autoptr(GPtrArray) asked = g_ptr_array_new();
    g_autoptr(GArray) opinions = g_array_new(FALSE, FALSE, sizeof(struct opinion));
    for (guint i = 0; i < search->functions->len; i++) {
        struct hot_function *function = search->functions->pdata[i];
        if (function->module != module || function->total < search->least)
            continue;
        g_ptr_array_add(asked, function);
        g_array_append_val(opinions, ((struct opinion){.pattern = function->pattern}));
    }
    bool is_runtime = library_is_runtime(basename(path));
    if (asked->len && !is_runtime && search->request->module)
        search->request->module->judge(path, &g_array_index(opinions, struct opinion, 0),
                                       asked->len);
    for (guint i = 0; i < asked->len; i++)
        ((struct hot_function *)asked->pdata[i])->objection =
            is_runtime ? "it is in the library of a language"
                       : g_array_index(opinions, struct opinion, i).objection;
}

static bool is_eligible(const struct search *search, const struct hot_function *function)
{
    return function && !function->objection && function->total >= search->least;
}

static void add_own(const struct search *search)
{
    const struct profile *profile = search->profile;
    struct hot_function **owners = g_new0(struct hot_function *, profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        uint32_t parent = profile->nodes[i].parent;
        if (is_eligible(search, search->by_node[i]))
            owners[i] = search->by_node[i];
        else if (parent != NONE)
            owners[i] = owners[parent];
        if (owners[i])
            owners[i]->own += (double)search->self[i];
    }
    g_free(owners);
}

static void choose_callers(const struct search *search)
{
    const struct profile *profile = search->profile;
    bool *leads_to_chosen = g_new0(bool, profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++)
        leads_to_chosen[i] = search->by_node[i] && search->by_node[i]->is_chosen;
    profile_mark_ancestors(profile, leads_to_chosen);
    for (uint32_t i = 0; i < profile->node_count; i++)
        if (leads_to_chosen[i] && is_eligible(search, search->by_node[i]))
            search->by_node[i]->is_chosen = true;
    g_free(leads_to_chosen);
}

static int compare_functions(const void *left, const void *right)
{
    const struct hot_function *a = *(void *const *)left, *b = *(void *const *)right;
    int order = a->own != b->own ? COMPARE(b->own, a->own) : COMPARE(b->total, a->total);
    return order ? order : strcmp(a->pattern, b->pattern);
}

GPtrArray *hot_functions_find(const struct profile *profile, const struct hot_request *request,
                              double *whole)
{
    uint32_t metric = profile_frame_time(profile);
    g_autofree uint128 *self = own_values(profile, metric);
    struct hot_function **by_node = g_new0(struct hot_function *, profile->node_count);
    *whole = 0;
    for (uint32_t i = 0; i < profile->node_count; i++)
        *whole += (double)self[i];
    struct search search = {profile, request, g_ptr_array_new_with_free_func(free_function),
                            by_node, self,    MAX(request->least * *whole, 1)};
    gather(&search);
    add_totals(&search, metric);
    for (uint32_t i = 0; i < profile->module_count; i++)
        judge_module(&search, i);
    add_own(&search);
    g_ptr_array_sort(search.functions, compare_functions);
    for (guint i = 0; i < MIN(search.functions->len, request->most); i++) {
        struct hot_function *function = search.functions->pdata[i];
        function->is_chosen = function->own >= search.least;
    }
    if (request->with_callers)
        choose_callers(&search);
    g_free(by_node);
    return search.functions;
}
