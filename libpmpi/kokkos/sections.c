/* Kokkos's sections, which need not nest, and so become intervals. */
#include "core/array.h"
#include "core/compiler.h"
#include "core/marks/marks.h"
#include "core/record/names.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct section {
    char *name; /* null once it is destroyed */
    uint64_t interval;
    uint32_t next_free;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct section *sections;
static size_t capacity;
static uint32_t count, first_free = NONE;

static uint32_t take_place(void)
{
    uint32_t id = first_free;
    if (id != NONE) {
        first_free = sections[id].next_free;
        return id;
    }
    struct section *grown = array_reserve(sections, &capacity, count + 1UL, sizeof *sections);
    if (!grown)
        return NONE;
    sections = grown;
    return count++;
}

EXPORT void kokkosp_create_profile_section(const char *name, uint32_t *id)
{
    int saved_errno = errno;
    pthread_mutex_lock(&lock);
    *id = take_place();
    if (*id != NONE)
        sections[*id] = (struct section){.name = strdup(name_or_unnamed(name))};
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
}

static void change(uint32_t id, void (*action)(struct section *))
{
    pthread_mutex_lock(&lock);
    if (id < count && sections[id].name)
        action(&sections[id]);
    pthread_mutex_unlock(&lock);
}

static void stop(struct section *section)
{
    interval_end(section->interval);
    section->interval = 0;
}

static void start(struct section *section)
{
    if (!section->interval)
        interval_begin(section->name, &section->interval);
}

static void destroy(struct section *section)
{
    stop(section);
    free(section->name);
    *section = (struct section){.next_free = first_free};
    first_free = (uint32_t)(section - sections);
}

EXPORT void kokkosp_start_profile_section(uint32_t id)
{
    change(id, start);
}

EXPORT void kokkosp_stop_profile_section(uint32_t id)
{
    change(id, stop);
}

EXPORT void kokkosp_destroy_profile_section(uint32_t id)
{
    change(id, destroy);
}
