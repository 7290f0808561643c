/* How near a function's name is to what a pattern was probably meant for. */
#pragma once

#include "instrument/choose/pattern.h"

#include <limits.h>

enum { LIKENESS_SIZE = 96, NEARNESS_ONE_SLIP = 2, NEARNESS_FAR = INT_MAX };

/* A pattern without its return type, its parameters and the arguments of its templates. */
struct likeness {
    char typed[LIKENESS_SIZE];
    size_t scopes;  /* how many `::` it has */
    size_t last;    /* where its part after them starts */
    unsigned slips; /* how many edits still leave a name near */
};

struct likeness likeness_of(const struct pattern *pattern);

/* False only for a symbol that shares too few pairs of letters with it to be worth demangling. */
bool nearness_is_possible(const struct likeness *likeness, const char *symbol);

/* 0 if only letter case, parameters or templates differ; then more; or NEARNESS_FAR. */
unsigned nearness_of(const struct likeness *likeness, const struct name *name);

/* Whether the pattern names a class, namespace or module that the function is in. */
bool nearness_is_scope(const struct likeness *likeness, const struct name *name);
