#include "libpmpi/openmp/gomp_runtime.h"

#include "core/hash.h"
#include "core/live/modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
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

static struct gomp_runtime look_up_in(void *handle)
{
    struct gomp_runtime runtime;
#define LOOK_UP(name) runtime.name = dlsym(handle, #name);
    GOMP_ENTRIES(LOOK_UP)
    dlerror();
    return runtime;
}

static void find_global(void)
{
    int saved_errno = errno;
    if (dlsym(RTLD_NEXT, "GOMP_parallel"))
        global = look_up_in(RTLD_NEXT);
    dlerror();
    errno = saved_errno;
}

/* A runtime that is there from the start comes first for every library. */
__attribute__((constructor)) static void find_global_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_global);
}

static const struct link_map *module_at(const void *address)
{
    Dl_info unused;
    void *module = NULL;
    return address && dladdr1(address, &unused, &module, RTLD_DL_LINKMAP) ? module : NULL;
}

static const struct link_map *runtime_at(const void *address)
{
    const struct link_map *module = module_at(address);
    return module && !modules_name_is_profiler(basename(module->l_name)) ? module : NULL;
}

static uintptr_t dynamic_value(const struct link_map *module, int tag)
{
    const ElfW(Dyn) *entry = module->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* On most processors the dynamic linker has already added the module's address. */
static const void *address_in(const struct link_map *module, uintptr_t value)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (const void *)(value < module->l_addr ? value + module->l_addr : value);
}

/* The runtime that the module's other OpenMP calls go to, if they have been bound. */
static const struct link_map *bound_runtime(const struct link_map *module, int table, int size)
{
    const ElfW(Sym) *symbols = address_in(module, dynamic_value(module, DT_SYMTAB));
    const char *names = address_in(module, dynamic_value(module, DT_STRTAB));
    const ElfW(Rela) *relocations = address_in(module, dynamic_value(module, table));
    size_t count = dynamic_value(module, size) / sizeof *relocations;
    for (size_t i = 0; i < count; i++) {
        const char *name = names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
        if (strncmp(name, "omp_", 4) != 0 && strncmp(name, "GOMP_", 5) != 0)
            continue;
        void *const *slot = address_in(module, module->l_addr + relocations[i].r_offset);
        const struct link_map *runtime = runtime_at(*slot);
        if (runtime && runtime != module)
            return runtime;
    }
    return NULL;
}

static const struct link_map *needed_runtime(const struct link_map *module)
{
    void *handle = dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD);
    const struct link_map *runtime = handle ? runtime_at(dlsym(handle, "GOMP_parallel")) : NULL;
    if (handle)
        dlclose(handle);
    return runtime;
}

/* The handle stays open, so that the addresses stay valid. A linker that found its names in the
 * profiler may have dropped libgomp. */
static void *open_runtime(const struct link_map *module)
{
    const struct link_map *runtime = module ? bound_runtime(module, DT_JMPREL, DT_PLTRELSZ) : NULL;
    if (!runtime && module)
        runtime = bound_runtime(module, DT_RELA, DT_RELASZ);
    if (!runtime)
        runtime = runtime_at(dlsym(RTLD_NEXT, "GOMP_parallel"));
    if (!runtime && module)
        runtime = needed_runtime(module);
    return dlopen(runtime ? runtime->l_name : "libgomp.so.1", RTLD_LAZY);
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
    struct gomp_runtime runtime = look_up_in(open_runtime(module_at(code)));
    remember((struct binding){.module = search.module, .runtime = runtime});
    errno = saved_errno;
    return runtime;
}
