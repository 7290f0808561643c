/* A rank as bytes. A take_ function fails the cursor on damage, and returns false if memory is
 * short. */
#include "core/array.h"
#include "core/profile/encoding.h"

#include <stdlib.h>

enum column_state { COLUMN_UNMEASURED, COLUMN_ZEROS, COLUMN_VALUES };

static void put_name(struct bytes *bytes, const char *name, size_t room)
{
    put_raw(bytes, name, strnlen(name, room - 1));
    put_text(bytes, "");
}

static void take_name(struct cursor *cursor, char *name, size_t room)
{
    const char *text = take_text(cursor);
    size_t size = strlen(text) + 1;
    if (cursor_require(cursor, size <= room))
        memcpy(name, text, size);
}

static void put_head(struct bytes *bytes, const struct rank *rank)
{
    put_signed(bytes, rank->id);
    put_signed(bytes, rank->pid);
    put_name(bytes, rank->host, HOST_SIZE);
    put_number(bytes, rank->finished);
    put_number(bytes, SCHEMA_EDITION << 1 | rank->has_rows);
    for (size_t i = 0; i < TOTAL_COUNT; i++)
        put_number(bytes, rank->totals[i]);
    put_name(bytes, rank->executable, EXECUTABLE_SIZE);
}

/* Returns the edition of what follows. */
static unsigned take_head(struct cursor *cursor, const struct profile *profile, struct rank *rank)
{
    rank->id = take_between(cursor, 0, (int64_t)profile->job_size - 1);
    rank->pid = take_between(cursor, INT32_MIN, INT32_MAX);
    take_name(cursor, rank->host, HOST_SIZE);
    rank->finished = take_at_most(cursor, 1);
    unsigned flags = take_at_most(cursor, SCHEMA_EDITION << 1 | 1);
    rank->has_rows = flags & 1;
    unsigned edition = flags >> 1;
    for (int i = 0; i < (edition >= 2 ? TOTAL_COUNT : FIRST_RELEASE_TOTALS); i++)
        rank->totals[i] = take_number(cursor);
    if (edition >= 2)
        take_name(cursor, rank->executable, EXECUTABLE_SIZE);
    return edition;
}

/* What a field is coded against. `before` is the entry before, or null. */
static uint64_t base_of(const struct table_field *field, const void *entry, const void *before)
{
    if (field->coding == CODE_EXCESS)
        return field_get(field - 1, entry);
    if (field->coding == CODE_PLAIN)
        return field->target == TO_NODE_OR_NONE ? UINT64_MAX : 0;
    return before ? field_get(field, before) : 0;
}

static bool is_coded_signed(const struct table_field *field)
{
    return field->coding == CODE_STEP || (field->coding == CODE_PLAIN && field_is_signed(field));
}

static void put_fields(struct bytes *bytes, const struct table_field *field, const void *entry,
                       const void *before)
{
    for (; field->name; field++) {
        if (field->room) {
            put_name(bytes, field_text(field, entry), field->room);
            continue;
        }
        uint64_t value = field_get(field, entry), base = base_of(field, entry, before);
        if (field->coding == CODE_WITH_FLAG)
            put_number(bytes, value << 1 | field_get(++field, entry));
        else if (is_coded_signed(field))
            put_signed(bytes, (int64_t)(value - base));
        else
            put_number(bytes, field->coding == CODE_CHANGE ? value ^ base : value - base);
    }
}

static void take_fields(struct cursor *cursor, const struct table_field *field, unsigned edition,
                        void *entry, const void *before)
{
    for (; field->name && field->since <= edition; field++) {
        if (field->room) {
            take_name(cursor, (char *)entry + field->offset, field->room);
            continue;
        }
        uint64_t base = base_of(field, entry, before);
        uint64_t number =
            is_coded_signed(field) ? (uint64_t)take_signed(cursor) : take_number(cursor);
        if (field->coding == CODE_WITH_FLAG) {
            cursor_require(cursor, field_set(field, entry, number >> 1));
            field_set(++field, entry, number & 1);
        } else {
            uint64_t value = field->coding == CODE_CHANGE ? number ^ base : number + base;
            cursor_require(cursor, field_set(field, entry, value));
        }
    }
    for (; field->name; field++)
        field_set(field, entry, field_absent(field->type));
}

static void put_table(struct bytes *bytes, const struct rank *rank, const struct rank_table *table)
{
    struct entries entries = rank_entries(rank, table);
    put_number(bytes, entries.count);
    const char *before = NULL;
    for (uint32_t i = 0; i < entries.count; i++) {
        const char *entry = entries.first + i * table->table.record_size;
        put_fields(bytes, table->table.fields, entry, before);
        before = entry;
    }
}

static size_t least_bytes(const struct rank_table *table, unsigned edition)
{
    size_t bytes = 0;
    for (const struct table_field *field = table->table.fields; field->name; field++)
        bytes += field->since <= edition && field->coding != CODE_WITH_FLAG;
    return bytes;
}

static bool take_table(struct cursor *cursor, unsigned edition, const struct profile *profile,
                       struct rank *rank, const struct rank_table *table)
{
    struct entries entries =
        rank_open_entries(rank, table, take_count(cursor, least_bytes(table, edition)));
    const char *before = NULL;
    for (uint32_t i = 0; i < entries.count && !cursor->failed; i++) {
        char *entry = entries.first + i * table->table.record_size;
        take_fields(cursor, table->table.fields, edition, entry, before);
        before = entry;
    }
    uint32_t broken = NONE;
    bool allocated = entries.first && rank_check(rank, table, profile, &broken);
    cursor_require(cursor, broken == NONE);
    return allocated;
}

static void put_columns(struct bytes *bytes, const struct rank *rank)
{
    put_number(bytes, rank->column_count);
    for (uint32_t i = 0; i < rank->column_count; i++) {
        const struct column *column = &rank->columns[i];
        put_number(bytes, column->values     ? COLUMN_VALUES
                          : column->measured ? COLUMN_ZEROS
                                             : COLUMN_UNMEASURED);
        for (uint32_t row = 0; column->values && row < rank->row_count; row++)
            put_number(bytes, column->values[row]);
    }
}

static bool take_columns(struct cursor *cursor, const struct profile *profile, struct rank *rank)
{
    uint32_t stored = take_at_most(cursor, profile->metric_count);
    rank->column_count = profile->metric_count;
    rank->columns = array_create(rank->column_count, sizeof *rank->columns);
    for (uint32_t i = 0; rank->columns && i < rank->column_count; i++) {
        struct column *column = &rank->columns[i];
        uint32_t state = i < stored ? take_at_most(cursor, COLUMN_VALUES) : COLUMN_UNMEASURED;
        column->measured = state != COLUMN_UNMEASURED || !profile->metrics[i].optional;
        if (state != COLUMN_VALUES)
            continue;
        column->values = array_create(rank->row_count, sizeof *column->values);
        if (!column->values)
            return false;
        for (uint32_t row = 0; row < rank->row_count; row++)
            column->values[row] = take_number(cursor);
    }
    return rank->columns != NULL;
}

/* Its first field, `traced`, says whether the others follow. */
static void put_timeline(struct bytes *bytes, const struct timeline *timeline)
{
    put_number(bytes, timeline->traced);
    if (timeline->traced)
        put_fields(bytes, timeline_table.fields + 1, timeline, NULL);
}

static void take_timeline(struct cursor *cursor, unsigned edition, struct timeline *timeline)
{
    timeline->traced = take_at_most(cursor, 1);
    if (timeline->traced)
        take_fields(cursor, timeline_table.fields + 1, edition, timeline, NULL);
}

enum status rank_encode(const struct rank *rank, struct bytes *bytes)
{
    bytes_empty(bytes);
    put_head(bytes, rank);
    for (enum table_id id = 0; id < TABLE_COUNT; id++) {
        if (id == TABLE_EVENTS)
            put_timeline(bytes, &rank->timeline);
        if (!rank_has_table(rank, id))
            continue;
        put_table(bytes, rank, &rank_tables[id]);
        if (id == TABLE_ROWS)
            put_columns(bytes, rank);
    }
    return bytes->failed ? status_no_memory() : STATUS_OK;
}

static enum status take_rank(struct cursor *cursor, const struct profile *profile,
                             struct rank *rank)
{
    unsigned edition = take_head(cursor, profile, rank);
    for (enum table_id id = 0; id < TABLE_COUNT && rank_tables[id].since <= edition; id++) {
        if (id == TABLE_EVENTS)
            take_timeline(cursor, edition, &rank->timeline);
        if (!rank_has_table(rank, id))
            continue;
        if (!take_table(cursor, edition, profile, rank, &rank_tables[id]) ||
            (id == TABLE_ROWS && !take_columns(cursor, profile, rank)))
            return status_no_memory();
    }
    if (!cursor_require(cursor, cursor->next == cursor->end))
        return status_fail(STATUS_BAD_DATA, "the values of a rank are damaged");
    return STATUS_OK;
}

enum status rank_decode(const void *data, size_t size, const struct profile *profile,
                        struct rank *rank)
{
    struct cursor cursor = cursor_over(data, size);
    rank_clear(rank);
    enum status status = take_rank(&cursor, profile, rank);
    if (status)
        rank_clear(rank);
    return status;
}
