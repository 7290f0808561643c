/* Recipes: named bundles of settings for common questions. The setting `recipe` chooses them. */
#pragma once

#include <stddef.h>

struct recipe {
    const char *name;
    const char *settings; /* as in PMPIPROF_CONFIG */
    const char *question; /* that it answers */
};

extern const struct recipe recipes[];
extern const size_t recipe_count;

/* The recipe that the `length` bytes at `name` spell, or null. */
const struct recipe *recipe_find(const char *name, size_t length);

/* The name of the recipe at `index`, or null past the last. */
const char *recipe_name(size_t index);
