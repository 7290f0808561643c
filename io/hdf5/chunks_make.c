#include "core/profile/encoding.h"
#include "io/hdf5/bulk.h"
#include "io/hdf5/chunks.h"
#include "io/hdf5/press.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

/* The chunks of one table that begin in the share. These are numbers of entries in the whole job.
 */
struct portion {
    uint64_t begin, end;
    uint64_t next;  /* the first of the rank that comes next */
    char **columns; /* one chunk of each */
    uint32_t width;
};

struct making {
    const struct chunk_order *order;
    struct bulk bulk;
    struct portion tables[TABLE_COUNT];
    struct press *press;
    struct rank rank;
    struct bytes record, encoded;
    enum status status;
};

static uint64_t entries_before(const struct shares *shares, uint32_t share, enum table_id table)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < share; i++)
        sum += shares->each[i].entries[table];
    return sum;
}

static uint64_t chunk_start_from(uint64_t entry)
{
    return (entry + CHUNK_ENTRIES - 1) / CHUNK_ENTRIES * CHUNK_ENTRIES;
}

static enum field_type column_type(enum table_id table, uint32_t column)
{
    const struct table_schema *schema = &rank_tables[table].table;
    size_t fields = table_width(schema);
    if (column < fields)
        return schema->fields[column].type;
    return column == fields ? FIELD_INT32 : FIELD_UINT64;
}

static struct strip column_strip(const struct making *making, enum table_id table, uint32_t column)
{
    const struct table_schema *schema = &rank_tables[table].table;
    const struct rank *rank = &making->rank;
    uint32_t fields = (uint32_t)table_width(schema);
    if (column == fields)
        return (struct strip){&rank->id, 0};
    if (column > fields)
        return rank_metric_strip(rank, making->order->profile, column - fields - 1);
    const char *entries = rank_entries(rank, &rank_tables[table]).first;
    return (struct strip){entries + schema->fields[column].offset, schema->record_size};
}

static void open_table(struct making *making, enum table_id id)
{
    const struct chunk_order *order = making->order;
    struct portion *table = &making->tables[id];
    table->begin = chunk_start_from(entries_before(order->shares, order->share, id));
    table->end = MIN(making->bulk.lengths[id],
                     chunk_start_from(entries_before(order->shares, order->share + 1, id)));
    if (table->begin >= table->end) {
        table->begin = table->end = 0;
        return;
    }
    table->width = bulk_width(id, order->profile);
    table->columns = g_new0(char *, table->width + 1);
    for (uint32_t i = 0; i < table->width; i++)
        table->columns[i] = g_malloc(CHUNK_ENTRIES * field_size(column_type(id, i)));
}

static void start_record(struct making *making, enum chunk_record kind)
{
    bytes_empty(&making->record);
    put_number(&making->record, kind);
}

static void put_record(struct making *making)
{
    const struct bytes *record = &making->record;
    if (!making->status)
        making->status =
            record->failed ? status_no_memory()
                           : making->order->put(making->order->writer, record->data, record->size);
}

/* A chunk that is never written takes no space, and reads as zeros. */
static void put_chunks(struct making *making, enum table_id id, uint64_t index, size_t count)
{
    const struct portion *table = &making->tables[id];
    for (uint32_t column = 0; !making->status && column < table->width; column++) {
        enum field_type type = column_type(id, column);
        char *values = table->columns[column];
        size_t size = field_size(type);
        if (bytes_are_zero(values, count * size))
            continue;
        memset(values + count * size, 0, (CHUNK_ENTRIES - count) * size);
        start_record(making, RECORD_CHUNK);
        put_number(&making->record, id);
        put_number(&making->record, column);
        put_number(&making->record, index);
        making->status = press_chunk(making->press, type, values, &making->record);
        put_record(making);
    }
}

static void add_entries(struct making *making, enum table_id id)
{
    struct portion *table = &making->tables[id];
    uint64_t first = table->next;
    table->next += rank_entries(&making->rank, &rank_tables[id]).count;
    for (uint64_t at = MAX(first, table->begin), end = MIN(table->next, table->end); at < end;) {
        size_t held = at % CHUNK_ENTRIES, here = MIN(end - at, CHUNK_ENTRIES - held);
        for (uint32_t column = 0; column < table->width; column++) {
            struct strip strip = column_strip(making, id, column);
            enum field_type type = column_type(id, column);
            field_copy(type, here, table->columns[column] + held * field_size(type),
                       field_size(type), (const char *)strip.first + (at - first) * strip.step,
                       strip.step);
        }
        at += here;
        if (at % CHUNK_ENTRIES == 0 || at == table->end)
            put_chunks(making, id, (at - 1) / CHUNK_ENTRIES, held + here);
    }
}

static void put_rank(struct making *making)
{
    struct rank hollow = making->rank;
    start_record(making, RECORD_RANK);
    for (enum table_id id = 0; id < TABLE_COUNT; id++) {
        if (making->bulk.lengths[id]) {
            put_number(&making->record, rank_entries(&hollow, &rank_tables[id]).count);
            rank_set_count(&hollow, id, 0);
        }
    }
    making->status = rank_encode(&hollow, &making->encoded);
    put_raw(&making->record, making->encoded.data, making->encoded.size);
    put_record(making);
}

static bool lacks_entries(const struct making *making, const struct share *share)
{
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        if (making->tables[id].next < making->tables[id].end && share->entries[id])
            return true;
    return false;
}

/* All of the own share is read. A later one is read only as far as it completes a chunk. */
static void read_share(struct making *making, uint32_t index)
{
    const struct chunk_order *order = making->order;
    const struct share *share = &order->shares->each[index];
    bool is_own = index == order->share;
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        making->tables[id].next = entries_before(order->shares, index, id);
    uint32_t id = index * order->shares->size;
    uint32_t end = MIN(id + order->shares->size, order->profile->job_size);
    struct share found = {0};
    for (; !making->status && id < end && (is_own || lacks_entries(making, share)); id++) {
        if ((making->status = order->read_rank(order->reader, (int32_t)id, &making->rank)))
            return;
        struct share more = share_of_rank(&making->rank);
        share_add(&found, &more);
        if (is_own)
            put_rank(making);
        for (enum table_id table = 0; table < TABLE_COUNT; table++)
            add_entries(making, table);
    }
    if (!making->status && id == end && memcmp(&found, share, sizeof found) != 0)
        making->status = status_fail(STATUS_BAD_DATA,
                                     "share %" PRIu32 " does not hold what the spool says", index);
}

enum status chunks_make(const struct chunk_order *order)
{
    struct making making = {
        .order = order, .bulk = bulk_of(order->shares), .press = press_create()};
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        open_table(&making, id);
    for (uint32_t share = order->share; share < order->shares->count; share++)
        read_share(&making, share);
    start_record(&making, RECORD_END);
    put_number(&making.record, bulk_signature(&making.bulk, order->profile));
    put_record(&making);

    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        g_strfreev(making.tables[id].columns);
    press_destroy(making.press);
    rank_clear(&making.rank);
    bytes_clear(&making.record);
    bytes_clear(&making.encoded);
    return making.status;
}
