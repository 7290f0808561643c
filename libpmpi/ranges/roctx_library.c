#include "libpmpi/ranges/roctx_library.h"

#include "core/compiler.h"
#include "core/own_stack.h"
#include "libpmpi/interpose/lookup.h"
#include "libpmpi/interpose/symbols.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static const char PUSH[] = "roctxRangePushA";
static const char *const files[] = {"librocprofiler-sdk-roctx.so.1",
                                    "librocprofiler-sdk-roctx.so.0", "libroctx64.so.4"};

static const struct roctx *_Atomic found;

/* `folder` is empty, or ends with a slash. */
static void *load_from(const char *prefix, const char *folder)
{
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s%s", prefix, folder, files[i]);
        void *scope = dlopen(path, RTLD_LAZY);
        if (scope)
            return scope;
        dlerror();
    }
    return NULL;
}

/* A scope that is opened here is never closed, so its functions stay. */
static void *find_scope(void)
{
    void *next = lookup_address(AFTER_PROFILER, PUSH);
    void *scope = lookup_open(next ? loaded_at((uintptr_t)next) : symbols_first_definer(PUSH));
    if (next)
        return AFTER_PROFILER;
    if (!scope)
        scope = load_from("", "");
    const char *rocm = getenv("ROCM_PATH");
    return scope ? scope : load_from(rocm && *rocm ? rocm : "/opt/rocm", "/lib/");
}

#define FUNCTION(member, name) .member = (__typeof__(roctx.member))lookup_function(scope, name)

/* No thread waits for another while it asks the dynamic linker, whose lock it may hold. */
static void look_up(void *unused)
{
    (void)unused;
    static struct roctx kept;
    static atomic_flag is_taken = ATOMIC_FLAG_INIT;
    void *scope = find_scope();
    struct roctx roctx = {FUNCTION(mark, "roctxMarkA"), FUNCTION(push, PUSH),
                          FUNCTION(pop, "roctxRangePop"), FUNCTION(start, "roctxRangeStartA"),
                          FUNCTION(stop, "roctxRangeStop")};
    if (!atomic_flag_test_and_set(&is_taken)) {
        kept = roctx;
        found = &kept;
    }
}

const struct roctx *roctx_library(void)
{
    while (!found)
        own_stack_run_open(look_up, NULL);
    return found;
}
