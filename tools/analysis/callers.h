/* Sorts a profile's MPI calls into sets that are different code to the user. A set is the calls of
 * one function at one site, from one line of the user's own. It is split further by a frame of the
 * call paths only where the code before one part makes ranks wait much, since small parts of one
 * fault would each seem harmless. Without call paths, a set is a site. */
#pragma once

#include "io/landmarks.h"

struct call_set {
    uint32_t node;          /* its heaviest call path, or call without paths */
    struct frame own, mark; /* the frames that tell it from the rest of its site, if any do */
};

struct callers {
    const struct profile *profile;
    GArray *sets;     /* of struct call_set */
    uint32_t *set_of; /* by node; NONE but for calls and their paths. See `is_split`. */
    bool *is_split;   /* by node: a call with paths in several sets. It has that of the heaviest. */
};

struct callers callers_sort(const struct profile *profile);
void callers_clear(struct callers *callers);

static inline const struct call_set *callers_set(const struct callers *callers, uint32_t set)
{
    return &g_array_index(callers->sets, struct call_set, set);
}

/* The set of a call, whose path is NONE if it is not known. */
static inline uint32_t callers_set_of(const struct callers *callers, uint32_t node, uint32_t path)
{
    return callers->set_of[path == NONE ? node : path];
}

/* Whether a node is among those whose values add up to their sets. */
bool callers_count(const struct callers *callers, uint32_t node);

/* Appends what label_call() does, and any further frame that tells the set apart. */
void callers_label(GString *label, const struct callers *callers, uint32_t set);
