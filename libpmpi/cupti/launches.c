/* Every call takes an id, and few are launches, so ids are hashed to sets of a few entries. */
#include "libpmpi/cupti/launches.h"

#include "core/hash.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { SET_BITS = 15, WAYS = 8 };

struct launch_entry {
    uint32_t correlation; /* 0 if it is free */
    struct heritage place;
};

static struct launch_entry (*sets)[WAYS]; /* each with its newest first */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

bool launches_open(void)
{
    sets = calloc((size_t)1 << SET_BITS, sizeof *sets);
    return sets;
}

/* The product's top bits spread ids evenly, whatever the step between them. */
static struct launch_entry *set_of(uint32_t correlation)
{
    return sets[correlation * HASH_MULTIPLIER >> (64 - SET_BITS)];
}

void launches_keep(uint32_t correlation, struct heritage place)
{
    struct launch_entry *set = set_of(correlation);
    pthread_mutex_lock(&lock);
    if (set->correlation != correlation)
        memmove(set + 1, set, (WAYS - 1) * sizeof *set);
    *set = (struct launch_entry){correlation, place};
    pthread_mutex_unlock(&lock);
}

bool launches_find(uint32_t correlation, struct heritage *place)
{
    const struct launch_entry *set = set_of(correlation);
    bool found = false;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; correlation && !found && i < WAYS; i++) {
        found = set[i].correlation == correlation;
        if (found)
            *place = set[i].place;
    }
    pthread_mutex_unlock(&lock);
    return found;
}
