#include "io/hdf5/timelines.h"

#include "core/array.h"
#include "io/hdf5/reader.h"

#define TRACED_ATTRIBUTE "traced_count"

struct timeline_record {
    struct timeline head;
    uint64_t first_event, first_transfer;
};

static const struct field timeline_fields[] = {
    {"traced", FIELD_FLAG, offsetof(struct timeline_record, head.traced), .unit = NULL},
    {"aligned", FIELD_FLAG, offsetof(struct timeline_record, head.aligned), .unit = NULL},
    {"clock_error", FIELD_UINT64, offsetof(struct timeline_record, head.clock_error),
     .unit = "nanoseconds"},
    {"dropped_events", FIELD_UINT64, offsetof(struct timeline_record, head.dropped),
     .unit = "count"},
    {"first_event", FIELD_UINT64, offsetof(struct timeline_record, first_event), .unit = NULL},
    {"event_count", FIELD_UINT32, offsetof(struct timeline_record, head.event_count), .unit = NULL},
    {"first_transfer", FIELD_UINT64, offsetof(struct timeline_record, first_transfer),
     .unit = NULL},
    {"transfer_count", FIELD_UINT32, offsetof(struct timeline_record, head.transfer_count),
     .unit = NULL},
    {0},
};
static const struct table timeline_table = {"timelines", sizeof(struct timeline_record),
                                            timeline_fields};

static const struct field event_fields[] = {
    {"thread", FIELD_UINT32, offsetof(struct event, thread), .unit = NULL},
    {"node", FIELD_INDEX, offsetof(struct event, node), .unit = NULL},
    {"start", FIELD_UINT64, offsetof(struct event, start), .unit = "nanoseconds"},
    {"duration", FIELD_UINT64, offsetof(struct event, duration), .unit = "nanoseconds"},
    {"open", FIELD_FLAG, offsetof(struct event, open), .unit = NULL},
    {0},
};
static const struct table event_table = {"events", sizeof(struct event), event_fields};

static const struct field transfer_fields[] = {
    {"event", FIELD_INDEX, offsetof(struct transfer, event), .unit = NULL},
    {"is_receive", FIELD_FLAG, offsetof(struct transfer, is_receive), .unit = NULL},
    {"peer", FIELD_INT32, offsetof(struct transfer, peer), .unit = NULL},
    {"tag", FIELD_INT32, offsetof(struct transfer, tag), .unit = NULL},
    {"communicator", FIELD_UINT32, offsetof(struct transfer, communicator), .unit = NULL},
    {"posted", FIELD_UINT64, offsetof(struct transfer, posted), .unit = NULL},
    {"bytes", FIELD_UINT64, offsetof(struct transfer, bytes), .unit = "bytes"},
    {0},
};
static const struct table transfer_table = {"transfers", sizeof(struct transfer), transfer_fields};

static void start_writing(struct timeline_writer *writer, struct output *output)
{
    writer->timelines = output_table_open(output, &timeline_table, timeline_table.group, NULL);
    writer->events = output_table_open(output, &event_table, event_table.group, NULL);
    writer->transfers = output_table_open(output, &transfer_table, transfer_table.group, NULL);
    writer->event_owners = output_column_open(output, event_table.group, "rank", FIELD_INT32, NULL);
    writer->transfer_owners =
        output_column_open(output, transfer_table.group, "rank", FIELD_INT32, NULL);
    for (uint32_t i = 0; i < writer->rank_count; i++)
        output_table_append(writer->timelines, &(struct timeline_record){0}, 1);
}

void timeline_writer_add(struct timeline_writer *writer, struct output *output,
                         const struct rank *rank)
{
    const struct timeline *timeline = &rank->timeline;
    if (timeline->traced && writer->traced_count++ == 0)
        start_writing(writer, output);
    writer->rank_count++;
    if (!writer->traced_count)
        return;
    struct timeline_record record = {*timeline, writer->event_count, writer->transfer_count};
    output_table_append(writer->timelines, &record, 1);
    output_table_append(writer->events, timeline->events, timeline->event_count);
    output_column_append(writer->event_owners, &rank->id, 0, timeline->event_count);
    output_table_append(writer->transfers, timeline->transfers, timeline->transfer_count);
    output_column_append(writer->transfer_owners, &rank->id, 0, timeline->transfer_count);
    writer->event_count += timeline->event_count;
    writer->transfer_count += timeline->transfer_count;
}

void timeline_writer_close(struct timeline_writer *writer, struct output *output)
{
    if (!writer->traced_count)
        return;
    output_attribute(output, TRACED_ATTRIBUTE, FIELD_UINT32, &writer->traced_count);
    output_table_close(writer->timelines);
    output_table_close(writer->events);
    output_table_close(writer->transfers);
    output_column_close(writer->event_owners);
    output_column_close(writer->transfer_owners);
}

static void *read_entries(struct input *input, struct input_table *table, uint32_t index,
                          struct span span, size_t size)
{
    if (!input_require(input, span.count <= input_table_length(table), timeline_table.group, index))
        return NULL;
    void *entries = array_create(span.count, size);
    if (require_memory(input, entries))
        input_table_read(table, span.first, span.count, entries);
    return entries;
}

static void check_indexes(struct input *input, const struct profile *profile,
                          const struct timeline_record *record)
{
    const struct timeline *timeline = &record->head;
    for (uint32_t i = 0; input_ok(input) && i < timeline->event_count; i++)
        input_require(input, timeline->events[i].node < profile->node_count, event_table.group,
                      record->first_event + i);
    for (uint32_t i = 0; input_ok(input) && i < timeline->transfer_count; i++) {
        uint32_t event = timeline->transfers[i].event;
        bool valid =
            event < timeline->event_count && (i == 0 || event >= timeline->transfers[i - 1].event);
        input_require(input, valid, transfer_table.group, record->first_transfer + i);
    }
}

void timeline_read(struct timeline_reader *reader, struct input *input,
                   const struct profile *profile, uint32_t index, struct timeline *timeline)
{
    if (!reader->timelines) {
        if (!input_has_attribute(input, TRACED_ATTRIBUTE))
            return;
        reader->timelines =
            input_table_open(input, &timeline_table, timeline_table.group, profile->rank_count);
        reader->events = input_table_open(input, &event_table, event_table.group, ANY_LENGTH);
        reader->transfers =
            input_table_open(input, &transfer_table, transfer_table.group, ANY_LENGTH);
    }
    struct timeline_record record = {0};
    if (!input_table_read(reader->timelines, index, 1, &record) || !record.head.traced)
        return;
    struct span events = {record.first_event, record.head.event_count};
    struct span transfers = {record.first_transfer, record.head.transfer_count};
    record.head.events = read_entries(input, reader->events, index, events, sizeof(struct event));
    record.head.transfers =
        read_entries(input, reader->transfers, index, transfers, sizeof(struct transfer));
    check_indexes(input, profile, &record);
    *timeline = record.head;
}
