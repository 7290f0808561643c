/* The frames of a call that tell a person where it was made. */
#pragma once

#include "core/profile/profile.h"

#include <glib.h>

/* The call that a call path is a part of. Any other node stands for itself. */
static inline const struct node *call_of(const struct profile *profile, const struct node *node)
{
    return kind_is(node->kind, KIND_PART) ? &profile->nodes[node->parent] : node;
}

/* A function of the source, and the place in it that leads to a call. A site has one more of these
 * for each function that was inlined there. */
struct frame {
    const struct site *site; /* null for no frame */
    struct source_frame source;
};

static inline bool site_is_in_script(const struct profile *profile, const struct site *site)
{
    return site && site->module != NONE && profile->modules[site->module].kind == MODULE_SCRIPT;
}

/* Whether a module only passes a script's calls on, as those of mpi4py and ctypes do. */
bool module_is_glue(const struct profile *profile, uint32_t module);

/* The frames of a call or of a call path, innermost first. */
GArray *frames_of(const struct profile *profile, const struct node *node);

/* No frame past the last. */
static inline struct frame frame_at(const GArray *frames, unsigned index)
{
    return index < frames->len ? g_array_index(frames, struct frame, index) : (struct frame){0};
}

static inline bool frame_is_named(struct frame frame)
{
    return frame.site && *frame.source.function;
}

/* The index of the innermost frame in the user's own code, from `first` on; or the length. */
unsigned frames_find_own(const GArray *frames, unsigned first);

/* The frame beyond a call path's own site that best tells it from other paths: the innermost named
 * one in the user's own code, or else the next one out. */
struct frame caller_of(const struct profile *profile, const struct node *path);

bool frames_share_function(struct frame a, struct frame b);

/* Orders frames by their places. Calls that the compiler made of one line are equal. */
int frames_compare(struct frame a, struct frame b);
