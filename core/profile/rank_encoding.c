/* A rank as bytes. A take_ function fails the cursor on damage, and returns false if memory is
 * short. */
#include "core/array.h"
#include "core/profile/encoding.h"

#include <stdlib.h>

enum column_state { COLUMN_UNMEASURED, COLUMN_ZEROS, COLUMN_VALUES };

/* The fewest bytes that each can take. */
enum { ROW_BYTES = 4, MESSAGE_BYTES = 3, POSITION_BYTES = 6 };

static void put_head(struct bytes *bytes, const struct rank *rank)
{
    put_signed(bytes, rank->id);
    put_signed(bytes, rank->pid);
    put_raw(bytes, rank->host, strnlen(rank->host, HOST_SIZE - 1));
    put_text(bytes, "");
    put_number(bytes, rank->finished);
    put_number(bytes, rank->has_rows);
    for (size_t i = 0; i < TOTAL_COUNT; i++)
        put_number(bytes, rank->totals[i]);
}

static void take_head(struct cursor *cursor, const struct profile *profile, struct rank *rank)
{
    rank->id = take_between(cursor, 0, (int64_t)profile->job_size - 1);
    rank->pid = take_between(cursor, INT32_MIN, INT32_MAX);
    const char *host = take_text(cursor);
    size_t size = strlen(host) + 1;
    if (cursor_require(cursor, size <= HOST_SIZE))
        memcpy(rank->host, host, size);
    rank->finished = take_at_most(cursor, 1);
    rank->has_rows = take_at_most(cursor, 1);
    for (size_t i = 0; i < TOTAL_COUNT; i++)
        rank->totals[i] = take_number(cursor);
}

static void put_rows(struct bytes *bytes, const struct rank *rank)
{
    put_number(bytes, rank->row_count);
    int64_t previous = 0;
    for (uint32_t i = 0; i < rank->row_count; i++) {
        const struct row *row = &rank->rows[i];
        put_signed(bytes, row->node - previous);
        put_number(bytes, row->visit_min);
        put_number(bytes, row->visit_max - row->visit_min);
        put_number(bytes, row->visit_deviation);
        previous = row->node;
    }
}

static bool take_rows(struct cursor *cursor, const struct profile *profile, struct rank *rank)
{
    rank->row_count = take_count(cursor, ROW_BYTES);
    rank->rows = array_create(rank->row_count, sizeof *rank->rows);
    uint64_t *seen = array_create(profile->node_count / 64 + 1, sizeof *seen);
    bool allocated = rank->rows && seen;
    uint64_t node = 0;
    for (uint32_t i = 0; allocated && i < rank->row_count; i++) {
        node += (uint64_t)take_signed(cursor);
        uint64_t bit = UINT64_C(1) << node % 64;
        if (!cursor_require(cursor, node < profile->node_count && !(seen[node / 64] & bit)))
            break;
        seen[node / 64] |= bit;
        struct row *row = &rank->rows[i];
        row->node = (uint32_t)node;
        row->visit_min = take_number(cursor);
        row->visit_max = row->visit_min + take_number(cursor);
        row->visit_deviation = take_number(cursor);
    }
    free(seen);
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

static void put_messages(struct bytes *bytes, const struct rank *rank)
{
    put_number(bytes, rank->message_count);
    for (uint32_t i = 0; i < rank->message_count; i++) {
        put_signed(bytes, rank->messages[i].to);
        put_number(bytes, rank->messages[i].count);
        put_number(bytes, rank->messages[i].bytes);
    }
}

static bool take_messages(struct cursor *cursor, const struct profile *profile, struct rank *rank)
{
    rank->message_count = take_count(cursor, MESSAGE_BYTES);
    rank->messages = array_create(rank->message_count, sizeof *rank->messages);
    int64_t least = PEER_OUTSIDE;
    for (uint32_t i = 0; rank->messages && i < rank->message_count; i++) {
        struct message *message = &rank->messages[i];
        message->to = take_between(cursor, least, (int64_t)profile->job_size - 1);
        message->count = take_number(cursor);
        message->bytes = take_number(cursor);
        least = (int64_t)message->to + 1;
    }
    return rank->messages != NULL;
}

static void put_positions(struct bytes *bytes, const struct rank *rank)
{
    put_number(bytes, rank->position_count);
    for (uint32_t i = 0; i < rank->position_count; i++) {
        const struct position *position = &rank->positions[i];
        put_number(bytes, position->thread);
        put_index(bytes, position->node);
        put_number(bytes, position->in_call);
        put_signed(bytes, position->peer);
        put_signed(bytes, position->tag);
        put_number(bytes, position->nanoseconds);
    }
}

static bool take_positions(struct cursor *cursor, const struct profile *profile, struct rank *rank)
{
    rank->position_count = take_count(cursor, POSITION_BYTES);
    rank->positions = array_create(rank->position_count, sizeof *rank->positions);
    for (uint32_t i = 0; rank->positions && i < rank->position_count; i++) {
        struct position *position = &rank->positions[i];
        position->thread = take_at_most(cursor, UINT32_MAX);
        position->node = take_index(cursor, profile->node_count);
        position->in_call = take_at_most(cursor, 1);
        /* These are the program's arguments, which need not be valid. */
        position->peer = take_between(cursor, INT32_MIN, INT32_MAX);
        position->tag = take_between(cursor, INT32_MIN, INT32_MAX);
        position->nanoseconds = take_number(cursor);
    }
    return rank->positions != NULL;
}

enum status rank_encode(const struct rank *rank, struct bytes *bytes)
{
    bytes_empty(bytes);
    put_head(bytes, rank);
    if (rank->has_rows) {
        put_rows(bytes, rank);
        put_columns(bytes, rank);
    }
    put_messages(bytes, rank);
    put_positions(bytes, rank);
    timeline_put(bytes, &rank->timeline);
    return bytes->failed ? status_no_memory() : STATUS_OK;
}

static enum status take_rank(struct cursor *cursor, const struct profile *profile,
                             struct rank *rank)
{
    take_head(cursor, profile, rank);
    if (rank->has_rows &&
        (!take_rows(cursor, profile, rank) || !take_columns(cursor, profile, rank)))
        return status_no_memory();
    if (!take_messages(cursor, profile, rank) || !take_positions(cursor, profile, rank) ||
        !timeline_take(cursor, profile->node_count, &rank->timeline))
        return status_no_memory();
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
