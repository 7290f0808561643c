#include "libpmpi/calls/membership.h"

#include "libpmpi/calls/handles.h"

#include <pthread.h>

struct membership {
    struct handle_entry entry;
    uint64_t count;
};

/* A sum, so that both sides of an intercommunicator agree. Frees the group. */
static uint64_t hash_members(MPI_Group group, MPI_Group world)
{
    int size = 0;
    uint64_t sum = 0;
    pmpi.Group_size(group, &size);
    for (int rank = 0; rank < size; rank++) {
        int world_rank = MPI_UNDEFINED;
        pmpi.Group_translate_ranks(group, 1, &rank, world, &world_rank);
        sum += hash_bytes(&world_rank, sizeof world_rank);
    }
    pmpi.Group_free(&group);
    return sum;
}

uint64_t membership_number(MPI_Comm comm, MPI_Group world)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct handle_table table = NO_HANDLES;
    MPI_Group group;
    int is_inter = 0;
    uint64_t members = 0;
    pmpi.Comm_test_inter(comm, &is_inter);
    if (pmpi.Comm_group(comm, &group) == MPI_SUCCESS)
        members += hash_members(group, world);
    if (is_inter && pmpi.Comm_remote_group(comm, &group) == MPI_SUCCESS)
        members += hash_members(group, world);

    pthread_mutex_lock(&lock);
    struct membership *known = handle_find(&table, sizeof *known, members | 1);
    if (!known && (known = handle_add(&table, sizeof *known, members | 1)))
        *known = (struct membership){.entry = {members | 1, 1}};
    uint64_t number = known ? hash_add(members, ++known->count) : 0;
    pthread_mutex_unlock(&lock);
    return number;
}
