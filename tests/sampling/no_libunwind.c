/* Preloaded, it makes libunwind seem to be missing. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <string.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved
void *dlopen(const char *path, int flags)
{
    void *address = dlsym(RTLD_NEXT, "dlopen");
    void *(*real)(const char *, int);
    memcpy(&real, &address, sizeof address);
    return real(path && strstr(path, "libunwind") ? "/missing/libunwind.so" : path, flags);
}
