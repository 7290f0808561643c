#include "libpmpi/binding/choice.h"

#include "libpmpi/generated/rows.h"
#include "libpmpi/interpose/symbols.h"

struct census {
    unsigned row, definitions;
    bool is_past_profiler;
    struct choice first;
};

static any_function *find_spelling(void *(*find)(struct loaded, const char *), struct loaded module,
                                   unsigned row)
{
    void *address = find(module, interposed[row].name);
    while (!address && ++row < ROW_COUNT && interposed[row].is_alias)
        address = find(module, interposed[row].name);
    return as_function(address);
}

/* What comes before the profiler has had the call already, unless it is MPI itself. */
static bool count_definition(struct loaded module, void *context)
{
    struct census *census = context;
    if (!census->is_past_profiler && loaded_is_profiler(module)) {
        census->is_past_profiler = true;
        return false;
    }
    any_function *target = find_spelling(symbols_find, module, census->row);
    if (target && (census->is_past_profiler || loaded_is_mpi(module)) && census->definitions++ == 0)
        census->first = (struct choice){target, module,
                                        loaded_at_start(module) ? CHOSEN_FOR_GOOD : CHOSEN_FOR_NOW};
    return census->first.reach == CHOSEN_FOR_GOOD || census->definitions > 1;
}

struct choice choice_of_any(unsigned row)
{
    struct census census = {.row = row};
    loaded_find(count_definition, &census);
    if (census.definitions > 1)
        census.first.reach = CHOSEN_FOR_CALLER;
    return census.first;
}

struct choice choice_for(unsigned row, struct loaded caller)
{
    struct choice choice = choice_of_any(row);
    if (!choice.target || choice.reach != CHOSEN_FOR_CALLER)
        return choice;
    any_function *own = find_spelling(symbols_find_from, caller, row);
    struct loaded module = loaded_at((uintptr_t)own);
    bool is_earlier = module.number < choice.module.number;
    return is_earlier ? (struct choice){0} : (struct choice){own, module, CHOSEN_FOR_CALLER};
}
