/* Wraps the calls by which GCC's code starts a parallel region. libgomp has no OMPT and keeps its
 * workers, so they must be told whose path each new piece of work continues, and in which team. */
#include "core/record/recorder.h"
#include "libpmpi/openmp/gomp_imports.h"
#include "libpmpi/openmp/gomp_runtime.h"
#include "libpmpi/openmp/ompt.h"
#include "libpmpi/openmp/team.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* All that a worker reads lies in the first cache line. */
struct work {
    _Alignas(LIVE_ALIGNMENT) void *reductions; /* GOMP_parallel_reductions reads this word */
    body_function body;
    void *data;
    struct heritage heritage;
    const void *giver;
    const struct gomp_calls *calls;
    struct team *team; /* null unless this file records the region */
    struct ompt_notice notice;

    bool has_begun; /* team_end() is due */
    bool is_split;  /* the program calls GOMP_parallel_end, and the work is on the heap */
    struct work *outer;
    any_function *end; /* the runtime's GOMP_parallel_end */
};

static THREAD_LOCAL struct work *innermost; /* of those that the thread started */

static void join(const struct work *work)
{
    bool is_giver = work->giver == &innermost;
    if (is_giver)
        ompt_next_region = NULL;
    if (work->notice.seen)
        return;
    if (!is_giver)
        thread_adopt(work->heritage);
    if (work->team)
        team_join(work->team, (unsigned)work->calls->omp_get_thread_num(),
                  (unsigned)work->calls->omp_get_num_threads());
    else
        team_join(NULL, !is_giver, 0);
}

/* The runtime's last barrier follows. */
static void run_work(void *context)
{
    const struct work *work = context;
    join(work);
    work->body(work->data);
    if (work->team)
        member_begin_wait();
}

/* A region starts no recording: the program may yet choose its settings, or never start MPI. */
static void begin_team(struct work *work, const void *code, any_function *entry, unsigned threads)
{
    if (recorder_state != RECORDER_ON || !recorder_settings()->openmp)
        return;
    bool has_ompt;
    work->calls = gomp_imports_follow(code, entry, &has_ompt);
    if (work->calls && !threads)
        threads = (unsigned)work->calls->omp_get_max_threads();
    work->has_begun = !has_ompt;
    if (work->has_begun)
        work->team = team_begin(work->calls ? work->notice.site : 0, threads, NODE_TEAM);
}

static const void *code_of(body_function body)
{
    void *code;
    memcpy(&code, &body, sizeof code);
    return code;
}

/* GCC gives the line of the directive to the start of the body, and not always to the call. */
static void begin(struct work *work, const struct gomp_runtime *runtime, body_function body,
                  void *data, unsigned threads)
{
    *work = (struct work){.body = body,
                          .data = data,
                          .heritage = thread_heritage(),
                          .giver = &innermost, /* its address tells threads apart */
                          .notice.site = (uintptr_t)code_of(body) + 1,
                          .outer = innermost,
                          .end = runtime->GOMP_parallel_end};
    begin_team(work, code_of(body), runtime->GOMP_parallel, threads);
    ompt_next_region = &work->notice;
    innermost = work;
}

static void end(const struct work *work)
{
    innermost = work->outer;
    if (work->has_begun)
        team_end(work->team);
}

/* Declares `real`, the runtime's own function. */
#define FIND(name)                                                      \
    const struct gomp_runtime runtime = gomp_runtime_of(code_of(body)); \
    __typeof__(name) *real = (__typeof__(name) *)runtime.name

#define RUN(name, ...)                           \
    FIND(name);                                  \
    struct work work;                            \
    begin(&work, &runtime, body, data, threads); \
    real(run_work, &work, __VA_ARGS__);          \
    end(&work)

EXPORT void GOMP_parallel(body_function body, void *data, unsigned threads, unsigned flags)
{
    RUN(GOMP_parallel, threads, flags);
}

EXPORT unsigned GOMP_parallel_reductions(body_function body, void *data, unsigned threads,
                                         unsigned flags)
{
    FIND(GOMP_parallel_reductions);
    struct work work;
    begin(&work, &runtime, body, data, threads);
    work.reductions = *(void **)data;
    unsigned size = real(run_work, &work, threads, flags);
    end(&work);
    return size;
}

EXPORT void GOMP_parallel_sections(body_function body, void *data, unsigned threads, unsigned count,
                                   unsigned flags)
{
    RUN(GOMP_parallel_sections, threads, count, flags);
}

#define CHUNKED_LOOP(name)                                                                 \
    EXPORT void name(body_function body, void *data, unsigned threads, long from, long to, \
                     long step, long chunk, unsigned flags)                                \
    {                                                                                      \
        RUN(name, threads, from, to, step, chunk, flags);                                  \
    }

#define RUNTIME_LOOP(name)                                                                 \
    EXPORT void name(body_function body, void *data, unsigned threads, long from, long to, \
                     long step, unsigned flags)                                            \
    {                                                                                      \
        RUN(name, threads, from, to, step, flags);                                         \
    }

CHUNKED_LOOP(GOMP_parallel_loop_static)
CHUNKED_LOOP(GOMP_parallel_loop_dynamic)
CHUNKED_LOOP(GOMP_parallel_loop_guided)
CHUNKED_LOOP(GOMP_parallel_loop_nonmonotonic_dynamic)
CHUNKED_LOOP(GOMP_parallel_loop_nonmonotonic_guided)
RUNTIME_LOOP(GOMP_parallel_loop_runtime)
RUNTIME_LOOP(GOMP_parallel_loop_nonmonotonic_runtime)
RUNTIME_LOOP(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

/* Before GCC 4.9 the program starts the workers, runs the body itself, and ends the region. */

static THREAD_LOCAL unsigned bare_regions;
static THREAD_LOCAL any_function *bare_end;

/* Null if memory is short. The region is then left to the runtime, whose end is kept for it. */
static struct work *begin_split(const struct gomp_runtime *runtime, body_function body, void *data,
                                unsigned threads)
{
    int saved_errno = errno;
    struct work *work = bare_regions ? NULL : aligned_alloc(_Alignof(struct work), sizeof *work);
    errno = saved_errno;
    if (!work) {
        bare_regions++;
        bare_end = runtime->GOMP_parallel_end;
        return NULL;
    }
    begin(work, runtime, body, data, threads);
    work->is_split = true;
    return work;
}

#define START(name, ...)                                            \
    FIND(name);                                                     \
    struct work *work = begin_split(&runtime, body, data, threads); \
    real(work ? run_work : body, work ? work : data, __VA_ARGS__);  \
    if (work)                                                       \
    join(work)

EXPORT void GOMP_parallel_start(body_function body, void *data, unsigned threads)
{
    START(GOMP_parallel_start, threads);
}

EXPORT void GOMP_parallel_sections_start(body_function body, void *data, unsigned threads,
                                         unsigned count)
{
    START(GOMP_parallel_sections_start, threads, count);
}

EXPORT void GOMP_parallel_loop_runtime_start(body_function body, void *data, unsigned threads,
                                             long from, long to, long step)
{
    START(GOMP_parallel_loop_runtime_start, threads, from, to, step);
}

#define CHUNKED_START(name)                                                                \
    EXPORT void name(body_function body, void *data, unsigned threads, long from, long to, \
                     long step, long chunk)                                                \
    {                                                                                      \
        START(name, threads, from, to, step, chunk);                                       \
    }

CHUNKED_START(GOMP_parallel_loop_static_start)
CHUNKED_START(GOMP_parallel_loop_dynamic_start)
CHUNKED_START(GOMP_parallel_loop_guided_start)

/* A runtime may also call this itself, from within one of the other forms. */
EXPORT void GOMP_parallel_end(void)
{
    struct work *work = innermost;
    if (bare_regions) {
        bare_regions--;
        bare_end();
    } else if (!work) {
        gomp_runtime_of(__builtin_return_address(0)).GOMP_parallel_end();
    } else if (!work->is_split) {
        work->end();
    } else {
        if (work->team)
            member_begin_wait();
        work->end();
        end(work);
        int saved_errno = errno;
        free(work);
        errno = saved_errno;
    }
}
