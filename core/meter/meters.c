#include "core/meter/meters.h"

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
    bool cpu, memory;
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
    if (meters->cpu || meters->memory)
        usage_read(meters->cpu, readings);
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
    meters->cpu = settings->cpu;
    meters->memory = settings->memory;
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

void meters_read(struct thread *thread, live_ref node)
{
    if (recorder_state != RECORDER_ON)
        return;
    int saved_errno = errno;
    struct meters *meters = thread->meters;
    uint64_t start = clock_ticks();
    uint64_t readings[MOST_METERS] = {0};
    take_readings(meters, readings);
    uint64_t now = thread_time(thread);
    if (!thread->paused)
        charge(thread, node, readings);
    if (!thread->paused && meters->total) {
        charge(thread, thread_ref(thread, meters->total), readings);
        meters->total->ticks += ticks_between(meters->latest_time, now);
        meters->total->calls = 1;
        meters->total->shortest = meters->total->longest = meters->total->ticks;
    }
    meters->latest_time = now;
    for (unsigned i = 0; i < meters->count; i++)
        meters->latest[i] = readings[i];
    thread->live.extra_ticks += ticks_between(start, clock_ticks());
    errno = saved_errno;
}
