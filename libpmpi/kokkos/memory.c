/* Follows how much Kokkos has allocated in each memory space. */
#include "core/event/threads.h"
#include "core/record/nodes.h"
#include "core/record/values.h"
#include "libpmpi/kokkos/interface.h"

#include <pthread.h>
#include <string.h>

enum { MOST_SPACES = 64 };

struct space {
    char name[sizeof(struct kokkos_space) + 1];
    uint64_t held;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct space spaces[MOST_SPACES];

/* Returns the space as it is after the change; with no name if there are too many. */
static struct space change(struct kokkos_space handle, uint64_t added, uint64_t freed)
{
    struct space now = {0}, *space = spaces;
    pthread_mutex_lock(&lock);
    while (space < spaces + MOST_SPACES && *space->name &&
           strncmp(space->name, handle.name, sizeof handle.name) != 0)
        space++;
    if (space < spaces + MOST_SPACES) {
        memcpy(space->name, handle.name, sizeof handle.name);
        space->held += added - (freed < space->held ? freed : space->held);
        now = *space;
    }
    pthread_mutex_unlock(&lock);
    return now;
}

EXPORT void kokkosp_allocate_data(struct kokkos_space space, const char *label, const void *data,
                                  uint64_t bytes)
{
    (void)label, (void)data;
    struct space now = change(space, bytes, 0);
    struct thread *thread = thread_get_recording();
    if (!thread || thread->paused || !*now.name)
        return;
    struct live_node *row = nodes_find_row(thread, NODE_MEMORY_SPACE, now.name, 0);
    if (!row)
        return;
    node_count_visit(row, 0);
    values_add(thread, thread_ref(thread, row), values_declare(ROLE_BYTES_ALLOCATED), bytes);
    values_add(thread, thread_ref(thread, row), values_declare(ROLE_PEAK_ALLOCATED), now.held);
}

EXPORT void kokkosp_deallocate_data(struct kokkos_space space, const char *label, const void *data,
                                    uint64_t bytes)
{
    (void)label, (void)data;
    change(space, 0, bytes);
}
