#include "core/meter/meters.h"

#include "core/live/store.h"
#include "core/meter/papi.h"
#include "core/meter/usage.h"
#include "core/own_stack.h"
#include "core/record/nodes.h"
#include "core/record/recorder.h"
#include "core/record/values.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_METERS = USAGE_COUNT + PAPI_MOST_EVENTS };

/* The first USAGE_COUNT of each array are the kernel's, and the rest PAPI's. */
struct meters {
    struct usage_reader usage;
    struct papi_counters *papi;
    unsigned count;
    live_ref metrics[MOST_METERS]; /* 0 for one that is not recorded */
    uint64_t latest[MOST_METERS];
    uint64_t latest_time;
    struct live_node *total; /* may be null */
};

static bool asks_for(const struct settings *settings, enum usage usage)
{
    return usage_is_memory(usage) ? settings->memory : settings->cpu;
}

static void start_usage(struct meters *meters, const struct settings *settings)
{
    for (unsigned i = 0; i < USAGE_COUNT; i++)
        if (asks_for(settings, i))
            meters->metrics[i] = values_declare(usage_roles[i]);
    meters->count = USAGE_COUNT;
}

static void start_event(struct meters *meters, const char *name)
{
    live_ref metric = values_declare_named(ROLE_HARDWARE, name);
    for (unsigned i = 0; i < meters->count; i++)
        if (meters->metrics[i] == metric)
            return;
    if (!metric)
        return;
    if (papi_add(&meters->papi, name) == STATUS_OK) {
        meters->metrics[meters->count++] = metric;
        return;
    }
    values_fail(metric);
    recorder_warn("the PAPI event '%s' has no value: %s", name, status_message());
}

static void give_up_papi(struct meters *meters)
{
    recorder_warn("PAPI events have no value: %s", status_message());
    while (meters->count > USAGE_COUNT)
        values_fail(meters->metrics[--meters->count]);
    papi_destroy(meters->papi);
    meters->papi = NULL;
}

static void start_papi(struct meters *meters, const char *events)
{
    char name[SETTING_TEXT_SIZE];
    while (papi_next_name(&events, name))
        start_event(meters, name);
    if (meters->papi && papi_start(meters->papi) != STATUS_OK)
        give_up_papi(meters);
}

struct papi_reading {
    struct meters *meters;
    uint64_t *values;
};

static void read_papi(void *context)
{
    const struct papi_reading *reading = context;
    if (papi_read(reading->meters->papi, reading->values) != STATUS_OK)
        give_up_papi(reading->meters);
}

static void take_readings(struct meters *meters, uint64_t readings[MOST_METERS])
{
    if (meters->usage.times || meters->usage.memory)
        usage_read(&meters->usage, readings);
    if (meters->papi)
        own_stack_run_open(read_papi, &(struct papi_reading){meters, readings + USAGE_COUNT});
}

static void start_all(void *context)
{
    struct thread *thread = context;
    const struct settings *settings = recorder_settings();
    struct meters *meters = calloc(1, sizeof *meters);
    if (!meters) {
        recorder_warn("memory ran short, so optional metrics lack some threads");
        return;
    }
    meters->usage.times = settings->cpu;
    meters->usage.memory = settings->memory;
    meters->total = nodes_find_row(thread, NODE_TOTAL, "whole run", 0);
    start_usage(meters, settings);
    start_papi(meters, settings->papi);
    take_readings(meters, meters->latest);
    meters->latest_time = thread_time(thread);
    thread->meters = meters;
}

void meters_start(struct thread *thread)
{
    const struct settings *settings = recorder_settings();
    meters_stop(thread);
    if (settings->cpu || settings->memory || *settings->papi)
        own_stack_run_open(start_all, thread);
}

static void destroy(void *meters)
{
    papi_destroy(((struct meters *)meters)->papi);
    free(meters);
}

void meters_stop(struct thread *thread)
{
    meters_charge(thread, thread_innermost(thread));
    struct meters *meters = thread->meters;
    if (!meters)
        return;
    thread->meters = NULL;
    own_stack_run_open(destroy, meters);
}

static bool has_event(const char *events, const char *wanted)
{
    char name[SETTING_TEXT_SIZE];
    while (papi_next_name(&events, name))
        if (strcmp(name, wanted) == 0)
            return true;
    return false;
}

void meters_forget_others(const struct thread *thread, const struct settings *settings)
{
    const struct meters *meters = thread->meters;
    for (unsigned i = 0; meters && i < meters->count; i++) {
        if (!meters->metrics[i])
            continue;
        const struct live_metric *metric = thread_at(thread, meters->metrics[i]);
        if (!(i < USAGE_COUNT ? asks_for(settings, i) : has_event(settings->papi, metric->name)))
            values_fail(meters->metrics[i]);
    }
}

static void charge(struct thread *thread, live_ref node, const uint64_t readings[MOST_METERS])
{
    const struct meters *meters = thread->meters;
    for (unsigned i = 0; i < meters->count; i++) {
        if (!meters->metrics[i])
            continue;
        const struct live_metric *metric = thread_at(thread, meters->metrics[i]);
        if (metric->rule == RULE_PEAK)
            *values_find(thread, node, meters->metrics[i]) = readings[i];
        else if (readings[i] > meters->latest[i])
            *values_find(thread, node, meters->metrics[i]) += readings[i] - meters->latest[i];
    }
}

static bool is_function(const struct live_node *node)
{
    return node->record.type == LIVE_NODE && node->kind == NODE_FUNCTION;
}

static live_ref nearest_timed(const struct thread *thread, live_ref ref)
{
    for (const struct live_node *node;
         is_function(node = thread_at(thread, ref)) && node->entered == UNTIMED;)
        ref = node->parent;
    return ref;
}

/* Gives the open node what a brief visit's CPU time has beyond the visit's length. */
static void charge_excess(struct thread *thread, const uint64_t readings[MOST_METERS],
                          uint64_t ticks)
{
    /* In a longer visit the readings do not show, but the error in a tick's length might. */
    enum { BRIEF_NANOSECONDS = 100000 };
    static const enum usage times[] = {USAGE_CPU_TIME, USAGE_USER_TIME, USAGE_SYSTEM_TIME};
    struct meters *meters = thread->meters;
    double length = (double)ticks * store_header->tick_length;
    double used = (double)ticks_between(meters->latest[USAGE_CPU_TIME], readings[USAGE_CPU_TIME]);
    if (length > BRIEF_NANOSECONDS || used <= length)
        return;
    live_ref outer = nearest_timed(thread, thread->live.current);
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        enum usage time = times[i];
        double grown = (double)ticks_between(meters->latest[time], readings[time]);
        uint64_t excess = (uint64_t)(grown * (1 - length / used) + 0.5);
        if (meters->metrics[time])
            *values_find(thread, outer, meters->metrics[time]) += excess;
        meters->latest[time] += excess;
    }
}

/* A reading takes longer than a tiny function, and must not keep its callers from being throttled.
 * Those further out are not tiny. The reading after a visit counts for that visit too, which stands
 * for the slow path that meters force on it. */
static void note_cost(struct thread *thread, live_ref from, uint64_t ticks)
{
    enum { MOST_LEVELS = 32 };
    thread->live.extra_ticks += ticks;
    struct live_node *node = thread_at(thread, from);
    for (int level = 0; !thread->paused && level < MOST_LEVELS && node->record.type != LIVE_ANCHOR;
         level++, node = thread_at(thread, node->parent))
        if (is_function(node))
            node->meter_ticks += (float)ticks;
}

/* `ticks` is how long the thread was in `node` since the previous reading, or UINT64_MAX. */
static void read_all(struct thread *thread, live_ref node, uint64_t ticks)
{
    if (recorder_state != RECORDER_ON)
        return;
    int saved_errno = errno;
    struct meters *meters = thread->meters;
    uint64_t start = clock_ticks();
    uint64_t readings[MOST_METERS] = {0};
    take_readings(meters, readings);
    uint64_t now = thread_time(thread);
    if (!thread->paused && meters->total) {
        charge(thread, thread_ref(thread, meters->total), readings);
        meters->total->ticks += ticks_between(meters->latest_time, now);
        meters->total->calls = 1;
        meters->total->shortest = meters->total->longest = meters->total->ticks;
    }
    if (!thread->paused) {
        charge_excess(thread, readings, ticks);
        charge(thread, node, readings);
    }
    meters->latest_time = now;
    for (unsigned i = 0; i < meters->count; i++)
        meters->latest[i] = readings[i];
    note_cost(thread, ticks == UINT64_MAX ? thread->live.current : node,
              ticks_between(start, clock_ticks()));
    errno = saved_errno;
}

void meters_read(struct thread *thread, live_ref node)
{
    read_all(thread, nearest_timed(thread, node), UINT64_MAX);
}

void meters_read_after(struct thread *thread, const struct live_node *node, uint64_t end)
{
    uint64_t latest = thread->meters->latest_time;
    read_all(thread, thread_ref(thread, node),
             ticks_between(node->entered > latest ? node->entered : latest, end));
}
