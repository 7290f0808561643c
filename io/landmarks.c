#include "io/landmarks.h"

bool module_is_glue(const struct profile *profile, uint32_t module)
{
    if (module == NONE || profile->modules[module].kind != MODULE_LIBRARY)
        return false;
    const char *path = profile->modules[module].path;
    return strstr(path, "/mpi4py/MPI.") || strstr(path, "/_ctypes.") || strstr(path, "/libffi.");
}

static void append_site(GArray *frames, const struct profile *profile, const struct site *site)
{
    for (uint32_t level = 0; level <= site->inlined_count; level++) {
        struct frame frame = {site, profile_source_frame(profile, site, level)};
        g_array_append_val(frames, frame);
    }
}

GArray *frames_of(const struct profile *profile, const struct node *node)
{
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(struct frame));
    const struct node *call = call_of(profile, node);
    /* With the setting callers, a call knows some of its callers even where a path has none. */
    if (node->site == NONE)
        node = call;
    if (call != node && call->site != NONE)
        append_site(frames, profile, &profile->sites[call->site]);
    for (uint32_t site = node->site; site != NONE; site = profile->sites[site].caller)
        append_site(frames, profile, &profile->sites[site]);
    return frames;
}

unsigned frames_find_own(const GArray *frames, unsigned first)
{
    while (first < frames->len && !frame_at(frames, first).source.is_own)
        first++;
    return MIN(first, frames->len);
}

struct frame caller_of(const struct profile *profile, const struct node *path)
{
    g_autoptr(GArray) frames = frames_of(profile, path);
    unsigned first = frames->len ? frame_at(frames, 0).site->inlined_count + 1 : 0;
    struct frame own = frame_at(frames, frames_find_own(frames, first));
    return frame_is_named(own) ? own : frame_at(frames, first);
}

bool frames_share_function(struct frame a, struct frame b)
{
    if (!a.site || !b.site || a.site->module != b.site->module ||
        strcmp(a.source.function, b.source.function) != 0)
        return false;
    return frame_is_named(a) || a.site->offset == b.site->offset ||
           (a.site->start && a.site->start == b.site->start);
}

int frames_compare(struct frame a, struct frame b)
{
    if (!a.site || !b.site)
        return COMPARE(a.site != NULL, b.site != NULL);
    int order = COMPARE(a.site->module, b.site->module);
    order = order ? order : COMPARE(a.source.line, b.source.line);
    order = order ? order : strcmp(a.source.function, b.source.function);
    order = order ? order : strcmp(a.source.file, b.source.file);
    return order || a.source.line ? order : COMPARE(a.site->offset, b.site->offset);
}
