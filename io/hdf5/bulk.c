#include "io/hdf5/bulk.h"

#include "core/hash.h"
#include "io/hdf5/types.h"

#include <string.h>

/* The width of a column of text depends on all of its entries. */
static bool has_text(const struct table_schema *table)
{
    for (const struct table_field *field = table->fields; field->name; field++)
        if (field->type == FIELD_TEXT)
            return true;
    return false;
}

struct bulk bulk_of(const struct shares *shares)
{
    struct share all = {0};
    for (uint32_t i = 0; i < shares->count; i++)
        share_add(&all, &shares->each[i]);
    /* A writer reads on to the end of its last chunk, which should not lie many shares ahead. */
    uint64_t least = (uint64_t)shares->count * CHUNK_ENTRIES / 2;
    struct bulk bulk = {0};
    for (enum table_id id = 0; id < TABLE_COUNT; id++) {
        /* A timeline's tables refer to its events, and cannot be read without them. */
        bool is_long = all.entries[id] >= least ||
                       (rank_tables[id].in_timeline && all.entries[TABLE_EVENTS] >= least);
        if (is_long && !has_text(&rank_tables[id].table))
            bulk.lengths[id] = all.entries[id];
    }
    return bulk;
}

uint64_t bulk_signature(const struct bulk *bulk, const struct profile *profile)
{
    uint64_t signature = hash_add(SCHEMA_EDITION, CHUNK_ENTRIES);
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        signature = hash_add(hash_add(signature, bulk->lengths[id]), bulk_width(id, profile));
    return signature;
}

uint32_t bulk_width(enum table_id table, const struct profile *profile)
{
    return (uint32_t)table_width(&rank_tables[table].table) + 1 +
           (table == TABLE_ROWS ? profile->metric_count : 0);
}

void rank_set_count(struct rank *rank, enum table_id table, uint32_t count)
{
    memcpy((char *)rank + rank_tables[table].count, &count, sizeof count);
}

bool rank_measures(const struct rank *rank, const struct profile *profile, uint32_t metric)
{
    return rank->has_rows && (metric < rank->column_count ? rank->columns[metric].measured
                                                          : !profile->metrics[metric].optional);
}

struct strip rank_metric_strip(const struct rank *rank, const struct profile *profile,
                               uint32_t metric)
{
    static const uint64_t zero = 0, unknown = NOT_MEASURED;
    if (!rank_measures(rank, profile, metric))
        return (struct strip){&unknown, 0};
    const uint64_t *values = metric < rank->column_count ? rank->columns[metric].values : NULL;
    return values ? (struct strip){values, sizeof *values} : (struct strip){&zero, 0};
}
