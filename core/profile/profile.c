/* A profile's life and its text. */
#include "core/profile/storage.h"

#include <stdlib.h>

enum { TEXT_BLOCK_SIZE = 16384 };

struct text_block {
    struct text_block *next;
    size_t size, used;
    char text[];
};

static const struct {
    const char *name;
    enum unit unit;
} totals[TOTAL_COUNT] = {
    [TOTAL_RUN] = {"run_time", UNIT_NANOSECONDS},
    [TOTAL_MPI] = {"mpi_time", UNIT_NANOSECONDS},
    [TOTAL_USEFUL] = {"useful_time", UNIT_NANOSECONDS},
    [TOTAL_THREAD_MPI] = {"thread_mpi_time", UNIT_NANOSECONDS},
    [TOTAL_MPI_CALLS] = {"mpi_calls", UNIT_COUNT},
    [TOTAL_BYTES_SENT] = {"bytes_sent", UNIT_BYTES},
    [TOTAL_BYTES_RECEIVED] = {"bytes_received", UNIT_BYTES},
    [TOTAL_THREADS] = {"threads", UNIT_COUNT},
    [TOTAL_CORE_WAIT] = {"core_wait_time", UNIT_NANOSECONDS},
    [TOTAL_EVENTS] = {"events", UNIT_COUNT},
    [TOTAL_PROFILER] = {"profiler_time", UNIT_NANOSECONDS},
};

const char *total_name(enum total total)
{
    return totals[total].name;
}

enum unit total_unit(enum total total)
{
    return totals[total].unit;
}

struct profile *profile_create(void)
{
    struct profile *profile = calloc(1, sizeof *profile);
    struct profile_storage *storage = calloc(1, sizeof *storage);
    if (!profile || !storage) {
        free(profile);
        free(storage);
        return NULL;
    }
    profile->storage = storage;
    for (size_t i = 0; i < BUILT_IN_METRICS; i++) {
        if (profile_add_metric(profile, metric_of_role(ROLE_CALLS + i, NULL)) == NONE) {
            profile_destroy(profile);
            return NULL;
        }
    }
    return profile;
}

static void free_table(struct table *table, void *items)
{
    index_clear(&table->index);
    free(items);
}

void profile_destroy(struct profile *profile)
{
    if (!profile)
        return;
    profile_drop_node_values(profile);
    for (uint32_t i = 0; i < profile->warning_count; i++)
        free((char *)profile->warnings[i].text);

    struct profile_storage *storage = profile->storage;
    free_table(&storage->nodes, profile->nodes);
    free_table(&storage->sites, profile->sites);
    free_table(&storage->modules, profile->modules);
    free_table(&storage->metrics, profile->metrics);
    free_table(&storage->facts, profile->facts);
    free_table(&storage->warnings, profile->warnings);
    while (storage->blocks) {
        struct text_block *block = storage->blocks;
        storage->blocks = block->next;
        free(block);
    }
    free(storage);
    free(profile);
}

bool profile_is_complete(const struct profile *profile)
{
    return profile->job_size > 0 && profile->finished_count == profile->job_size;
}

void profile_borrow_text(struct profile *profile)
{
    profile->storage->borrows_text = true;
}

const char *profile_keep_text(struct profile *profile, const char *text)
{
    if (profile->storage->borrows_text)
        return text;
    if (!*text)
        return "";
    size_t size = strlen(text) + 1;
    struct text_block *block = profile->storage->blocks;
    if (!block || block->size - block->used < size) {
        size_t room = size > TEXT_BLOCK_SIZE ? size : TEXT_BLOCK_SIZE;
        block = malloc(sizeof *block + room);
        if (!block)
            return NULL;
        block->next = profile->storage->blocks;
        block->size = room;
        block->used = 0;
        profile->storage->blocks = block;
    }
    char *copy = memcpy(block->text + block->used, text, size);
    block->used += size;
    return copy;
}
