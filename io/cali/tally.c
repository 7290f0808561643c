#include "io/cali/tally.h"

#include <math.h>

/* A statistic that two records have for one node. Only their sums can be joined. */
static const long double repeated = -1;

void tally_open(struct tally *tally, struct reading *reading)
{
    *tally = (struct tally){.reading = reading,
                            .nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                            .rows = g_new0(uint32_t, reading->profile->node_count),
                            .cells = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void tally_close(struct tally *tally)
{
    g_array_unref(tally->nodes);
    g_free(tally->rows);
    g_hash_table_unref(tally->cells);
}

static void *key_of(uint32_t quantity, enum cali_statistic kind)
{
    return GUINT_TO_POINTER(quantity * STATISTIC_COUNT + kind);
}

long double *tally_cells(const struct tally *tally, uint32_t quantity, enum cali_statistic kind)
{
    return g_hash_table_lookup(tally->cells, key_of(quantity, kind));
}

long double *tally_open_cells(struct tally *tally, uint32_t quantity, enum cali_statistic kind)
{
    long double *cells = tally_cells(tally, quantity, kind);
    uint32_t count = quantity < FIRST_TOTAL ? tally->nodes->len : 1;
    if (cells || reading_spend(tally->reading, count, tally->line))
        return cells;
    cells = g_new(long double, count);
    for (uint32_t row = 0; row < count; row++)
        cells[row] = NAN;
    g_hash_table_insert(tally->cells, key_of(quantity, kind), cells);
    return cells;
}

static const struct cali_record *record_at(struct tally *tally, uint32_t index)
{
    const struct cali_record *record = CALI_AT(&tally->reading->file, records, cali_record, index);
    tally->line = record->line;
    return record;
}

static enum status add_rows(struct tally *tally, uint32_t node)
{
    for (; node != NONE && !tally->rows[node]; node = tally->reading->profile->nodes[node].parent) {
        if (reading_spend(tally->reading, 1, tally->line))
            return STATUS_BAD_DATA;
        tally->rows[node] = tally->nodes->len;
        g_array_append_val(tally->nodes, node);
    }
    return STATUS_OK;
}

/* NONE comes first. */
static int by_node(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left + 1, *(const uint32_t *)right + 1);
}

static enum status list_rows(struct tally *tally, const uint32_t *records, uint32_t count)
{
    for (uint32_t row = OUTSIDE_ROW + 1; row < tally->nodes->len; row++)
        tally->rows[tally_node(tally, row)] = OUTSIDE_ROW;
    g_array_set_size(tally->nodes, 1);
    g_array_index(tally->nodes, uint32_t, OUTSIDE_ROW) = NONE;
    for (uint32_t i = 0; i < count; i++)
        if (add_rows(tally, record_at(tally, records[i])->node) ||
            add_rows(tally, tally->reading->device_nodes[records[i]]))
            return STATUS_BAD_DATA;
    g_array_sort(tally->nodes, by_node);
    for (uint32_t row = OUTSIDE_ROW + 1; row < tally->nodes->len; row++)
        tally->rows[tally_node(tally, row)] = row;
    return STATUS_OK;
}

static void add_to(long double *cell, long double value, bool is_peak, enum cali_statistic kind)
{
    if (isnan(*cell))
        *cell = value;
    else if (kind == STATISTIC_SUM || kind == STATISTIC_MEAN)
        *cell = is_peak ? fmaxl(*cell, value) : *cell + value;
    else
        *cell = repeated;
}

static enum status add_record(struct tally *tally, uint32_t index)
{
    const struct reading *reading = tally->reading;
    const struct cali_record *record = record_at(tally, index);
    for (uint32_t i = 0; i < record->value_count; i++) {
        const struct cali_value *value =
            CALI_AT(&reading->file, values, cali_value, record->first_value + i);
        const struct cali_column *column = &reading->columns[value->attribute];
        uint32_t node = column->is_on_device ? reading->device_nodes[index] : record->node;
        if (column->quantity == NONE || (column->is_on_device && node == NONE))
            continue;
        long double *cells = tally_open_cells(tally, column->quantity, column->statistic);
        if (!cells)
            return STATUS_BAD_DATA;
        bool is_total = column->quantity >= FIRST_TOTAL;
        add_to(&cells[node == NONE || is_total ? OUTSIDE_ROW : tally->rows[node]],
               value->number * column->scale,
               !is_total && reading->profile->metrics[column->quantity].rule == RULE_PEAK,
               column->statistic);
    }
    return STATUS_OK;
}

enum status tally_records(struct tally *tally, const uint32_t *records, uint32_t count)
{
    g_hash_table_remove_all(tally->cells);
    enum status status = list_rows(tally, records, count);
    for (uint32_t i = 0; !status && i < count; i++)
        status = add_record(tally, records[i]);
    return status;
}

static long double known_or(long double value, long double otherwise)
{
    return isnan(value) ? otherwise : value;
}

static enum status set_total(struct tally *tally, enum total total, long double value)
{
    long double *cell = tally_open_cells(tally, FIRST_TOTAL + total, STATISTIC_SUM);
    if (!cell)
        return STATUS_BAD_DATA;
    *cell = value;
    tally->reading->has_total[total] = true;
    return STATUS_OK;
}

static enum status derive_totals(struct tally *tally, long double run, const long double *times)
{
    const struct reading *reading = tally->reading;
    long double mpi = 0;
    bool has_calls = reading->has_total[TOTAL_MPI];
    for (uint32_t row = OUTSIDE_ROW + 1; row < tally->nodes->len; row++) {
        const struct node *node = &reading->profile->nodes[tally_node(tally, row)];
        if (node->kind == NODE_MPI && (node->parent == NONE || !reading->is_in_mpi[node->parent])) {
            mpi += times[row];
            has_calls = true;
        }
    }
    mpi = fminl(mpi, run);
    if (set_total(tally, TOTAL_RUN, run) ||
        (has_calls &&
         (set_total(tally, TOTAL_MPI, mpi) || set_total(tally, TOTAL_USEFUL, run - mpi))))
        return STATUS_BAD_DATA;
    return STATUS_OK;
}

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */
/* Caliper's time with no path is that outside all regions, even where it is called inclusive. */
enum status tally_derive(struct tally *tally)
{
    const struct profile *profile = tally->reading->profile;
    long double *times = tally_open_cells(tally, METRIC_TIME, STATISTIC_SUM);
    long double *own = tally_open_cells(tally, METRIC_SELF_TIME, STATISTIC_SUM);
    long double *on_main = tally_open_cells(tally, METRIC_MAIN_TIME, STATISTIC_SUM);
    if (!times || !own || !on_main)
        return STATUS_BAD_DATA;
    long double outside = known_or(own[OUTSIDE_ROW], known_or(times[OUTSIDE_ROW], 0));
    g_autofree long double *below = g_new0(long double, tally->nodes->len);
    for (uint32_t row = tally->nodes->len - 1; row > OUTSIDE_ROW; row--) {
        const struct node *node = &profile->nodes[tally_node(tally, row)];
        times[row] = known_or(times[row], known_or(own[row], 0) + below[row]);
        own[row] = known_or(own[row], fmaxl(times[row] - below[row], 0));
        on_main[row] = kind_is(node->kind, KIND_OWN_CLOCK) ? 0 : times[row];
        below[node->parent == NONE ? OUTSIDE_ROW : tally->rows[node->parent]] += on_main[row];
    }
    return derive_totals(tally, outside + below[OUTSIDE_ROW], times);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
