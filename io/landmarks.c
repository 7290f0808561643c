#include "io/landmarks.h"

GArray *frames_of(const struct profile *profile, const struct node *node)
{
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    const struct node *call = call_of(profile, node);
    if (call != node && call->site != NONE)
        g_array_append_val(frames, call->site);
    for (uint32_t site = node->site; site != NONE; site = profile->sites[site].caller)
        g_array_append_val(frames, site);
    return frames;
}

struct landmarks landmarks_of(const struct profile *profile, const struct node *node)
{
    g_autoptr(GArray) frames = frames_of(profile, node);
    struct landmarks marks = {NONE, NONE, NONE};
    for (unsigned i = 0; i < frames->len && marks.own == NONE; i++) {
        uint32_t site = g_array_index(frames, uint32_t, i);
        if (i == 0)
            marks.first = site;
        if (profile->sites[site].is_own)
            marks.own = site;
        else if (marks.named == NONE && *profile->sites[site].function)
            marks.named = site;
    }
    return marks;
}
