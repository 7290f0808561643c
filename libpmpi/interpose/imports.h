/* The names that a loaded module takes from others, as its relocations list them. */
#pragma once

#include "core/loaded.h"

struct imported {
    const char *name;
    uintptr_t
        *slot; /* where the module keeps the address; a lazy one may still point into itself */
    bool is_weak;
    uint32_t symbol; /* its number in the module's table */
};

/* The version of the name that the module asks for, such as "OMP_3.0"; or "". */
const char *imports_version(struct loaded module, struct imported import);

/* Calls `visit` for each, until it returns true. Returns whether it did. */
bool imports_find(struct loaded module, bool (*visit)(struct imported, void *context),
                  void *context);

bool imports_include(struct loaded module, const char *name);

/* False only if it imports no name that starts with this lower-case text, in either case. Far
 * quicker than a search. */
bool imports_may_start_with(struct loaded module, const char *prefix);

/* From now on the module calls `function` for this name. False if the system forbids the change. */
bool imports_redirect(struct loaded module, struct imported import, uintptr_t function);
