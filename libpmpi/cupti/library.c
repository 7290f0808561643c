#include "libpmpi/cupti/library.h"

#include "core/loaded.h"
#include "core/loader.h"
#include "core/prefix.h"
#include "libpmpi/cuda/driver.h"
#include "libpmpi/cupti/search.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define SONAME "libcupti.so."

struct cupti cupti;

static void *open_named(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        status_fail(STATUS_SYSTEM, "%s", dlerror());
    return library;
}

/* By the library's own name for itself. 0 if that does not say. */
static int major_version(void)
{
    const char *name = loaded_soname(loaded_at((uintptr_t)cupti.Subscribe));
    return name && has_prefix(name, SONAME) ? (int)strtol(name + strlen(SONAME), NULL, 10) : 0;
}

static enum status check_version(int driver)
{
    int major = major_version();
    if (major < OLDEST_CUPTI || major > NEWEST_CUPTI)
        return status_fail(STATUS_BAD_INPUT,
                           "the library that --cupti-library names is not CUPTI %d or %d",
                           OLDEST_CUPTI, NEWEST_CUPTI);
    if (major > driver)
        return status_fail(STATUS_BAD_INPUT, "CUPTI %d is too new for the driver, of CUDA %d",
                           major, driver);
    return STATUS_OK;
}

/* Any function of CUPTI 13.2, even the one for its version, overflows the stack if it cannot reach
 * a driver. So none is called until the driver is known to suit it. */
enum status cupti_open(const char *path)
{
#define IMPORT(name) {"cupti" #name, &cupti.name},
    static const struct import imports[] = {CUPTI_FUNCTIONS(IMPORT)};
    int driver = cuda_driver_major();
    if (driver < OLDEST_CUPTI)
        return status_fail(STATUS_SYSTEM, "there is no NVIDIA driver for CUDA %d or later",
                           OLDEST_CUPTI);
    void *library = *path ? open_named(path) : cupti_search(driver);
    if (!library)
        return STATUS_SYSTEM;
    for (size_t i = 0; i < COUNT_OF(imports); i++)
        if (!loader_import(library, imports[i].name, imports[i].function))
            return status_fail(STATUS_SYSTEM, "%s", dlerror());
    return check_version(driver);
}

const char *cupti_result_name(CUptiResult result)
{
    const char *name = NULL;
    return cupti.GetResultString(result, &name) == CUPTI_SUCCESS && name ? name : "unknown error";
}
