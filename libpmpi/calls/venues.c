#include "libpmpi/calls/venues.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct handle_table table = NO_HANDLES;

void venue_made(uint64_t key, const struct making *making)
{
    struct venue venue = {.entry = {.key = key, .flags = making->parent != NULL}};
    if (making->parent)
        venue.circle = communicator_circle(making->parent);
    venue.circle.identity = collective_offspring(venue.circle.identity, making->number);
    pthread_mutex_lock(&lock);
    struct venue *place = handle_find(&table, sizeof *place, key);
    if (!place && making->parent)
        place = handle_add(&table, sizeof *place, key);
    if (place)
        *place = venue;
    pthread_mutex_unlock(&lock);
}

struct venue venue_find(uint64_t key, bool frees)
{
    if (!communicators_need_serials())
        return (struct venue){0};
    pthread_mutex_lock(&lock);
    struct venue *place = handle_find(&table, sizeof *place, key);
    struct venue venue = place ? *place : (struct venue){0};
    if (place && frees) {
        place->entry.flags = 0;
        venue.entry.key = 0;
    }
    pthread_mutex_unlock(&lock);
    return venue;
}

void link_venue(const struct scope *scope, const struct venue *venue)
{
    if (!venue->entry.flags)
        return;
    pthread_mutex_lock(&lock);
    struct venue *place =
        venue->entry.key ? handle_find(&table, sizeof *place, venue->entry.key) : NULL;
    if (place)
        place->collectives = venue->collectives + 1;
    pthread_mutex_unlock(&lock);
    if (scope_is_recorded(scope) && links_are_wanted(scope->call.thread))
        collective_link_all(scope->call, venue->circle, venue->collectives);
}
