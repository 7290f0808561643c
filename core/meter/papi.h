/* Counts PAPI events on the calling thread. PAPI is loaded when it is first needed, in local scope.
 * Every failure leaves a status message. */
#pragma once

#include "core/settings.h"

enum { PAPI_MOST_EVENTS = 32 };

/* One thread's events, in the order in which they were added. */
struct papi_counters;

/* Takes the next name from a list with commas or spaces between, in PAPI's own letter case. */
bool papi_next_name(const char **list, char name[SETTING_TEXT_SIZE]);

/* Adds an event. `*counters` starts as null, and may need destroying after a failure too. */
enum status papi_add(struct papi_counters **counters, const char *name);
enum status papi_start(struct papi_counters *counters);

/* Each event's count since the start. */
enum status papi_read(struct papi_counters *counters, uint64_t *readings);

/* On the thread that made it. Accepts null. */
void papi_destroy(struct papi_counters *counters);

struct papi_visitor {
    void (*event)(const char *name, const char *help, void *context);
    void (*disabled_component)(const char *name, const char *why, void *context);
    void *context;
};

/* Visits each event that PAPI knows, presets first, whether or not it can be counted here. */
enum status papi_each_event(const struct papi_visitor *visitor);
