#include "libpmpi/forward/forward.h"

#include "core/clock.h"
#include "core/event/call.h"
#include "core/own_stack.h"
#include "core/record/state.h"
#include "libpmpi/forward/tool.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const struct forward_tool *const tools[] = {&forward_caliper, &forward_nvtx, &forward_roctx,
                                                   &forward_itt};
enum { TOOLS = COUNT_OF(tools) };
enum tool_state { TOOL_UNTRIED, TOOL_LOADED, TOOL_MISSING };

static _Atomic enum tool_state states[TOOLS];

THREAD_LOCAL bool forward_is_in_tool;

/* A bit for each tool in the setting, as of the thread's latest news. */
static THREAD_LOCAL uint8_t chosen;

/* How many of the thread's open regions each tool got. Of those that are for it, they are always
 * the innermost ones. */
static THREAD_LOCAL uint16_t forwarded[TOOLS];
_Static_assert(DEPTH_LIMIT < UINT16_MAX, "the count holds every open region");

struct news {
    const char *name;
    enum range_source source;
    bool begins;
    struct interval_ids *interval;
};

struct interval_ids {
    bool started[TOOLS];
    uint64_t ids[TOOLS];
};

/* The thread that loads a tool needs the dynamic linker's lock, which this one holds if it is in a
 * constructor. So it waits only for a while, and after that no thread does. */
static bool take_lock(pthread_mutex_t *lock)
{
    enum { PATIENCE = 3 };
    static atomic_bool is_stuck;
    uint64_t then = clock_nanoseconds(CLOCK_REALTIME) +
                    (is_stuck ? 0 : (uint64_t)PATIENCE * NANOSECONDS_PER_SECOND);
    struct timespec deadline = timespec_of(then);
    bool is_taken = pthread_mutex_timedlock(lock, &deadline) == 0;
    is_stuck = !is_taken;
    return is_taken;
}

static bool is_loaded(size_t tool)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (states[tool] != TOOL_UNTRIED || !take_lock(&lock))
        return states[tool] == TOOL_LOADED;
    call_mute();
    if (states[tool] == TOOL_UNTRIED)
        states[tool] = tools[tool]->load() ? TOOL_LOADED : TOOL_MISSING;
    call_unmute();
    pthread_mutex_unlock(&lock);
    return states[tool] == TOOL_LOADED;
}

static bool is_chosen(size_t tool)
{
    return chosen >> tool & 1;
}

static bool is_news_to(size_t tool, const struct news *news)
{
    return !(tools[tool]->has_already >> news->source & 1);
}

static void pass_region(void *context)
{
    const struct news *news = context;
    for (size_t tool = 0; tool < TOOLS; tool++) {
        bool is_due = forwarded[tool] || (news->begins && is_chosen(tool));
        if (!is_due || !is_news_to(tool, news) || !is_loaded(tool))
            continue;
        forwarded[tool] += news->begins ? 1 : -1;
        (news->begins ? tools[tool]->push : tools[tool]->pop)(news->name);
    }
}

static void pass_start(void *context)
{
    struct news *news = context;
    for (size_t tool = 0; tool < TOOLS; tool++) {
        if (!is_chosen(tool) || !tools[tool]->start || !is_news_to(tool, news) || !is_loaded(tool))
            continue;
        if (!news->interval && !(news->interval = calloc(1, sizeof *news->interval)))
            return;
        news->interval->started[tool] = true;
        news->interval->ids[tool] = tools[tool]->start(news->name);
    }
}

static void pass_stop(void *context)
{
    struct interval_ids *interval = context;
    for (size_t tool = 0; tool < TOOLS; tool++)
        if (interval->started[tool])
            tools[tool]->stop(interval->ids[tool]);
    free(interval);
}

static void call_tools(own_stack_work *work, void *context)
{
    bool was_in_tool = forward_is_in_tool;
    forward_is_in_tool = true;
    own_stack_run_open(work, context);
    forward_is_in_tool = was_in_tool;
}

static bool wants_thread(void)
{
    const char *setting = recorder_settings()->forward;
    bool has_open = false;
    chosen = 0;
    for (size_t tool = 0; tool < TOOLS; tool++) {
        chosen |= (strstr(setting, tools[tool]->keyword) != NULL) << tool;
        has_open |= forwarded[tool];
    }
    return chosen || has_open;
}

/* A tool may call code that marks regions, such as the program's allocator. */
static void hear(const char *name, enum range_source source, bool begins)
{
    if (!forward_is_in_tool)
        call_tools(pass_region, &(struct news){name, source, begins, NULL});
}

static void *start_interval(const char *name, enum range_source source)
{
    struct news news = {name, source, true, NULL};
    if (!forward_is_in_tool)
        call_tools(pass_start, &news);
    return news.interval;
}

static void stop_interval(void *started)
{
    call_tools(pass_stop, started);
}

VISIT_LISTENER static const struct visit_listener listener = {wants_thread, hear, start_interval,
                                                              stop_interval};
