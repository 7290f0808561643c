#include "libpmpi/interpose/lookup.h"

#include <string.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
extern const char __ehdr_start[] __attribute__((visibility("hidden"))),
    etext[] __attribute__((visibility("hidden")));

static void *quietly(void *result)
{
    if (!result)
        dlerror();
    return result;
}

static bool is_own_code(const void *address)
{
    return (uintptr_t)address >= (uintptr_t)__ehdr_start && (uintptr_t)address < (uintptr_t)etext;
}

void *lookup_address(void *scope, const char *name)
{
    void *address = scope ? quietly(dlsym(scope, name)) : NULL;
    return is_own_code(address) ? NULL : address;
}

any_function *lookup_function(void *scope, const char *name)
{
    void *address = lookup_address(scope, name);
    any_function *function;
    memcpy(&function, &address, sizeof function);
    return function;
}

void *lookup_for(const struct link_map *module, const char *name)
{
    void *address = lookup_address(AFTER_PROFILER, name);
    if (address)
        return address;
    void *scope = lookup_open(module);
    address = lookup_address(scope, name);
    lookup_close(scope);
    return address;
}

void *lookup_first(const char *name)
{
    return quietly(dlsym(RTLD_DEFAULT, name));
}

const struct link_map *lookup_module(const void *address)
{
    Dl_info unused;
    void *module = NULL;
    return address && dladdr1(address, &unused, &module, RTLD_DL_LINKMAP) ? module : NULL;
}

const struct link_map *lookup_own_module(void)
{
    return lookup_module(__ehdr_start);
}

void *lookup_open(const struct link_map *module)
{
    return module && *module->l_name ? quietly(dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD))
                                     : NULL;
}

void lookup_close(void *scope)
{
    if (scope && scope != AFTER_PROFILER)
        dlclose(scope);
}

void *lookup_load_home(unsigned row, int flags)
{
    const struct home *home = &homes[interposed[row].home];
    void *scope = home->soname ? quietly(dlopen(home->soname, RTLD_LAZY | flags)) : NULL;
    return scope || !home->path ? scope : quietly(dlopen(home->path, RTLD_LAZY | flags));
}
