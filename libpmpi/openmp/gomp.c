/* Wraps the calls by which GCC's code starts a parallel region. libgomp has no OMPT and keeps its
 * workers, so they must be told whose path each new piece of work continues. */
#include "core/event/threads.h"
#include "libpmpi/openmp/gomp_runtime.h"
#include "libpmpi/openmp/ompt.h"

#include <string.h>

typedef void (*body_function)(void *);

struct work {
    void *reductions; /* GOMP_parallel_reductions reads the first word of its data */
    body_function body;
    void *data;
    struct heritage heritage;
    const void *giver;
    struct ompt_notice notice;
};

static void run_work(void *context)
{
    const struct work *work = context;
    if (work->giver == &ompt_next_region)
        ompt_next_region = NULL;
    else if (!work->notice.seen)
        thread_adopt(work->heritage);
    work->body(work->data);
}

/* GCC gives the line of the directive to the start of the body, and not always to the call. */
static struct gomp_runtime prepare(struct work *work, body_function body, void *data)
{
    void *code;
    memcpy(&code, &body, sizeof code);
    struct gomp_runtime runtime = gomp_runtime_of(code);
    *work = (struct work){.body = body,
                          .data = data,
                          .heritage = thread_heritage(),
                          .giver = &ompt_next_region, /* its address tells threads apart */
                          .notice.site = (uintptr_t)code + 1};
    ompt_next_region = &work->notice;
    return runtime;
}

/* Declares `real`, the runtime's own function, and `work`, the data for run_work(). */
#define PREPARE(name) \
    struct work work; \
    __typeof__(name) *real = (__typeof__(name) *)prepare(&work, body, data).name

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
