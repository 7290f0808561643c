#include "tools/analysis/device_sites.h"

#include "io/text/labels.h"
#include "io/text/safe.h"

#include <string.h>

enum { WIDEST_NAME = 50, WIDEST_PLACE = 60 };

static enum device_part part_of(const struct node *node)
{
    if (node->kind == NODE_DEVICE_COPY || node->kind == NODE_DEVICE_FILL)
        return DEVICE_COPIES;
    if (kind_is(node->kind, KIND_OWN_CLOCK))
        return DEVICE_KERNELS;
    return node->kind == NODE_CALL ? DEVICE_CALLS : DEVICE_PARTS;
}

/* CUDA's compilers launch a kernel through a stub, and nvcc calls that from a host function with
 * the kernel's name. Both count as the user's code, and have the line of the kernel's definition.
 */
static unsigned count_stub_frames(const GArray *frames)
{
    for (unsigned i = 0; i < frames->len; i++) {
        const char *stub = strstr(frame_at(frames, i).source.function, "__device_stub__");
        if (!stub)
            continue;
        bool is_nvccs = stub[strlen("__device_stub__")] == 'Z';
        bool has_wrapper =
            frame_at(frames, i + 1).site &&
            strstr(frame_at(frames, i + 1).source.function, "__wrapper__device_stub");
        return MIN(i + 1 + has_wrapper + is_nvccs, frames->len - 1);
    }
    return 0;
}

/* A runtime that is linked statically lies in the user's module, but has no source files. A target
 * region may have a file and no line. */
static unsigned find_own_line(const GArray *frames, unsigned first)
{
    unsigned own = frames_find_own(frames, first), lined = own;
    while (lined < frames->len && !*frame_at(frames, lined).source.file)
        lined = frames_find_own(frames, lined + 1);
    return lined < frames->len ? lined : own;
}

static void label_caller(GString *label, const struct profile *profile, const struct node *call)
{
    g_autoptr(GArray) frames = frames_of(profile, call);
    unsigned first = count_stub_frames(frames), own = find_own_line(frames, first);
    struct frame frame = frame_at(frames, own < frames->len ? own : first);
    if (frame.site)
        label_frame(label, "", profile, frame);
}

/* Work whose call is not known, or has no site, has the place of the nearest node above it. */
static char *place_of(const struct profile *profile, uint32_t node)
{
    GString *place = g_string_new(NULL);
    for (uint32_t up = node; up != NONE && !place->len; up = profile->nodes[up].parent) {
        if (profile->nodes[up].kind == NODE_CALL)
            label_caller(place, profile, &profile->nodes[up]);
        else if (!kind_is(profile->nodes[up].kind, KIND_OWN_CLOCK))
            label_node(place, profile, up);
    }
    return g_string_free(place, FALSE);
}

static char *key_of(const struct node *node, const char *place)
{
    return g_strdup_printf("%d %u %zu %s%s", node->kind, (unsigned)node->number, strlen(place),
                           place, node->name);
}

static uint128 sum_of(const struct profile *profile, enum metric_role role, uint32_t node)
{
    return profile_role_spread(profile, role, node).sum;
}

static void add_node(struct device_site *site, const struct profile *profile, uint32_t node)
{
    if (sum_of(profile, ROLE_TIME, node) > sum_of(profile, ROLE_TIME, site->node))
        site->node = node;
    site->calls += sum_of(profile, ROLE_CALLS, node);
    site->bytes +=
        sum_of(profile, ROLE_BYTES_COPIED, node) + sum_of(profile, ROLE_BYTES_FILLED, node);
    site->time += (double)sum_of(profile, ROLE_TIME, node);
    site->device_wait += (double)sum_of(profile, ROLE_DEVICE_WAIT, node);
    site->kernel_wait += (double)sum_of(profile, ROLE_KERNEL_WAIT, node);
}

static int longest_first(const void *left, const void *right)
{
    const struct device_site *a = left, *b = right;
    return COMPARE(b->time, a->time);
}

static void clear_site(void *site)
{
    g_free(((struct device_site *)site)->place);
}

GArray *device_sites_list(const struct profile *profile, enum device_part part)
{
    GArray *sites = g_array_new(FALSE, FALSE, sizeof(struct device_site));
    g_array_set_clear_func(sites, clear_site);
    g_autoptr(GHashTable) ends = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        if (!profile->nodes[i].ranks_present || part_of(&profile->nodes[i]) != part)
            continue;
        struct device_site site = {.node = i, .place = place_of(profile, i)};
        char *key = key_of(&profile->nodes[i], site.place);
        unsigned end = GPOINTER_TO_UINT(g_hash_table_lookup(ends, key));
        if (end)
            clear_site(&site);
        else
            end = g_array_append_val(sites, site)->len;
        g_hash_table_insert(ends, key, GUINT_TO_POINTER(end));
        add_node(&g_array_index(sites, struct device_site, end - 1), profile, i);
    }
    g_array_sort(sites, longest_first);
    return sites;
}

const struct device_site *device_sites_find(const GArray *sites, const struct profile *profile,
                                            uint32_t node)
{
    g_autofree char *place = place_of(profile, node);
    const struct node *own = &profile->nodes[node];
    for (unsigned i = 0; i < sites->len; i++) {
        const struct device_site *site = &g_array_index(sites, struct device_site, i);
        const struct node *other = &profile->nodes[site->node];
        if (other->kind == own->kind && other->number == own->number &&
            strcmp(other->name, own->name) == 0 && strcmp(site->place, place) == 0)
            return site;
    }
    return NULL;
}

char *device_site_label(const struct device_site *site, const struct profile *profile)
{
    const struct node *node = &profile->nodes[site->node];
    g_autofree char *name = text_shorten(node->name, WIDEST_NAME);
    g_autofree char *place = text_shorten(site->place, WIDEST_PLACE);
    const char *link = node->kind == NODE_CALL ? " at " : " from ";
    /* A kernel with no name of its own is named by that place already. */
    if (g_str_has_suffix(node->name, site->place))
        return g_steal_pointer(&name);
    return g_strconcat(name, link, place, NULL);
}
