#include "libpmpi/calls/membership.h"

#include "libpmpi/calls/handles.h"

#include <pthread.h>

struct namesakes {
    struct handle_entry entry;
    uint64_t count;
};

/* MPI may search the whole world for each rank, so a large group is known by some of them. */
enum { MOST_MEMBERS = 256 };

/* A sum, so that both sides of an intercommunicator agree. Frees the group. */
static uint64_t hash_members(MPI_Group group, MPI_Group world, bool *has_outsiders)
{
    int size = 0;
    pmpi.Group_size(group, &size);
    int count = size < MOST_MEMBERS ? size : MOST_MEMBERS;
    uint64_t sum = hash_add(0, (uint64_t)size);
    for (int64_t i = 0; i < count; i++) {
        int rank = i ? (int)(i * (size - 1) / (count - 1)) : 0, world_rank = MPI_UNDEFINED;
        pmpi.Group_translate_ranks(group, 1, &rank, world, &world_rank);
        *has_outsiders |= world_rank == MPI_UNDEFINED;
        sum += hash_bytes(&world_rank, sizeof world_rank);
    }
    pmpi.Group_free(&group);
    return sum;
}

uint64_t membership_number(MPI_Comm comm, MPI_Group world, bool *has_outsiders)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct handle_table table = NO_HANDLES;
    MPI_Group group;
    int is_inter = 0;
    uint64_t members = 0;
    pmpi.Comm_test_inter(comm, &is_inter);
    if (pmpi.Comm_group(comm, &group) == MPI_SUCCESS)
        members += hash_members(group, world, has_outsiders);
    if (is_inter && pmpi.Comm_remote_group(comm, &group) == MPI_SUCCESS)
        members += hash_members(group, world, has_outsiders);

    pthread_mutex_lock(&lock);
    struct namesakes *known = handle_find(&table, sizeof *known, members | 1);
    if (!known && (known = handle_add(&table, sizeof *known, members | 1)))
        *known = (struct namesakes){.entry = {.key = members | 1, .flags = 1}};
    uint64_t number = known ? hash_add(members, ++known->count) : 0;
    pthread_mutex_unlock(&lock);
    return number;
}
