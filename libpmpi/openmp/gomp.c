/* Wraps the calls by which GCC's code starts a parallel region. libgomp has no OMPT and keeps its
 * workers, so they must be told whose path each new piece of work continues. */
#include "core/live/modules.h"
#include "core/live/threads.h"
#include "libpmpi/openmp/ompt.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

typedef void (*body_function)(void *);

struct work {
    void *reductions; /* GOMP_parallel_reductions reads the first word of its data */
    body_function body;
    void *data;
    struct heritage heritage;
    const void *giver;
};

/* Its address tells threads apart. */
static THREAD_LOCAL char self;

static void run_work(void *context)
{
    const struct work *work = context;
    if (work->giver != &self && !ompt_is_active())
        thread_adopt(work->heritage);
    work->body(work->data);
}

/* GCC gives the line of the directive to the start of the body, and not always to the call. */
static struct work prepare(body_function body, void *data)
{
    ompt_next_site = (uintptr_t)body + 1;
    return (struct work){.body = body, .data = data, .heritage = thread_heritage(), .giver = &self};
}

static void *find_in(const char *library, int flags, const char *name)
{
    void *handle = dlopen(library, RTLD_LAZY | flags);
    void *address = handle ? dlsym(handle, name) : NULL;
    if (handle && (flags & RTLD_NOLOAD))
        dlclose(handle);
    return address;
}

/* A library that was opened in local scope, such as a Python module, has its runtime there, and
 * each may have another. A linker that found these names here may have dropped libgomp. */
static void *find_local(body_function body, const char *name)
{
    void *code;
    Dl_info module = {0};
    memcpy(&code, &body, sizeof code);
    void *address = dladdr(code, &module) ? find_in(module.dli_fname, RTLD_NOLOAD, name) : NULL;
    if (address && dladdr(address, &module) &&
        !modules_name_is_profiler(basename(module.dli_fname)))
        return address;
    return find_in("libgomp.so.1", 0, name);
}

static void find_real(void *_Atomic *global, body_function body, const char *name, void *function)
{
    void *address = *global;
    if (!address) {
        int saved_errno = errno;
        *global = address = dlsym(RTLD_NEXT, name);
        address = address ? address : find_local(body, name);
        errno = saved_errno;
    }
    memcpy(function, &address, sizeof address);
}

/* Declares `real`, the runtime's own function, and `work`, the data for run_work(). */
#define PREPARE(name)                       \
    static void *_Atomic global;            \
    __typeof__(name) *real;                 \
    find_real(&global, body, #name, &real); \
    struct work work = prepare(body, data)

EXPORT void GOMP_parallel(body_function body, void *data, unsigned threads, unsigned flags)
{
    PREPARE(GOMP_parallel);
    real(run_work, &work, threads, flags);
}

EXPORT unsigned GOMP_parallel_reductions(body_function body, void *data, unsigned threads,
                                         unsigned flags)
{
    PREPARE(GOMP_parallel_reductions);
    work.reductions = *(void **)data;
    return real(run_work, &work, threads, flags);
}

EXPORT void GOMP_parallel_sections(body_function body, void *data, unsigned threads, unsigned count,
                                   unsigned flags)
{
    PREPARE(GOMP_parallel_sections);
    real(run_work, &work, threads, count, flags);
}

#define CHUNKED_LOOP(name)                                                                   \
    EXPORT void name(body_function body, void *data, unsigned threads, long start, long end, \
                     long step, long chunk, unsigned flags)                                  \
    {                                                                                        \
        PREPARE(name);                                                                       \
        real(run_work, &work, threads, start, end, step, chunk, flags);                      \
    }

#define RUNTIME_LOOP(name)                                                                   \
    EXPORT void name(body_function body, void *data, unsigned threads, long start, long end, \
                     long step, unsigned flags)                                              \
    {                                                                                        \
        PREPARE(name);                                                                       \
        real(run_work, &work, threads, start, end, step, flags);                             \
    }

CHUNKED_LOOP(GOMP_parallel_loop_static)
CHUNKED_LOOP(GOMP_parallel_loop_dynamic)
CHUNKED_LOOP(GOMP_parallel_loop_guided)
CHUNKED_LOOP(GOMP_parallel_loop_nonmonotonic_dynamic)
CHUNKED_LOOP(GOMP_parallel_loop_nonmonotonic_guided)
RUNTIME_LOOP(GOMP_parallel_loop_runtime)
RUNTIME_LOOP(GOMP_parallel_loop_nonmonotonic_runtime)
RUNTIME_LOOP(GOMP_parallel_loop_maybe_nonmonotonic_runtime)
