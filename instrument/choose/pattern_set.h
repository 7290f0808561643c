/* The patterns that the user gave. */
#pragma once

#include "instrument/choose/pattern.h"

enum { PATTERNS_MOST = 1000, PATTERN_FILE_MOST_BYTES = 1 << 20, PATTERN_PROBLEM_SIZE = 1024 };

/* All zero is an empty one. */
struct pattern_set {
    struct pattern *patterns;
    size_t count, capacity;
    char problem[PATTERN_PROBLEM_SIZE];
};

/* Adds those of a list, and of a file unless its path is empty. Returns null, or the set's
 * `problem`. */
const char *pattern_set_read(struct pattern_set *set, const char *list, const char *file);
void pattern_set_free(struct pattern_set *set);

/* Whether any pattern may choose a function of this module. */
bool pattern_set_covers_module(const struct pattern_set *set, const char *path, bool is_program);
