/* Passes regions on to the real ROCTX, past the profiler's wrappers. */
#include "core/record/recorder.h"
#include "libpmpi/forward/tool.h"
#include "libpmpi/ranges/roctx_library.h"

static const struct roctx *roctx;

static bool load(void)
{
    roctx = roctx_library();
    if (!roctx->push || !roctx->pop)
        recorder_warn("regions are not forwarded to ROCTX: neither librocprofiler-sdk-roctx nor "
                      "libroctx64 could be loaded. Set ROCM_PATH, or put their folder on "
                      "LD_LIBRARY_PATH");
    return roctx->push && roctx->pop;
}

static void push(const char *name)
{
    roctx->push(name);
}

static void pop(const char *name)
{
    (void)name;
    roctx->pop();
}

static uint64_t start(const char *name)
{
    return roctx->start ? roctx->start(name) : 0;
}

static void stop(uint64_t id)
{
    if (roctx->stop)
        roctx->stop(id);
}

const struct forward_tool forward_roctx = {"roctx", 1 << RANGE_OF_ROCTX, load, push, pop, start,
                                           stop};
