/* The state of one live_read(), shared by its stages. Private to them. */
#pragma once

#include "core/live/format.h"
#include "core/waits/timeline_log.h"

/* A node of one thread, a sampled frame or a communicator's tally, on its way into the profile. */
struct branch {
    const struct live_record *record;
    uint64_t open_ticks;
    uint64_t children_nanoseconds; /* of those on the same thread */
    uint32_t parent;               /* an earlier branch, or NONE */
    uint32_t node;                 /* in the profile; for an anchor, its parent's */
    uint32_t whole;                /* of a call path: its node's branch, whose parent it shares */
    uint32_t path;                 /* in the profile: where its calls count besides; or NONE */
    uint32_t frames;               /* how many sampled frames lead to it, itself included */
    bool open;                     /* a visit is in progress, and counts */
    bool has_own_calls;            /* or one is in progress */
    bool wanted;                   /* it was visited, or leads to one that was */
};

struct branch_value {
    uint64_t value;
    uint32_t branch;
    live_ref metric;
};

struct reading {
    const char *bytes;
    struct live_header header; /* a copy, since the process may still be running */
    uint32_t size;             /* how much of the file is whole */
    size_t in_file;            /* see live_read_mapped() */
    uint64_t now;              /* where the data ends, in ticks */
    bool damaged;

    /* For each place where a record can start: 0 if none does, or else its index plus one, among
     * the branches or in the profile's sites, modules or metrics. */
    uint32_t *indexes;
    struct branch *branches;
    uint32_t branch_count;
    struct branch_value *values;
    uint32_t value_count;
    uint32_t thread_count;
    uint32_t device_count, stream_count;
    const struct live_device_loss *device_loss; /* null if there is nothing about devices */
    bool has_paths, paths_ran_out;
    struct timeline_pause *pauses;
    uint32_t pause_count;
    uint32_t *event_paths; /* see struct timeline_source */

    struct profile *profile;
    struct rank *rank;
};

/* Gives back the resident pages of a large mapped file. The next two do it now and then, so every
 * pass over the records goes through one of them. */
void reading_shed_pages(const struct reading *reading);

struct branch *reading_branch(const struct reading *reading, uint32_t index);

/* The whole record after `previous`, or the first if that is null. Null at the end. */
const struct live_record *reading_next(const struct reading *reading,
                                       const struct live_record *previous);

/* The record at `ref`, if one of that type starts there and was indexed; else null. An anchor
 * passes for a node. */
const void *reading_record(const struct reading *reading, live_ref ref, enum live_type type);

/* That record's index, or NONE. */
uint32_t reading_index(const struct reading *reading, live_ref ref, enum live_type type);

/* The profile's node for the node at `ref`, or NONE. */
uint32_t reading_node(const struct reading *reading, live_ref ref);

/* The profile's call path for the calls that count at `ref`, or NONE. */
uint32_t reading_path(const struct reading *reading, live_ref ref);

/* The rank's values of a metric, by row, which start as zeros. Null if memory is short. */
uint64_t *reading_column(const struct reading *reading, uint32_t metric);

static inline live_ref reading_ref(const struct reading *reading, const void *record)
{
    return (live_ref)((const char *)record - reading->bytes);
}

/* `text`, if it starts and ends inside the record; else null. */
const char *record_text(const struct live_record *record, const char *text);

uint64_t nanoseconds_of(uint64_t ticks, double tick_length);
uint64_t reading_nanoseconds(const struct reading *reading, uint64_t ticks);

/* What turns the process's ticks into the job's dates. */
struct clock_scale reading_scale(const struct reading *reading);

/* What the thread's clock shows where the data ends. */
uint64_t reading_thread_time(const struct reading *reading, const struct live_thread *thread);

enum status reading_warn(const struct reading *reading, const char *text);

/* The stages, in order. */
enum status read_records(struct reading *reading);
enum status read_tree(struct reading *reading);
enum status read_values(struct reading *reading);
enum status read_threads(struct reading *reading);
enum status read_predecessors(struct reading *reading);
enum status read_history(struct reading *reading);
enum status read_resources(struct reading *reading);
enum status read_devices(struct reading *reading);
enum status read_timeline(struct reading *reading);
enum status read_logs(struct reading *reading, struct rank_logs *logs);
