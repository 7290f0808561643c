#include "io/runtime_frames.h"

#include <glib.h>
#include <inttypes.h>

/* Between the function that the program calls and the runtime's callback. */
enum { MOST_INNER_FRAMES = 8 };

struct launch {
    const struct node *call;
    uint32_t index;
    GHashTable *kernels; /* see kernel_key() */
};

static char *kernel_key(uint32_t call, const char *name)
{
    return g_strdup_printf("%" PRIu32 " %s", call, name);
}

/* Also as "__cudaLaunchKernel", "cudaMemcpy_ptds" or "cudaError cudaMalloc<int>(int**, ...)". */
static bool is_the_call(const char *function, const char *call)
{
    const char *start = strstr(function, call);
    if (!start)
        return false;
    const char *end = start + strlen(call);
    bool starts = start == function || start[-1] == ' ' ||
                  (start == function + 2 && g_str_has_prefix(function, "__"));
    return starts && (strchr("(<", *end) || g_str_has_prefix(end, "_pt") ||
                      g_str_has_prefix(end, "_v") || g_str_has_prefix(end, "_helper"));
}

/* On the host, a kernel's own name is that of its outermost stub. */
static bool is_runtimes(const struct launch *launch, const char *function)
{
    if (is_the_call(function, launch->call->name) || strstr(function, "__device_stub_"))
        return true;
    g_autofree char *key = kernel_key(launch->index, function);
    return g_hash_table_contains(launch->kernels, key);
}

/* The function below which all frames are the runtime's, whatever their names. */
static uint32_t find_entry(const struct profile *profile, const struct node *call)
{
    uint32_t entry = call->site, site = entry;
    for (int i = 0; site != NONE && i < MOST_INNER_FRAMES; i++, site = profile->sites[site].caller)
        if (is_the_call(profile->sites[site].function, call->name))
            entry = site;
    return entry;
}

static void drop_inlined(const struct profile *profile, const struct launch *launch,
                         struct site *site)
{
    for (; site->inlined_count; site->first_inlined++, site->inlined_count--) {
        const struct inlined *inner = &profile->inlined[site->first_inlined];
        if (!is_runtimes(launch, inner->function))
            return;
        site->file = inner->call_file;
        site->line = inner->call_line;
    }
}

static uint32_t find_programs_site(struct profile *profile, const struct launch *launch)
{
    uint32_t site = find_entry(profile, launch->call);
    while (profile->sites[site].caller != NONE &&
           is_runtimes(launch, profile->sites[site].function))
        site = profile->sites[site].caller;
    drop_inlined(profile, launch, &profile->sites[site]);
    return site;
}

static bool is_call(const struct node *node)
{
    return node->kind == NODE_CALL && node->site != NONE;
}

/* Returns whether no other call had this identity. */
static bool take_identity(GHashTable *taken, const struct node *call, uint32_t site)
{
    return g_hash_table_add(
        taken, g_strdup_printf("%" PRIu32 " %" PRIu32 " %s", call->parent, site, call->name));
}

void runtime_frames_drop(struct profile *profile)
{
    g_autoptr(GHashTable) kernels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        if (node->kind == NODE_DEVICE && *node->name)
            g_hash_table_add(kernels, kernel_key(node->parent, node->name));
        else if (is_call(node))
            take_identity(taken, node, node->site);
    }
    for (uint32_t i = 0; i < profile->node_count; i++) {
        struct node *node = &profile->nodes[i];
        if (!is_call(node))
            continue;
        uint32_t site = find_programs_site(profile, &(struct launch){node, i, kernels});
        if (take_identity(taken, node, site))
            node->site = site;
    }
}

static char *name_by_launch(const struct profile *profile, uint32_t parent)
{
    if (parent == NONE || !is_call(&profile->nodes[parent]))
        return g_strdup("kernel");
    const struct site *site = &profile->sites[profile->nodes[parent].site];
    const char *function = profile_source_frame(profile, site, 0).function;
    const char *space = *function ? " " : "";
    if (site->line)
        return g_strdup_printf("kernel at %s%s%s:%" PRIu32, function, space, basename(site->file),
                               site->line);
    const char *module = site->module == NONE ? "" : profile->modules[site->module].path;
    return g_strdup_printf("kernel at %s%s%s+0x%" PRIx64, function, space, basename(module),
                           site->offset);
}

enum status runtime_frames_name_kernels(struct profile *profile)
{
    for (uint32_t i = 0; i < profile->node_count; i++) {
        struct node *node = &profile->nodes[i];
        if (node->kind != NODE_DEVICE || *node->name)
            continue;
        g_autofree char *name = name_by_launch(profile, node->parent);
        const char *kept = profile_keep_text(profile, name);
        if (!kept)
            return status_no_memory();
        node->name = kept;
    }
    return STATUS_OK;
}
