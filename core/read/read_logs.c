/* The rank's logs of calls: its excerpt, and its whole timeline. */
#include "core/array.h"
#include "core/read/reading.h"
#include "core/waits/excerpt_reader.h"

#include <stdlib.h>

struct finder {
    const struct reading *reading;
    uint32_t *count;
};

/* In a large tree the calls lie far apart, and each brings back the pages around it. */
static uint32_t find_call(const void *context, uint32_t ref)
{
    enum { LARGE_TREE = 8192, CALLS_PER_SHEDDING = 64 };
    const struct finder *finder = context;
    const struct reading *reading = finder->reading;
    if (reading->branch_count > LARGE_TREE && ++*finder->count % CALLS_PER_SHEDDING == 0)
        reading_shed_pages(reading);
    uint32_t path = reading_path(reading, ref);
    if (path != NONE)
        return path;
    uint32_t node = reading_node(reading, ref);
    enum node_kind kind = node == NONE ? NODE_OTHER : reading->profile->nodes[node].kind;
    return kind == NODE_MPI || kind == NODE_OVERFLOW ? node : NONE;
}

static bool is_block(const struct live_record *record)
{
    return record->type == LIVE_EXCERPT_BLOCK && record->size == sizeof(struct excerpt_block);
}

/* Returns the latest head, and counts the blocks. */
static const struct live_excerpt *survey(const struct reading *reading, uint32_t *block_count)
{
    const struct live_excerpt *excerpt = NULL;
    for (const struct live_record *record = NULL; (record = reading_next(reading, record));) {
        *block_count += is_block(record);
        if (record->type == LIVE_EXCERPT)
            excerpt = (const void *)record;
    }
    return excerpt;
}

static struct excerpt_source describe(const struct reading *reading,
                                      const struct live_excerpt *excerpt,
                                      const struct live_thread *thread)
{
    uint32_t job_size = (uint32_t)reading->header.job_size;
    size_t room = (excerpt->record.size - sizeof *excerpt) / sizeof *excerpt->counts;
    bool has_counts =
        excerpt->job_size == job_size && counts_length(job_size, counts_shift(job_size)) <= room;
    uint64_t last_end = thread->last_call_end;
    struct excerpt_source source = {
        .head = excerpt->head,
        .scale = reading_scale(reading),
        .last_call_end = last_end == NO_CALL_YET ? 0 : last_end + thread->lost_ticks,
        .has_strays = excerpt->has_strays,
        .paused = excerpt->paused || reading->header.pauses,
        .job_size = job_size,
        .counts = has_counts ? excerpt->counts : NULL,
        .find_node = find_call,
    };
    /* Of a damaged file, the last calls may be missing. */
    if (!reading->header.run_end || reading->damaged)
        source.head.run_end = 0;
    return source;
}

static enum status read_excerpt(const struct reading *reading, struct excerpt_source *source,
                                uint32_t block_count, struct call_log *log)
{
    const struct excerpt_block **blocks = array_create(block_count, sizeof(void *));
    if (!blocks)
        return status_no_memory();
    for (const struct live_record *record = NULL; (record = reading_next(reading, record));)
        if (is_block(record) && source->block_count < block_count)
            blocks[source->block_count++] = (const void *)record;
    source->blocks = blocks;
    enum status status = excerpt_read(source, log);
    free(blocks);
    return status;
}

static enum status read_whole(const struct reading *reading, const struct excerpt_source *excerpt,
                              struct call_log *log)
{
    const struct timeline *timeline = &reading->rank->timeline;
    if (!timeline->traced || timeline->dropped || reading->damaged)
        return STATUS_OK;
    const struct clock_scale *scale = &excerpt->scale;
    const struct excerpt_head *head = &excerpt->head;
    const struct timeline_source source = {
        .timeline = timeline,
        .profile = reading->profile,
        .paths = reading->event_paths,
        .pauses = reading->pauses,
        .pause_count = reading->pause_count,
        .scale = *scale,
        .run_start = clock_scale_date(scale, head->run_start),
        .run_end = head->run_end ? clock_scale_date(scale, head->run_end) : 0,
        .last_before = clock_scale_span(scale, head->run_end, head->last_before),
        .paused = excerpt->paused,
    };
    return timeline_log(&source, log);
}

enum status read_logs(struct reading *reading, struct rank_logs *logs)
{
    uint32_t block_count = 0;
    const struct live_excerpt *excerpt = survey(reading, &block_count);
    const struct live_thread *thread =
        reading_record(reading, reading->header.main_thread, LIVE_THREAD);
    if (!excerpt || !excerpt->head.run_start || !thread)
        return STATUS_OK;
    struct excerpt_source source = describe(reading, excerpt, thread);
    source.context = &(struct finder){reading, &(uint32_t){0}};
    bool has_room = read_excerpt(reading, &source, block_count, &logs->excerpt) == STATUS_OK &&
                    read_whole(reading, &source, &logs->timeline) == STATUS_OK;
    logs->excerpt.has_own_clock = logs->timeline.has_own_clock = !reading->header.fixes[0].date;
    if (has_room)
        return STATUS_OK;
    return reading_warn(reading, "memory ran short, so less is known of why ranks waited");
}
