#include "core/meter/papi.h"

#ifdef PMPIPROF_PAPI_FILE

#include "core/loader.h"

#include <dlfcn.h>
#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* An event set holds the events of one component. */
struct set {
    int handle, component;
    unsigned count;
    unsigned places[PAPI_MOST_EVENTS]; /* of its events, among all */
};

struct papi_counters {
    unsigned set_count, event_count;
    struct set sets[PAPI_MOST_EVENTS];
};

// clang-format off
#define FUNCTIONS(X) \
    X(library_init) X(thread_init) X(register_thread) X(unregister_thread) X(strerror) \
    X(event_name_to_code) X(get_event_component) X(create_eventset) X(add_event) X(start) X(read) \
    X(stop) X(cleanup_eventset) X(destroy_eventset) X(num_components) X(get_component_info) \
    X(enum_cmp_event) X(get_event_info)
// clang-format on
#define DECLARE(name) __typeof__(PAPI_##name) *(name);
#define IMPORT(name) {"PAPI_" #name, &papi.name},

static struct {
    FUNCTIONS(DECLARE)
} papi;

static char problem[512];

static unsigned long thread_id(void)
{
    return (unsigned long)pthread_self();
}

static const char *load(void)
{
    /* A thread can run one event set of a component, so ours would make the program's fail. */
    if (dlsym(RTLD_DEFAULT, "PAPI_start") || dlopen(PMPIPROF_PAPI_FILE, RTLD_LAZY | RTLD_NOLOAD))
        return "the program uses PAPI itself";
    const struct import imports[] = {FUNCTIONS(IMPORT){0}};
    if (loader_open(PMPIPROF_PAPI_FILE, imports) != STATUS_OK)
        return status_message();
    if (papi.library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        papi.thread_init(thread_id) != PAPI_OK)
        return PMPIPROF_PAPI_FILE " did not start";
    return "";
}

static void load_once(void)
{
    snprintf(problem, sizeof problem, "%s", load());
}

static enum status ensure_loaded(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    return *problem ? status_fail(STATUS_SYSTEM, "%s", problem) : STATUS_OK;
}

static enum status check(int code)
{
    if (code == PAPI_OK)
        return STATUS_OK;
    if (code == PAPI_ENOEVNT)
        return status_fail(STATUS_SYSTEM, "this machine cannot count it");
    if (code == PAPI_EPERM)
        return status_fail(STATUS_SYSTEM, "kernel.perf_event_paranoid forbids it");
    if (code == PAPI_ECNFLCT || code == PAPI_ECOUNT)
        return status_fail(STATUS_SYSTEM, "it cannot be counted with the events before it");
    const char *text = papi.strerror(code);
    return status_fail(STATUS_SYSTEM, "PAPI says: %s", text ? text : "unknown error");
}

/* PAPI 7 crashes if it is asked about events on a thread that it does not know. */
static enum status greet(void)
{
    return check(papi.register_thread());
}

static enum status add_code(struct papi_counters *counters, int code)
{
    int component = papi.get_event_component(code);
    struct set *set = counters->sets;
    while (set < counters->sets + counters->set_count && set->component != component)
        set++;
    if (set == counters->sets + counters->set_count) {
        *set = (struct set){.handle = PAPI_NULL, .component = component};
        enum status status = check(papi.create_eventset(&set->handle));
        if (status)
            return status;
        counters->set_count++;
    }
    enum status status = check(papi.add_event(set->handle, code));
    if (!status)
        set->places[set->count++] = counters->event_count++;
    return status;
}

static enum status add_name(struct papi_counters *counters, const char *name)
{
    int code = 0;
    enum status status = greet();
    if (!status && papi.event_name_to_code(name, &code) != PAPI_OK)
        return status_fail(STATUS_BAD_INPUT, "PAPI knows no such event on this machine");
    return status ? status : add_code(counters, code);
}

enum status papi_add(struct papi_counters **counters, const char *name)
{
    enum status status = ensure_loaded();
    if (status)
        return status;
    if (!*counters)
        *counters = calloc(1, sizeof **counters);
    if (!*counters)
        return status_no_memory();
    if ((*counters)->event_count == PAPI_MOST_EVENTS || (*counters)->set_count == PAPI_MOST_EVENTS)
        return status_fail(STATUS_BAD_INPUT, "at most %d events are counted", PAPI_MOST_EVENTS);
    /* The first use of an event adds it to a table that all threads share. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    status = add_name(*counters, name);
    pthread_mutex_unlock(&lock);
    return status;
}

enum status papi_start(struct papi_counters *counters)
{
    enum status status = STATUS_OK;
    for (unsigned i = 0; !status && i < counters->set_count; i++)
        if (counters->sets[i].count)
            status = check(papi.start(counters->sets[i].handle));
    return status;
}

enum status papi_read(struct papi_counters *counters, uint64_t *readings)
{
    for (const struct set *set = counters->sets; set < counters->sets + counters->set_count;
         set++) {
        long long counts[PAPI_MOST_EVENTS];
        enum status status = set->count ? check(papi.read(set->handle, counts)) : STATUS_OK;
        if (status)
            return status;
        for (unsigned i = 0; i < set->count; i++)
            readings[set->places[i]] = (uint64_t)counts[i];
    }
    return STATUS_OK;
}

void papi_destroy(struct papi_counters *counters)
{
    if (!counters)
        return;
    for (struct set *set = counters->sets; set < counters->sets + counters->set_count; set++) {
        long long counts[PAPI_MOST_EVENTS];
        papi.stop(set->handle, counts);
        papi.cleanup_eventset(set->handle);
        papi.destroy_eventset(&set->handle);
    }
    papi.unregister_thread();
    free(counters);
}

static void visit_events(int first, int component, const struct papi_visitor *visitor)
{
    int code = first;
    for (int step = PAPI_ENUM_FIRST;
         !greet() && papi.enum_cmp_event(&code, step, component) == PAPI_OK;
         step = PAPI_ENUM_EVENTS) {
        PAPI_event_info_t info;
        if (papi.get_event_info(code, &info) == PAPI_OK)
            visitor->event(info.symbol, info.long_descr, visitor->context);
    }
}

enum status papi_each_event(const struct papi_visitor *visitor)
{
    enum status status = ensure_loaded();
    if (status)
        return status;
    visit_events(PAPI_PRESET_MASK, 0, visitor);
    for (int component = 0; component < papi.num_components(); component++) {
        const PAPI_component_info_t *info = papi.get_component_info(component);
        /* Some components start only when their events are asked for. */
        visit_events(PAPI_NATIVE_MASK, component, visitor);
        if (info->disabled)
            visitor->disabled_component(info->name, info->disabled_reason, visitor->context);
    }
    return STATUS_OK;
}

#else

static enum status absent(void)
{
    return status_fail(STATUS_SYSTEM, "this pmpiprof was built without PAPI");
}

enum status papi_add(struct papi_counters **counters, const char *name)
{
    (void)counters, (void)name;
    return absent();
}

enum status papi_start(struct papi_counters *counters)
{
    (void)counters;
    return absent();
}

enum status papi_read(struct papi_counters *counters, uint64_t *readings)
{
    (void)counters, (void)readings;
    return absent();
}

void papi_destroy(struct papi_counters *counters)
{
    (void)counters;
}

enum status papi_each_event(const struct papi_visitor *visitor)
{
    (void)visitor;
    return absent();
}

#endif
