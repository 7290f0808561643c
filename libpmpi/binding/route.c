#include "libpmpi/binding/route.h"

#include "core/compiler.h"
#include "core/own_stack.h"
#include "core/record/recorder.h"
#include "core/thunks.h"
#include "libpmpi/binding/choice.h"
#include "libpmpi/binding/fortran.h"
#include "libpmpi/binding/library.h"
#include "libpmpi/binding/tools.h"
#include "libpmpi/generated/rows.h"
#include "libpmpi/interpose/lookup.h"
#include "libpmpi/job/guest.h"

#include <stdatomic.h>
#include <unistd.h>

enum { STATUS_OF_MISSING_SYMBOL = 127 };

#define FOR_GOOD UINT64_MAX

struct route {
    any_function *target;
    bool is_served;
};

/* By row, a route that all callers have. Nothing here locks, since a thread that holds the dynamic
 * linker's lock may call MPI. Threads that search at once find the same, and store the same. */
static struct {
    _Atomic uint64_t generation;     /* of the loaded modules, for which it holds; or FOR_GOOD */
    any_function *_Atomic passed_to; /* null if the calls are served */
} known[ROW_COUNT];

static atomic_bool is_given_up;

static any_function *next_of(unsigned row)
{
    return __atomic_load_n(&next_functions[row], __ATOMIC_ACQUIRE);
}

static void set_next(unsigned row, any_function *target)
{
    any_function *none = NULL;
    if (!next_of(row)) /* wrappers read it plainly, so it is written once */
        __atomic_compare_exchange_n(&next_functions[row], &none, target, false, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED);
}

/* False for a library whose routines only stand in for MPI's. `*last` is the previous one adopted.
 */
static bool adopt(any_function *target, struct loaded *last)
{
    if (loaded_holds(*last, (uintptr_t)target))
        return true;
    struct loaded module = loaded_at((uintptr_t)target);
    if (!library_is_behind(module))
        return false;
    if (!loaded_at_start(module))
        lookup_open(module); /* for good, so that its addresses stay valid */
    tools_add(module);
    *last = module;
    return true;
}

/* At the first call into one of MPI's libraries. Only the dynamic linker knows of a tool that was
 * opened into the global scope, and no later call asks it. */
static void serve_home(unsigned home, struct choice first, struct loaded caller)
{
    if (home != HOME_MPI) {
        void *scope = lookup_open(first.module);
        fortran_learn_constants(lookup_shared, scope);
        lookup_close(scope);
    }
    struct loaded last = {0};
    for (unsigned row = FIRST_MPI_ROW; row < ROW_COUNT; row++) {
        if (interposed[row].home != home || interposed[row].is_alias)
            continue;
        struct choice choice = choice_for(row, caller);
        any_function *global = choice.reach == CHOSEN_FOR_CALLER
                                   ? lookup_function(AFTER_PROFILER, interposed[row].name)
                                   : NULL;
        if (global && adopt(global, &last))
            set_next(row, global);
        else if (choice.target && adopt(choice.target, &last))
            set_next(row, choice.target);
    }
}

static struct route route_to(struct choice choice, unsigned row, struct loaded caller)
{
    if (is_given_up || !library_is_behind(choice.module) || !library_serves(choice.module, caller))
        return (struct route){choice.target, false};
    if (!next_of(row))
        serve_home(interposed[row].home, choice, caller);
    set_next(row, choice.target);
    if (choice.target == next_of(row) || !tools_is_stranger(choice.module))
        return (struct route){next_of(row), true};
    recorder_warn("calls that go to %s are not counted: it wraps MPI for some libraries only, and "
                  "came after MPI's first use. Preload it instead",
                  choice.module.path);
    return (struct route){choice.target, false};
}

/* For a caller that is not linked to what it calls: a callback that ends in the call, a foreign
 * function interface, or a program whose linker took the name from the profiler. */
static struct choice last_resort(unsigned row)
{
    if (next_of(row))
        return (struct choice){next_of(row), loaded_at((uintptr_t)next_of(row)), CHOSEN_FOR_CALLER};
    struct choice choice = choice_of_any(row);
    /* An MPI that is there and lacks the function must not get a second one beside it. */
    if (choice.target || (interposed[row].home == HOME_MPI && choice_of_any(ROW_MPI_Init).target))
        return choice;
    lookup_load_home(row, RTLD_GLOBAL);
    return choice_of_any(row);
}

struct question {
    unsigned row;
    uintptr_t site;
    struct route answer;
};

static void search(void *context)
{
    struct question *question = context;
    unsigned row = question->row;
    uint64_t generation = loaded_generation();
    struct loaded caller = loaded_at(question->site - 1);
    struct choice choice = choice_for(row, caller);
    if (!choice.target)
        choice = last_resort(row);
    if (!choice.target) {
        guest_say("the program calls %s, which none of its libraries has. If %s has it, add that "
                  "library's folder to LD_LIBRARY_PATH",
                  interposed[row].name, homes[interposed[row].home].soname);
        _exit(STATUS_OF_MISSING_SYMBOL);
    }
    question->answer = route_to(choice, row, caller);
    if (choice.reach != CHOSEN_FOR_CALLER) {
        known[row].passed_to = question->answer.is_served ? NULL : choice.target;
        known[row].generation = choice.reach == CHOSEN_FOR_GOOD ? FOR_GOOD : generation;
    }
}

static ALWAYS_INLINE struct route find_route(unsigned row, uintptr_t site)
{
    uint64_t generation = known[row].generation;
    if (generation == FOR_GOOD || generation == loaded_generation()) {
        any_function *passed_to = known[row].passed_to;
        return (struct route){passed_to ? passed_to : next_of(row), !passed_to};
    }
    struct question question = {.row = row, .site = thunks_resolve(site)};
    own_stack_run_open(search, &question);
    return question.answer;
}

bool route_is_served(unsigned row, uintptr_t site)
{
    return find_route(row, site).is_served;
}

any_function *route_target(unsigned row, uintptr_t site)
{
    return find_route(row, site).target;
}

void route_give_up(void)
{
    is_given_up = true;
    for (unsigned row = FIRST_MPI_ROW; row < ROW_COUNT; row++)
        known[row].generation = 0;
}
