#include "io/text/labels.h"

#include "core/profile/blocking.h"
#include "io/text/units.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_RANGES = 8, PATH_HEAD = 4, PATH_TAIL = 12 };

void label_frame_place(GString *label, const struct profile *profile, struct frame frame)
{
    const struct site *site = frame.site;
    if (*frame.source.file && frame.source.line)
        g_string_append_printf(label, "%s:%" PRIu32, basename(frame.source.file),
                               frame.source.line);
    else if (site->module != NONE)
        g_string_append_printf(label, "%s+0x%" PRIx64,
                               basename(profile->modules[site->module].path), site->offset);
    else
        g_string_append_printf(label, "0x%" PRIx64, site->offset);
}

void label_place(GString *label, const struct profile *profile, uint32_t site)
{
    if (site == NONE)
        return;
    const struct site *at = &profile->sites[site];
    label_frame_place(label, profile, (struct frame){at, profile_source_frame(profile, at, 0)});
}

void label_site(GString *label, const struct profile *profile, uint32_t site)
{
    for (uint32_t frame = site; frame != NONE; frame = profile->sites[frame].caller) {
        if (frame != site)
            g_string_append(label, " <- ");
        if (*profile->sites[frame].function)
            g_string_append_printf(label, "%s ", profile->sites[frame].function);
        label_place(label, profile, frame);
    }
}

void label_frame(GString *label, const char *before, const struct profile *profile,
                 struct frame frame)
{
    g_string_append(label, before);
    if (frame_is_named(frame))
        g_string_append_printf(label, "%s ", frame.source.function);
    label_frame_place(label, profile, frame);
}

static bool is_telling(const struct profile *profile, struct frame frame)
{
    return frame_is_named(frame) && !module_is_glue(profile, frame.site->module);
}

void label_call_via(GString *label, const struct profile *profile, const struct node *call,
                    struct frame via)
{
    g_string_append(label, call_of(profile, call)->name);
    g_autoptr(GArray) frames = frames_of(profile, call);
    if (!frames->len)
        return;
    unsigned own = frames_find_own(frames, 0), named = 0;
    while (named < own && !is_telling(profile, frame_at(frames, named)))
        named++;
    struct frame first = frame_at(frames, 0);
    unsigned from = own < frames->len ? own : named < frames->len ? named : 0;
    /* To its author, a script makes its calls itself. */
    if (named == own && site_is_in_script(profile, frame_at(frames, own).site)) {
        first = frame_at(frames, own);
        own = from = 0;
    }
    if (own == 0 || own == frames->len)
        label_frame(label, " at ", profile, first);
    else if (named < own)
        g_string_append_printf(label, " in %s", frame_at(frames, named).source.function);
    else if (first.site->module != NONE)
        g_string_append_printf(label, " in %s",
                               basename(profile->modules[first.site->module].path));
    if (from > 0)
        label_frame(label, ", from ", profile, frame_at(frames, from));
    if (via.site && frames_compare(via, from > 0 ? frame_at(frames, from) : first) != 0)
        label_frame(label, from > 0 ? ", via " : ", from ", profile, via);
}

void label_call_briefly(GString *label, const struct profile *profile, const struct node *call)
{
    g_autoptr(GArray) frames = frames_of(profile, call);
    unsigned own = frames_find_own(frames, 0);
    /* A line in main says less than the library's function. */
    if (own == 0 || own + 1 >= frames->len || !frame_at(frames, own).source.line) {
        label_group(label, profile, call);
        return;
    }
    g_string_append(label, call_of(profile, call)->name);
    label_frame(label, " from ", profile, frame_at(frames, own));
}

void label_call(GString *label, const struct profile *profile, const struct node *call)
{
    label_call_via(label, profile, call, (struct frame){0});
}

void label_group(GString *label, const struct profile *profile, const struct node *group)
{
    if (group->kind == NODE_CALL_PATH || group->kind == NODE_CALL) {
        label_call(label, profile, group);
        return;
    }
    const char *maker = profile_maker_of(profile, group);
    g_string_append(label, maker ? maker : *group->name ? group->name : "(unnamed)");
    /* A function's site is its own start, which adds nothing unless it has a line. */
    bool is_function = kind_is(group->kind, KIND_FUNCTION);
    if (group->site == NONE || (is_function && !profile->sites[group->site].line))
        return;
    g_string_append(label, " at ");
    if (is_function)
        label_place(label, profile, group->site);
    else
        label_site(label, profile, group->site);
}

void label_row(GString *label, const struct profile *profile, const struct node *node)
{
    /* Sampled frames lie deep and have long names, so they need all the room. */
    if (kind_is(node->kind, KIND_SAMPLED))
        g_string_append(label, node->kind == NODE_SAMPLED_FILE
                                   ? label_file_name(profile, node->name)
                                   : node->name);
    else
        label_group(label, profile, node);
    if (node->kind == NODE_SYSTEM_CALL)
        g_string_append_printf(label, " [system call: %s]", block_cause_word(node->number));
    else if (node_kind_in_tree(node->kind) && !kind_is(node->kind, KIND_UNTAGGED))
        g_string_append_printf(label, " [%s]", node_kind_name(node->kind));
}

void label_node(GString *label, const struct profile *profile, uint32_t node)
{
    label_group(label, profile, &profile->nodes[node]);
}

void label_apart(GString *label, const struct profile *profile, uint32_t node)
{
    const struct node *path = &profile->nodes[node];
    uint32_t call = node_part_of(path), paths = 0;
    for (uint32_t i = 0; call != NONE && i < profile->node_count; i++)
        paths += node_part_of(&profile->nodes[i]) == call;
    if (paths > 1)
        label_call_via(label, profile, path, caller_of(profile, path));
    else
        label_node(label, profile, node);
}

void label_path(GString *label, const struct profile *profile, uint32_t node)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; node != NONE; node = profile->nodes[node].parent)
        if (!kind_is(profile->nodes[node].kind, KIND_PART))
            g_ptr_array_add(names, (void *)profile->nodes[node].name);
    for (unsigned left = names->len; left > 0; left--) {
        if (names->len - left == PATH_HEAD && left > PATH_TAIL + 1) {
            g_string_append_printf(label, "(%u more)/", left - PATH_TAIL);
            left = PATH_TAIL;
        }
        g_string_append(label, names->pdata[left - 1]);
        if (left > 1)
            g_string_append_c(label, '/');
    }
}

const char *label_file_name(const struct profile *profile, const char *name)
{
    const char *folder = profile_fact_text(profile, FACT_RUN, "directory");
    size_t length = strlen(folder);
    if (length && strncmp(name, folder, length) == 0 && name[length] == '/')
        return name + length + 1;
    return g_str_has_prefix(name, "./") ? name + 2 : name;
}

bool label_rank_list(GString *label, const int32_t *ranks, size_t count)
{
    for (size_t first = 0, ranges = 0; first < count; ranges++) {
        if (ranges == MOST_RANGES) {
            g_string_append(label, ",...");
            return false;
        }
        size_t last = first;
        while (last + 1 < count && ranks[last + 1] == (int64_t)ranks[last] + 1)
            last++;
        g_string_append_printf(label, "%s%" PRId32, first ? "," : "", ranks[first]);
        if (last > first)
            g_string_append_printf(label, "-%" PRId32, ranks[last]);
        first = last + 1;
    }
    return true;
}

/* Only the lowest `known` of the `count` ranks are in `ranks`. */
static void label_some_ranks(GString *label, const int32_t *ranks, size_t known, size_t count)
{
    g_autoptr(GString) list = g_string_new(NULL);
    bool whole = label_rank_list(list, ranks, known);
    if (whole && known == count)
        g_string_append_printf(label, "%s %s", count == 1 ? "rank" : "ranks", list->str);
    else
        g_string_append_printf(label, "%s: %s%s", units_counted(count, "rank").text, list->str,
                               whole ? ",..." : "");
}

void label_ranks(GString *label, const int32_t *ranks, size_t count)
{
    label_some_ranks(label, ranks, count, count);
}

void label_warning(GString *label, const struct warning *warning)
{
    g_string_append(label, warning->text);
    if (warning->rank_count == 0)
        return;
    g_string_append(label, " (");
    label_some_ranks(label, warning->ranks, MIN(warning->rank_count, WARNING_RANKS),
                     warning->rank_count);
    g_string_append_c(label, ')');
}

char *fact_as_text(const struct fact *fact)
{
    switch (fact->type) {
    case FACT_INTEGER:
        return g_strdup_printf("%" PRId64, fact->number.integer);
    case FACT_UNSIGNED:
        return g_strdup_printf("%" PRIu64, fact->number.natural);
    case FACT_REAL:
        return g_strdup_printf("%.15g", fact->number.real);
    default:
        return g_strdup(fact->text);
    }
}
