#include "core/read/reading.h"

#include "core/array.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A pass sheds pages 32 to 64 times, but not for less than this. */
enum { SHEDDINGS = 32, LEAST_SHED_BYTES = 1 << 20, LEAST_SHED_BRANCHES = 2048 };

/* A power of two. */
static uint32_t shedding_step(uint32_t length, uint32_t least)
{
    return UINT32_C(1) << (31 - __builtin_clz(length / SHEDDINGS | least));
}

void reading_shed_pages(const struct reading *reading)
{
    size_t page = (size_t)getpagesize();
    if (reading->in_file > LEAST_SHED_BYTES)
        madvise((char *)reading->bytes + page, (reading->in_file - page) / page * page,
                MADV_DONTNEED);
}

struct branch *reading_branch(const struct reading *reading, uint32_t index)
{
    if (!(index & (shedding_step(reading->branch_count, LEAST_SHED_BRANCHES) - 1)))
        reading_shed_pages(reading);
    return &reading->branches[index];
}

static size_t least_size(const struct live_record *record)
{
    switch (record->type) {
    case LIVE_THREAD:
        return sizeof(struct live_thread);
    case LIVE_NODE:
    case LIVE_ANCHOR:
        return sizeof(struct live_node);
    case LIVE_MODULE:
        return sizeof(struct live_module);
    default:
        return LIVE_ALIGNMENT; /* the others fit in the smallest record */
    }
}

const struct live_record *reading_next(const struct reading *reading,
                                       const struct live_record *previous)
{
    size_t at = previous ? (size_t)reading_ref(reading, previous) + previous->size
                         : live_aligned(sizeof(struct live_header));
    if (at + LIVE_ALIGNMENT > reading->size)
        return NULL;
    if (previous &&
        (at ^ reading_ref(reading, previous)) >= shedding_step(reading->size, LEAST_SHED_BYTES))
        reading_shed_pages(reading);
    const struct live_record *record = (const void *)(reading->bytes + at);
    bool whole = record->size % LIVE_ALIGNMENT == 0 && record->size >= least_size(record) &&
                 record->size <= reading->size - at;
    return whole ? record : NULL;
}

const void *reading_record(const struct reading *reading, live_ref ref, enum live_type type)
{
    if (ref >= reading->size || ref % LIVE_ALIGNMENT || !reading->indexes[ref / LIVE_ALIGNMENT])
        return NULL;
    const struct live_record *record = (const void *)(reading->bytes + ref);
    bool matches = record->type == type || (type == LIVE_NODE && record->type == LIVE_ANCHOR);
    return matches ? record : NULL;
}

uint32_t reading_index(const struct reading *reading, live_ref ref, enum live_type type)
{
    return reading_record(reading, ref, type) ? reading->indexes[ref / LIVE_ALIGNMENT] - 1 : NONE;
}

uint32_t reading_node(const struct reading *reading, live_ref ref)
{
    uint32_t branch = reading_index(reading, ref, LIVE_NODE);
    return branch == NONE ? NONE : reading->branches[branch].node;
}

uint32_t reading_path(const struct reading *reading, live_ref ref)
{
    uint32_t branch = reading_index(reading, ref, LIVE_NODE);
    return branch == NONE ? NONE : reading->branches[branch].path;
}

uint64_t *reading_column(const struct reading *reading, uint32_t metric)
{
    struct column *column = &reading->rank->columns[metric];
    if (!column->values)
        column->values = array_create(reading->rank->row_count, sizeof *column->values);
    return column->values;
}

const char *record_text(const struct live_record *record, const char *text)
{
    size_t offset = (uintptr_t)text - (uintptr_t)record;
    return offset < record->size && memchr(text, 0, record->size - offset) ? text : NULL;
}

uint64_t nanoseconds_of(uint64_t ticks, double tick_length)
{
    double nanoseconds = (double)ticks * tick_length + 0.5;
    return nanoseconds < 0x1p62 ? (uint64_t)nanoseconds : UINT64_C(1) << 62;
}

uint64_t reading_nanoseconds(const struct reading *reading, uint64_t ticks)
{
    return nanoseconds_of(ticks, reading->header.tick_length);
}

struct clock_scale reading_scale(const struct reading *reading)
{
    const struct live_header *header = &reading->header;
    return clock_scale_choose((struct clock_fix){header->first_ticks, header->first_date, 0},
                              header->tick_length, header->fixes);
}

uint64_t reading_thread_time(const struct reading *reading, const struct live_thread *thread)
{
    return live_thread_time(thread, reading->header.pauses, reading->now);
}

enum status reading_warn(const struct reading *reading, const char *text)
{
    struct warning warning = {.text = text, .rank_count = 1, .ranks = {reading->header.rank}};
    return profile_add_warning(reading->profile, &warning);
}
