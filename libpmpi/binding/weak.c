#include "libpmpi/binding/weak.h"

#include "libpmpi/interpose/imports.h"
#include "libpmpi/interpose/symbols.h"

#include <string.h>

static bool clear_if_unmet(struct imported import, void *module)
{
    if (import.is_weak && strncasecmp(import.name, "mpi_", 4) == 0 &&
        loaded_holds(loaded_profiler(), *import.slot) && !symbols_first_definer(import.name).path)
        imports_redirect(*(struct loaded *)module, import, 0);
    return false;
}

static bool clear_in(struct loaded module, void *unused)
{
    (void)unused;
    return !loaded_is_profiler(module) && imports_may_start_with(module, "mpi_") &&
           imports_find(module, clear_if_unmet, &module);
}

void weak_references_clear(void)
{
    loaded_find(clear_in, NULL);
}
