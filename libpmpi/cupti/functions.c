/* CUPTI names a callback and says nothing else about it. Going by names also covers the forms that
 * are newer than the headers of the build. */
#include "libpmpi/cupti/functions.h"

#include "core/compiler.h"
#include "core/prefix.h"
#include "core/profile/kinds.h"

#include <stdio.h>
#include <string.h>

/* Names lack their "cuda" or "cu". A star at the end stands for any letters. The first row that
 * fits counts. */
static const struct rule {
    const char *name;
    uint16_t classes;
    bool destroys;
} rules[] = {
    {"DeviceSynchronize", .classes = CALL_WAIT},
    {"ThreadSynchronize", .classes = CALL_WAIT},
    {"CtxSynchronize", .classes = CALL_WAIT},
    {"ExecutionCtxSynchronize", .classes = CALL_WAIT},
    {"StreamSynchronize", .classes = CALL_WAIT},
    {"EventSynchronize", .classes = CALL_WAIT},
    {"StreamQuery", .classes = CALL_POLL},
    {"EventQuery", .classes = CALL_POLL},
    {"LaunchHostFunc*", .classes = CALL_NONBLOCKING},
    {"Launch*", .classes = CALL_LAUNCH | CALL_NONBLOCKING},
    {"GraphLaunch", .classes = CALL_LAUNCH | CALL_NONBLOCKING},
    {"Memcpy*", .classes = CALL_COPY},
    {"Memset*", .classes = CALL_COPY | CALL_NONBLOCKING},
    {"MemPrefetch*", .classes = CALL_COPY},
    {"Malloc*", .classes = CALL_ALLOCATE},
    {"Free*", .classes = CALL_ALLOCATE},
    {"HostAlloc", .classes = CALL_ALLOCATE},
    {"HostRegister", .classes = CALL_ALLOCATE},
    {"HostUnregister", .classes = CALL_ALLOCATE},
    {"MemAlloc*", .classes = CALL_ALLOCATE},
    {"MemFree*", .classes = CALL_ALLOCATE},
    {"MemHostAlloc", .classes = CALL_ALLOCATE},
    {"MemHostRegister", .classes = CALL_ALLOCATE},
    {"MemHostUnregister", .classes = CALL_ALLOCATE},
    {"MemCreate", .classes = CALL_ALLOCATE},
    {"MemRelease", .classes = CALL_ALLOCATE},
    {"MemMap", .classes = CALL_ALLOCATE},
    {"MemUnmap", .classes = CALL_ALLOCATE},
    {"MemSetAccess", .classes = CALL_ALLOCATE},
    {"ModuleLoad*", .classes = 0},
    {"LibraryLoad*", .classes = 0},
    {"GraphInstantiate*", .classes = 0},
    {"GraphUpload", .classes = CALL_NONBLOCKING},
    {"InitDevice", .classes = 0},
    {"CtxCreate", .classes = 0},
    {"DevicePrimaryCtxRetain", .classes = 0},
    {"DeviceReset", .destroys = true},
    {"ThreadExit", .destroys = true},
    {"CtxDestroy", .destroys = true},
    {"DevicePrimaryCtxReset", .destroys = true},
};

static bool fits(const struct rule *rule, const char *name)
{
    size_t length = strcspn(rule->name, "*");
    return strncmp(name, rule->name, length) == 0 && (rule->name[length] || !name[length]);
}

bool cuda_function_describe(const char *callback, struct cuda_function *function)
{
    /* CUDA 13 launches <<< >>> through __cudaLaunchKernel. Suffixes mark versions, and the forms
     * for a stream per thread. */
    callback += strspn(callback, "_");
    char name[sizeof function->name];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(callback, "_"), callback);
    if (!has_prefix(name, "cu"))
        return false;
    const char *stem = name + (has_prefix(name, "cuda") ? 4 : 2);
    for (const struct rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        if (!fits(rule, stem))
            continue;
        memcpy(function->name, name, sizeof name);
        function->classes = rule->classes | (strstr(stem, "Async") ? CALL_NONBLOCKING : 0);
        function->destroys = rule->destroys;
        return true;
    }
    return false;
}
