/* The peak of the rank's memory, and the CPUs of its threads. */
#include "core/read/reading.h"

#include "core/live/resources.h"

#include <stdlib.h>

/* Enough for every second CPU of the largest host, several times over. */
enum { RANGE_LIMIT = 16384 };

static const void *as_type(const struct live_record *record, enum live_type type, size_t size)
{
    return record->type == type && record->size >= size ? record : NULL;
}

/* Returns how many ranges the set has. `ranges` may be null. */
static uint32_t list_ranges(const struct live_cpu_set *set, uint32_t number,
                            struct cpu_range *ranges)
{
    struct cpu_mask mask = {0};
    size_t size = live_cpu_set_words(set) * sizeof *set->bits;
    memcpy(mask.words, set->bits, size < sizeof mask ? size : sizeof mask);
    uint32_t count = 0;
    for (uint32_t cpu = 0; (cpu = cpu_mask_next(&mask, cpu)) < CPU_LIMIT; count++) {
        uint32_t first = cpu;
        while (cpu_mask_has(&mask, cpu))
            cpu++;
        if (ranges)
            ranges[count] = (struct cpu_range){number, first, cpu - 1};
    }
    return count;
}

/* Returns how many sets there are, up to the first that does not fit. */
static uint32_t read_sets(const struct reading *reading, uint32_t room, struct cpu_range *ranges,
                          uint32_t *range_count)
{
    uint32_t number = 0;
    *range_count = 0;
    for (const struct live_record *record = NULL; (record = reading_next(reading, record));) {
        const struct live_cpu_set *set = as_type(record, LIVE_CPU_SET, sizeof *set);
        if (!set)
            continue;
        if (number == CPU_SET_LIMIT || *range_count + list_ranges(set, number, NULL) > room)
            break;
        *range_count += list_ranges(set, number++, ranges ? ranges + *range_count : NULL);
    }
    return number;
}

/* The main thread first, and those that ended last. */
static int compare_placements(const void *left, const void *right)
{
    const struct placement *a = left, *b = right;
    if (a->is_main != b->is_main)
        return b->is_main - a->is_main;
    return a->tid == b->tid ? COMPARE(a->cpu_set, b->cpu_set)
                            : COMPARE((uint32_t)a->tid - 1, (uint32_t)b->tid - 1);
}

static enum status read_placements(struct reading *reading, const struct live_resources *resources,
                                   uint32_t room)
{
    struct rank *rank = reading->rank;
    uint32_t range_count;
    read_sets(reading, RANGE_LIMIT, NULL, &range_count);
    if (!rank_open_entries(rank, &rank_tables[TABLE_CPU_SETS], range_count).first ||
        !rank_open_entries(rank, &rank_tables[TABLE_PLACEMENTS], room).first)
        return status_no_memory();
    uint32_t sets = read_sets(reading, range_count, rank->cpu_ranges, &rank->cpu_range_count);
    rank->placement_count = 0;
    for (const struct live_record *record = NULL; (record = reading_next(reading, record));) {
        const struct live_placement *found = as_type(record, LIVE_PLACEMENT, sizeof *found);
        const struct live_placement live = found ? *found : (struct live_placement){0};
        if (live.count && live.cpu_set < sets && rank->placement_count < room)
            rank->placements[rank->placement_count++] =
                (struct placement){.tid = live.tid,
                                   .is_main = live.tid == resources->main_tid,
                                   .cpu_set = live.cpu_set,
                                   .count = live.count,
                                   .at_once = live.at_once,
                                   .cpu_time = live.cpu_time,
                                   .core_wait = live.core_wait,
                                   .watched = resources->watched};
    }
    qsort(rank->placements, rank->placement_count, sizeof *rank->placements, compare_placements);
    return STATUS_OK;
}

enum status read_resources(struct reading *reading)
{
    const struct live_resources *resources = NULL;
    uint32_t places = 0;
    for (const struct live_record *record = NULL; (record = reading_next(reading, record));) {
        if (!resources)
            resources = as_type(record, LIVE_RESOURCES, sizeof *resources);
        places += record->type == LIVE_PLACEMENT && places < PLACEMENT_LIMIT;
    }
    if (!resources)
        return STATUS_OK;
    reading->rank->totals[TOTAL_PEAK_RESIDENT] = resources->peak_resident;
    return places ? read_placements(reading, resources, places) : STATUS_OK;
}
