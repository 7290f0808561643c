#include "core/read/read.h"

#include "core/clock.h"
#include "core/profile/accumulate.h"
#include "core/profile/first_release.h"
#include "core/read/reading.h"
#include "core/waits/times.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static bool header_makes_sense(const struct live_header *header)
{
    return header->rank >= 0 && header->rank < header->job_size && header->tick_length > 1e-3 &&
           header->tick_length < 1e6 && memchr(header->job, 0, sizeof header->job) &&
           memchr(header->host, 0, sizeof header->host);
}

const struct live_header *live_read_header(const void *bytes, size_t size)
{
    const struct live_header *header = bytes;
    if (size < sizeof *header)
        status_fail(STATUS_BAD_DATA, "it is %s", size ? "cut short" : "empty");
    else if (memcmp(header->magic, LIVE_MAGIC, sizeof LIVE_MAGIC) != 0)
        status_fail(STATUS_BAD_DATA, "it is not a live file of pmpiprof");
    else if (header->version == 0 || header->version > LIVE_VERSION)
        status_fail(STATUS_BAD_DATA,
                    "it is a live file of version %u, and this pmpiprof reads up to %d",
                    header->version, LIVE_VERSION);
    else if (!header_makes_sense(header))
        status_fail(STATUS_BAD_DATA, "its header is damaged");
    else
        return header;
    return NULL;
}

static bool start_reading(struct reading *reading, const void *bytes, size_t size)
{
    const struct live_header *header = live_read_header(bytes, size);
    if (!header)
        return false;
    *reading = (struct reading){.bytes = bytes, .header = *header};
    atomic_thread_fence(memory_order_acquire); /* pairs with the publishing of a record */
    uint32_t used = reading->header.used;
    reading->size = used < size ? used : (uint32_t)size;
    return true;
}

/* The latest tick that a record shows. Pauses make a node's times early, never late. */
static uint64_t last_tick_of(const struct live_record *record)
{
    if (record->type == LIVE_NODE)
        return ((const struct live_node *)record)->entered;
    if (record->type != LIVE_THREAD)
        return 0;
    const struct live_thread *thread = (const void *)record;
    uint64_t call_end = thread->last_call_end == NO_CALL_YET ? 0 : thread->last_call_end;
    return later_of(thread->call_start, call_end) + thread->lost_ticks;
}

static uint64_t tick_at(const struct live_header *header, uint64_t date)
{
    double ticks = (double)ticks_between(header->first_date, date) / header->tick_length;
    return header->first_ticks + (ticks < 0x1p62 ? (uint64_t)ticks : 0);
}

static uint64_t last_tick(const struct reading *reading, uint64_t until)
{
    const struct live_header *header = &reading->header;
    if (header->stopped_at)
        return header->stopped_at;
    uint64_t tick = later_of(header->run_start, header->run_end);
    tick = later_of(tick, tick_at(header, later_of(until, header->seen_date)));
    for (const struct live_record *record = NULL; (record = reading_next(reading, record));)
        tick = later_of(tick, last_tick_of(record));
    return tick;
}

uint64_t live_last_seen(const void *bytes, size_t size)
{
    struct reading reading;
    if (!start_reading(&reading, bytes, size))
        return 0;
    uint64_t ticks = ticks_between(reading.header.first_ticks, last_tick(&reading, 0));
    return later_of(reading.header.seen_date,
                    reading.header.first_date + reading_nanoseconds(&reading, ticks));
}

static enum status read_all(struct reading *reading)
{
    const struct live_header *header = &reading->header;
    struct rank *rank = reading->rank;
    *rank = (struct rank){.id = header->rank, .pid = header->pid, .has_rows = true};
    memcpy(rank->host, header->host, sizeof rank->host);
    reading->profile->job_size = (uint32_t)header->job_size;

    enum status status = read_records(reading);
    rank->finished = header->finished && !reading->damaged;
    if (status == STATUS_OK)
        status = read_tree(reading);
    if (status == STATUS_OK && header->version == 1)
        profile_supply_meaning(reading->profile);
    if (status == STATUS_OK)
        status = read_values(reading);
    if (status == STATUS_OK)
        status = read_threads(reading);
    if (status == STATUS_OK)
        status = read_predecessors(reading);
    if (status == STATUS_OK)
        status = read_history(reading);
    if (status == STATUS_OK)
        status = read_resources(reading);
    if (status == STATUS_OK)
        status = read_devices(reading);
    if (status == STATUS_OK)
        status = read_timeline(reading);
    if (status == STATUS_OK && reading->damaged)
        status = reading_warn(reading, "live data is cut or damaged, so counts may be too low");
    return status;
}

enum status live_read(const void *bytes, size_t size, uint64_t until, struct profile **profile,
                      struct rank *rank)
{
    return live_read_mapped(bytes, size, 0, until, profile, rank, NULL);
}

enum status live_read_mapped(const void *bytes, size_t size, size_t in_file, uint64_t until,
                             struct profile **profile, struct rank *rank, struct rank_logs *logs)
{
    struct reading reading;
    *profile = NULL;
    *rank = (struct rank){0};
    if (logs)
        *logs = (struct rank_logs){0};
    if (!start_reading(&reading, bytes, size))
        return STATUS_BAD_DATA;
    reading.in_file = in_file;
    reading.now = last_tick(&reading, until);
    reading.rank = rank;
    reading.profile = profile_create();
    reading.indexes = calloc(reading.size / LIVE_ALIGNMENT + 1, sizeof *reading.indexes);
    enum status status =
        reading.profile && reading.indexes ? read_all(&reading) : status_no_memory();
    if (status == STATUS_OK && logs)
        status = read_logs(&reading, logs);
    free(reading.pauses);
    free(reading.event_paths);
    free(reading.indexes);
    free(reading.branches);
    free(reading.values);
    reading_shed_pages(&reading);
    if (status == STATUS_OK)
        status = rank_summarize(rank, reading.profile);
    if (status == STATUS_OK) {
        *profile = reading.profile;
    } else {
        profile_destroy(reading.profile);
        rank_clear(rank);
        if (logs)
            rank_logs_clear(logs);
    }
    return status;
}
