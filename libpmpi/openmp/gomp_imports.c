#include "libpmpi/openmp/gomp_imports.h"

#include "core/live/permanent.h"
#include "core/prefix.h"
#include "core/record/recorder.h"
#include "libpmpi/interpose/imports.h"
#include "libpmpi/interpose/symbols.h"

#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum { NOT_FOLLOWED = -1, HAS_OMPT = -2 }; /* in place of a copy's number */

struct call {
    const char *name;
    size_t offset;
};

#define CALL_ROW(n, result, name, parameters) {#name, offsetof(struct gomp_calls, name)},
static const struct call waits[] = {GOMP_WAITS(CALL_ROW, )}, queries[] = {GOMP_QUERIES(CALL_ROW, )};

/* Code whose module has been looked at. */
struct known_code {
    struct known_code *next;
    uintptr_t start, end;
    bool is_permanent;
    _Atomic uint64_t generation; /* of the loaded modules, when that was */
    _Atomic int copy;
};

static struct known_code *_Atomic known_codes;

/* By copy of libgomp, which stays loaded. Only a search of the modules changes it, and the dynamic
 * linker allows one at a time. That also keeps two threads from unsealing one page. */
static uintptr_t entries[GOMP_COPIES];

static uintptr_t function_in(const struct gomp_calls *calls, const struct call *call)
{
    uintptr_t function;
    memcpy(&function, (const char *)calls + call->offset, sizeof function);
    return function;
}

/* Returns whether the runtime has them all. */
static bool look_up(struct gomp_calls *calls, struct loaded runtime, const struct call *list,
                    size_t count)
{
    bool has_all = true;
    for (const struct call *call = list; call < list + count; call++) {
        void *function = symbols_find(runtime, call->name);
        memcpy((char *)calls + call->offset, &function, sizeof function);
        has_all &= function != NULL;
    }
    return has_all;
}

struct redirection {
    struct loaded module;
    int copy;
    bool missed;
};

/* Whether an import that is not yet bound would be bound to `real`. */
static bool would_lead_to(struct loaded module, struct imported import, uintptr_t real)
{
    bool has_versions = has_prefix(import.name, "omp_");
    return loaded_holds(symbols_first_definer(import.name), real) &&
           (!has_versions || strcmp(imports_version(module, import), "OMP_3.0") == 0);
}

static bool redirect_import(struct imported import, void *context)
{
    struct redirection *job = context;
    for (const struct call *call = waits; call < waits + COUNT_OF(waits); call++) {
        if (*import.name != *call->name || strcmp(import.name, call->name) != 0)
            continue;
        uintptr_t real = function_in(&gomp_real[job->copy], call), target = *import.slot;
        uintptr_t stand_in = function_in(gomp_stand_ins[job->copy], call);
        if (real && (target == real || (loaded_holds(job->module, target) &&
                                        would_lead_to(job->module, import, real))))
            imports_redirect(job->module, import, stand_in);
        /* A lock that is not seen passes for work, which misleads no one. */
        job->missed |= *import.slot != stand_in && has_prefix(import.name, "GOMP_");
    }
    return false;
}

/* Returns whether all of its waits will be seen. */
static bool redirect(struct loaded module, int copy)
{
    struct redirection job = {module, copy, false};
    if (imports_may_start_with(module, "gomp_") || imports_may_start_with(module, "omp_"))
        imports_find(module, redirect_import, &job);
    return !job.missed;
}

/* Another module may be in the middle of being relocated. */
static bool redirect_if_permanent(struct loaded module, void *copy)
{
    if (permanent_contains((uintptr_t)module.segments) && !loaded_is_profiler(module))
        redirect(module, *(int *)copy);
    return false;
}

static int copy_with(uintptr_t entry)
{
    int copy = 0;
    while (copy < GOMP_COPIES && entries[copy] && entries[copy] != entry)
        copy++;
    if (copy < GOMP_COPIES && entries[copy])
        return copy;
    struct loaded runtime = loaded_at(entry);
    if (symbols_find(runtime, "__kmpc_fork_call"))
        return HAS_OMPT;
    if (copy == GOMP_COPIES || !look_up(&gomp_real[copy], runtime, queries, COUNT_OF(queries)))
        return NOT_FOLLOWED;
    look_up(&gomp_real[copy], runtime, waits, COUNT_OF(waits)); /* an old one lacks some */
    entries[copy] = entry;
    loaded_find(redirect_if_permanent, &copy);
    return copy;
}

static void remember(struct loaded module, uintptr_t code, int copy)
{
    const ElfW(Phdr) *segment = loaded_segment_at(module, code);
    uintptr_t start = module.base + segment->p_vaddr, end = start + segment->p_memsz;
    struct known_code *known = known_codes;
    while (known && (known->start != start || known->end != end))
        known = known->next;
    if (known) {
        known->copy = copy;
        known->generation = loaded_generation();
    } else if ((known = malloc(sizeof *known))) {
        *known = (struct known_code){known_codes,         start, end, permanent_contains(code),
                                     loaded_generation(), copy};
        known_codes = known;
    }
}

struct request {
    uintptr_t code, entry;
    int copy;
};

static bool follow_if_holder(struct loaded module, void *context)
{
    struct request *request = context;
    if (!loaded_holds(module, request->code))
        return false;
    request->copy = copy_with(request->entry);
    if (request->copy >= 0 && !redirect(module, request->copy))
        request->copy = NOT_FOLLOWED;
    remember(module, request->code, request->copy);
    return true;
}

static int follow(uintptr_t code, uintptr_t entry)
{
    for (const struct known_code *known = known_codes; known; known = known->next)
        if (code >= known->start && code < known->end &&
            (known->is_permanent || known->generation == loaded_generation()))
            return known->copy;
    int saved_errno = errno;
    struct request request = {code, entry, NOT_FOLLOWED};
    bool is_in_module = loaded_find(follow_if_holder, &request).path;
    if (is_in_module && request.copy == NOT_FOLLOWED)
        recorder_warn("some OpenMP parallel regions are not recorded: their calls to libgomp go "
                      "through another tool, or the process has too many OpenMP runtimes");
    errno = saved_errno;
    return request.copy;
}

const struct gomp_calls *gomp_imports_follow(const void *code, any_function *entry, bool *has_ompt)
{
    int copy = follow((uintptr_t)code, (uintptr_t)entry);
    *has_ompt = copy == HAS_OMPT;
    return copy >= 0 ? &gomp_real[copy] : NULL;
}
