#include "libpmpi/openmp/gomp_runtime.h"

#include "core/hash.h"
#include "core/live/modules.h"
#include "libpmpi/interpose/imports.h"
#include "libpmpi/interpose/lookup.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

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
    const struct link_map *module, *runtime;
};

/* The module's other OpenMP calls show its runtime, once they have been bound. */
static bool shows_runtime(struct imported import, void *context)
{
    struct clue *clue = context;
    if (strncmp(import.name, "omp_", 4) != 0 && strncmp(import.name, "GOMP_", 5) != 0)
        return false;
    const struct link_map *runtime = lookup_module(*import.slot);
    if (runtime && runtime != clue->module && !modules_name_is_profiler(basename(runtime->l_name)))
        clue->runtime = runtime;
    return clue->runtime;
}

/* The scope stays open, so that the addresses stay valid. */
static void *open_runtime(const struct link_map *module)
{
    struct clue clue = {module, NULL};
    if (!module || !imports_find(module, shows_runtime, &clue))
        clue.runtime = lookup_module(lookup_for(module, "GOMP_parallel"));
    return clue.runtime ? lookup_open(clue.runtime) : lookup_load_home(ROW_GOMP_parallel, 0);
}

struct search {
    uintptr_t code;
    uint64_t module;
};

static int identify(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->code - module->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            search->module = hash_add(hash_bytes(module->dlpi_name, strlen(module->dlpi_name)),
                                      module->dlpi_addr);
            return 1;
        }
    }
    return 0;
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
    /* Unlike dladdr and dlsym, this does not wait for constructors, nor read every symbol. */
    struct search search = {.code = (uintptr_t)code};
    dl_iterate_phdr(identify, &search);
    for (const struct binding *binding = bindings; binding; binding = binding->next)
        if (binding->module == search.module)
            return binding->runtime;
    int saved_errno = errno;
    struct gomp_runtime runtime = look_up_in(open_runtime(lookup_module(code)));
    remember((struct binding){.module = search.module, .runtime = runtime});
    errno = saved_errno;
    return runtime;
}
