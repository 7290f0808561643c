#include "libpmpi/interpose/lookup.h"

#include <stddef.h>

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
    return as_function(lookup_address(scope, name));
}

void *lookup_first(const char *name)
{
    return quietly(dlsym(RTLD_DEFAULT, name));
}

void *lookup_shared(void *scope, const char *name)
{
    void *address = lookup_first(name);
    return address ? address : lookup_address(scope, name);
}

void *lookup_open(struct loaded module)
{
    bool is_library = module.path && *module.path;
    return is_library ? quietly(dlopen(module.path, RTLD_LAZY | RTLD_NOLOAD)) : NULL;
}

void lookup_close(void *scope)
{
    if (scope)
        dlclose(scope);
}

void *lookup_load_home(unsigned row, int flags)
{
    flags |= RTLD_LAZY | RTLD_NODELETE;
    const struct home *home = &homes[interposed[row].home];
    void *scope = home->soname ? quietly(dlopen(home->soname, flags)) : NULL;
    return scope || !home->path ? scope : quietly(dlopen(home->path, flags));
}
