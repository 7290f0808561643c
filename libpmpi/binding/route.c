#include "libpmpi/binding/route.h"

#include "core/compiler.h"
#include "core/hash.h"
#include "core/own_stack.h"
#include "libpmpi/binding/fortran.h"
#include "libpmpi/binding/library.h"
#include "libpmpi/binding/tools.h"
#include "libpmpi/generated/rows.h"
#include "libpmpi/interpose/lookup.h"
#include "libpmpi/job/guest.h"

#include <stdatomic.h>
#include <unistd.h>

enum { STATUS_OF_MISSING_SYMBOL = 127, REMEMBERED_SITES = 1024 };

/* Nothing here locks: a thread that holds the dynamic linker's lock may call MPI. Threads that
 * search at once find the same, and store the same. */
enum reach {
    REACH_UNKNOWN,
    SERVED_FOR_ALL,
    PASSED_FOR_ALL,
    SERVED_FOR_SOME, /* from a scope of dlopen's, as in Python: other callers may get another */
};

struct route {
    any_function *target;
    bool is_served;
};

static _Atomic unsigned char reaches[ROW_COUNT];
static _Atomic uintptr_t served_sites[REMEMBERED_SITES];

static _Atomic uintptr_t *place_of(uintptr_t site)
{
    return &served_sites[(site * HASH_MULTIPLIER >> 32) % REMEMBERED_SITES];
}

static any_function *find_in(void *scope, unsigned row)
{
    any_function *function = lookup_function(scope, interposed[row].name);
    while (!function && ++row < ROW_COUNT && interposed[row].is_alias)
        function = lookup_function(scope, interposed[row].name);
    return function;
}

static void *scope_if_it_defines(struct loaded module, unsigned row)
{
    void *scope = lookup_open(module);
    if (find_in(scope, row))
        return scope;
    lookup_close(scope);
    return NULL;
}

static void *any_scope_that_defines(unsigned row)
{
    void *scope = NULL;
    struct loaded module;
    for (unsigned i = 0; !scope && (module = loaded_by_number(i)).path; i++)
        scope = scope_if_it_defines(module, row);
    return scope;
}

/* For a caller that is not linked to what it calls: a callback that ends in the call, a foreign
 * function interface, or a program whose linker took the name from the profiler. */
static void *last_resort(unsigned row)
{
    void *scope = any_scope_that_defines(row);
    if (scope)
        return scope;
    /* An MPI that is there and lacks the function must not get a second one beside it. */
    void *mpi = interposed[row].home == HOME_MPI ? any_scope_that_defines(ROW_MPI_Init) : NULL;
    lookup_close(mpi);
    return mpi ? NULL : lookup_load_home(row, RTLD_GLOBAL);
}

/* Open MPI joins the global scope as it starts, when other libraries have bound their names. */
static bool is_for_all(void *scope, struct loaded module)
{
    return scope == AFTER_PROFILER && loaded_at_start(module);
}

static void settle(unsigned row, any_function *target, enum reach reach)
{
    any_function *none = NULL;
    __atomic_compare_exchange_n(&next_functions[row], &none, target, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    reaches[row] = reach;
}

/* False for a library whose routines only stand in for MPI's. */
static bool adopt(struct loaded module)
{
    if (!library_is_behind(module))
        return false;
    lookup_open(module); /* for good, so that its addresses stay valid */
    tools_add(module);
    return true;
}

/* All rows of a library at once, so that no later call asks the dynamic linker: MPI_Abort may come
 * from a signal handler. */
static void serve_home(unsigned home, void *scope)
{
    if (home != HOME_MPI)
        fortran_learn_constants(scope);
    struct loaded module = {0};
    bool leads_to_mpi = false;
    for (unsigned row = FIRST_MPI_ROW; row < ROW_COUNT; row++) {
        bool is_open = interposed[row].home == home && !interposed[row].is_alias && !reaches[row];
        any_function *target = is_open ? find_in(scope, row) : NULL;
        if (target && !loaded_holds(module, (uintptr_t)target)) {
            module = loaded_at((uintptr_t)target);
            leads_to_mpi = adopt(module);
        }
        if (target && leads_to_mpi)
            settle(row, target, is_for_all(scope, module) ? SERVED_FOR_ALL : SERVED_FOR_SOME);
    }
}

static struct route route_in(void *scope, unsigned row)
{
    any_function *target = find_in(scope, row);
    struct loaded module = loaded_at((uintptr_t)target);
    if (target && library_is_behind(module) && library_serves(scope)) {
        if (!reaches[row])
            serve_home(interposed[row].home, scope);
        return (struct route){next_functions[row], true};
    }
    if (is_for_all(scope, module) && !reaches[row])
        settle(row, target, PASSED_FOR_ALL);
    return (struct route){target, false};
}

/* The global scope comes first, except for a caller that may have been bound to stand-ins before
 * the definition came into it. */
static void *scope_of_caller(unsigned row, uintptr_t site)
{
    struct loaded global = loaded_at((uintptr_t)find_in(AFTER_PROFILER, row));
    if (loaded_at_start(global))
        return AFTER_PROFILER;
    void *own = scope_if_it_defines(loaded_at(site - 1), row);
    if (!global.path || (own && !library_is_behind(loaded_at((uintptr_t)find_in(own, row)))))
        return own;
    lookup_close(own);
    return AFTER_PROFILER;
}

static struct route search(unsigned row, uintptr_t site)
{
    void *scope = scope_of_caller(row, site);
    if (!scope && reaches[row] == SERVED_FOR_SOME)
        return (struct route){next_functions[row], true};
    if (!scope)
        scope = last_resort(row);
    struct route route = route_in(scope, row);
    lookup_close(scope);
    return route;
}

struct question {
    unsigned row;
    uintptr_t site;
    struct route answer;
};

static void answer(void *context)
{
    struct question *question = context;
    const struct interposed *function = &interposed[question->row];
    question->answer = search(question->row, question->site);
    if (!question->answer.target) {
        guest_say("the program calls %s, which none of its libraries has. If %s has it, add that "
                  "library's folder to LD_LIBRARY_PATH",
                  function->name, homes[function->home].soname);
        _exit(STATUS_OF_MISSING_SYMBOL);
    }
    if (question->answer.is_served)
        *place_of(question->site) = question->site;
}

static NEVER_INLINE struct route find_route_slowly(unsigned row, uintptr_t site)
{
    struct question question = {.row = row, .site = site};
    own_stack_run_open(answer, &question);
    return question.answer;
}

static ALWAYS_INLINE struct route find_route(unsigned row, uintptr_t site)
{
    enum reach reach = reaches[row];
    if (reach == REACH_UNKNOWN || (reach == SERVED_FOR_SOME && *place_of(site) != site))
        return find_route_slowly(row, site);
    return (struct route){next_functions[row], reach != PASSED_FOR_ALL};
}

bool route_is_served(unsigned row, uintptr_t site)
{
    return find_route(row, site).is_served;
}

any_function *route_target(unsigned row, uintptr_t site)
{
    return find_route(row, site).target;
}
