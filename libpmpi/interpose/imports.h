/* The names that a loaded module takes from others, as its relocations list them. */
#pragma once

#include <link.h>
#include <stdbool.h>

struct imported {
    const char *name;
    void **slot; /* where the module keeps the address; a lazy one may still point into itself */
};

/* Calls `visit` for each, until it returns true. Returns whether it did. */
bool imports_find(const struct link_map *module, bool (*visit)(struct imported, void *context),
                  void *context);
