#include "libpmpi/openmp/gomp_runtime.h"

#include "core/hash.h"
#include "core/prefix.h"
#include "core/thunks.h"
#include "libpmpi/interpose/imports.h"
#include "libpmpi/interpose/lookup.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct binding {
    struct binding *next;
    uint64_t module; /* a hash of its name and address */
    struct gomp_runtime runtime;
};

static struct gomp_runtime global;
static struct binding *_Atomic bindings;

static struct gomp_runtime look_up_in(void *scope)
{
    struct gomp_runtime runtime;
#define LOOK_UP(name) runtime.name = lookup_function(scope, #name);
    GOMP_NAMES(LOOK_UP)
    return runtime;
}

static void find_global(void)
{
    int saved_errno = errno;
    if (lookup_function(AFTER_PROFILER, "GOMP_parallel"))
        global = look_up_in(AFTER_PROFILER);
    errno = saved_errno;
}

/* A runtime that is there from the start comes first for every library. */
__attribute__((constructor)) static void find_global_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_global);
}

struct clue {
    struct loaded module, runtime;
};

/* The module's other OpenMP calls show its runtime, once they have been bound. */
static bool shows_runtime(struct imported import, void *context)
{
    struct clue *clue = context;
    if (!has_prefix(import.name, "omp_") && !has_prefix(import.name, "GOMP_"))
        return false;
    struct loaded runtime = loaded_at(*import.slot);
    if (!loaded_holds(clue->module, *import.slot) && !loaded_is_profiler(runtime))
        clue->runtime = runtime;
    return clue->runtime.path;
}

static struct loaded runtime_in_scope_of(struct loaded module)
{
    void *scope = lookup_open(module), *entry = lookup_address(AFTER_PROFILER, "GOMP_parallel");
    if (!entry)
        entry = lookup_address(scope, "GOMP_parallel");
    lookup_close(scope);
    return loaded_at((uintptr_t)entry);
}

/* The scope stays open, so that the addresses stay valid. */
static void *open_runtime(struct loaded module)
{
    struct clue clue = {.module = module};
    if (!imports_find(module, shows_runtime, &clue))
        clue.runtime = runtime_in_scope_of(module);
    return clue.runtime.path ? lookup_open(clue.runtime) : lookup_load_home(ROW_GOMP_parallel, 0);
}

static void remember(struct binding model)
{
    struct binding *binding = malloc(sizeof *binding);
    if (!binding)
        return;
    *binding = model;
    while (!atomic_compare_exchange_weak(&bindings, &binding->next, binding))
        continue;
}

struct gomp_runtime gomp_runtime_of(const void *code)
{
    find_global_once();
    if (global.GOMP_parallel)
        return global;
    struct loaded module = loaded_at(thunks_resolve((uintptr_t)code));
    uint64_t key = module.path ? hash_add(hash_text(module.path), module.base) : 0;
    for (const struct binding *binding = bindings; binding; binding = binding->next)
        if (binding->module == key)
            return binding->runtime;
    int saved_errno = errno;
    struct gomp_runtime runtime = look_up_in(open_runtime(module));
    remember((struct binding){.module = key, .runtime = runtime});
    errno = saved_errno;
    return runtime;
}
