/* The functions of a sampled profile that are worth instrumenting. */
#pragma once

#include "core/instrumenter.h"
#include "core/profile/profile.h"

#include <glib.h>

/* All frames of one name in one module. Times are sampled nanoseconds, summed over ranks. */
struct hot_function {
    char *pattern;
    const char *name;
    uint32_t module;
    double total;          /* with all that it calls; recursion counts once */
    double self;           /* in its own code */
    double own;            /* with MPI, and with what it calls that is not worth instrumenting */
    const char *objection; /* why it is not, to follow "because"; or null */
    bool is_chosen;
};

struct hot_request {
    double least; /* of the sampled time, as a fraction */
    uint32_t most;
    bool with_callers;                 /* which do not count towards `most` */
    const struct instrumenter *module; /* tells what is unsafe or tiny; may be null */
};

/* Gives all functions, by falling `own`, and sets `*whole` to the sampled time. The profile has
 * samples, and must outlive the array. */
GPtrArray *hot_functions_find(const struct profile *profile, const struct hot_request *request,
                              double *whole);
