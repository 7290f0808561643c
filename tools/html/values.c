#include "tools/html/values.h"

#include "io/gaps.h"

#include <string.h>

enum { MOST_EXACT_VALUES = 400000, MOST_BINS_IN_ALL = 800000, LEAST_BINS = 4, MOST_BINS = 256 };
enum { LEVELS_PER_BIN = 3, TOP_LEVEL = 254, NO_LEVEL = 255 };

#define NO_VALUE UINT64_MAX

struct curve {
    uint32_t node, metric;
    /* Of the rows in the bin that is being filled. */
    uint32_t count;
    uint64_t min, max;
    double sum;
};

static struct curve *curve_at(const struct values *values, uint32_t index)
{
    return &g_array_index(values->curves, struct curve, index);
}

static bool differs(const struct profile *profile, uint32_t metric, uint32_t node)
{
    struct spread spread = profile_spread(profile, metric, node);
    return spread.max > 0 &&
           (spread.min < spread.max || profile->metrics[metric].ranks < profile->job_size);
}

static void list_curves(struct values *values)
{
    const struct sketch *sketch = values->sketch;
    uint32_t most_exact = MOST_EXACT_VALUES / sketch->sharers / MAX(sketch->rows->job_size, 1);
    if (profile_lacks(sketch->profile, GAP_RANKS))
        return;
    for (uint32_t id = 0; id < sketch->id_count; id++) {
        struct curve curve = {.node = sketch->order[id]};
        for (; curve.metric < sketch->rows->metric_count; curve.metric++) {
            if (differs(sketch->rows, curve.metric, curve.node) &&
                call_tree_knows_spread(&sketch->tree, curve.metric, curve.node))
                g_array_append_val(values->curves, curve);
        }
        values->first[id + 1] = values->curves->len;
        if (values->curves->len <= most_exact) {
            values->exact_ids = id + 1;
            values->exact_curves = values->curves->len;
        }
    }
}

static void make_room(struct values *values)
{
    uint32_t ranks = MAX(values->sketch->rows->job_size, 1);
    uint32_t binned = values->curves->len - values->exact_curves;
    uint32_t bins = MOST_BINS_IN_ALL / values->sketch->sharers / MAX(binned, 1);
    /* Hosts and process grids tend to come in powers of two. */
    uint64_t width = 1;
    while (width * CLAMP(bins, LEAST_BINS, MOST_BINS) < ranks)
        width *= 2;
    values->ranks_per_bin = (uint32_t)width;
    values->bins = divide_up(ranks, values->ranks_per_bin);

    size_t exact_size = (size_t)values->exact_curves * ranks * sizeof *values->exact + 1;
    size_t levels_size = (size_t)binned * values->bins * LEVELS_PER_BIN + 1;
    /* Both NO_VALUE and NO_LEVEL have every bit set. */
    values->exact = memset(g_malloc(exact_size), NO_LEVEL, exact_size);
    values->levels = memset(g_malloc(levels_size), NO_LEVEL, levels_size);
}

static uint8_t *levels_of(const struct values *values, uint32_t curve)
{
    return values->levels + (size_t)(curve - values->exact_curves) * values->bins * LEVELS_PER_BIN;
}

static uint64_t *exact_of(const struct values *values, uint32_t curve)
{
    return values->exact + (size_t)curve * values->sketch->rows->job_size;
}

static uint8_t level_of(struct spread spread, double value)
{
    double part = (value - (double)spread.min) / MAX((double)(spread.max - spread.min), 1);
    return (uint8_t)(CLAMP(part, 0, 1) * TOP_LEVEL + 0.5);
}

static void close_bin(struct values *values)
{
    const struct profile *profile = values->sketch->rows;
    for (uint32_t i = values->exact_curves; i < values->curves->len; i++) {
        struct curve *curve = curve_at(values, i);
        uint32_t ranks = values->bin_counts[curve->metric];
        if (!ranks)
            continue;
        struct spread spread = profile_spread(profile, curve->metric, curve->node);
        uint8_t *levels = levels_of(values, i) + (size_t)values->bin * LEVELS_PER_BIN;
        /* A rank with no row never reached the node, and counts as zero. */
        levels[0] = level_of(spread, curve->count < ranks ? 0 : (double)curve->min);
        levels[1] = level_of(spread, curve->sum / ranks);
        levels[2] = level_of(spread, (double)curve->max);
        *curve = (struct curve){.node = curve->node, .metric = curve->metric};
    }
    memset(values->bin_counts, 0, profile->metric_count * sizeof *values->bin_counts);
}

static bool has_values(const struct profile *profile, const struct rank *rank, uint32_t metric)
{
    return !profile->metrics[metric].optional ||
           (metric < rank->column_count && rank->columns[metric].measured);
}

static void take_row(struct values *values, const struct rank *rank, uint32_t row, uint32_t id)
{
    for (uint32_t i = values->first[id]; i < values->first[id + 1]; i++) {
        struct curve *curve = curve_at(values, i);
        if (!has_values(values->sketch->rows, rank, curve->metric))
            continue;
        uint64_t value = rank_value(rank, curve->metric, row);
        if (i < values->exact_curves)
            exact_of(values, i)[rank->id] = value;
        curve->min = curve->count++ ? MIN(curve->min, value) : value;
        curve->max = MAX(curve->max, value);
        curve->sum += (double)value;
    }
}

static void take_rows(struct values *values, const struct rank *rank)
{
    const struct profile *profile = values->sketch->rows;
    uint32_t bin = (uint32_t)rank->id / values->ranks_per_bin;
    if (bin != values->bin)
        close_bin(values);
    values->bin = bin;
    for (uint32_t metric = 0; metric < profile->metric_count; metric++)
        values->bin_counts[metric] += has_values(profile, rank, metric);
    for (uint32_t i = 0; i < values->exact_curves; i++) {
        if (has_values(profile, rank, curve_at(values, i)->metric))
            exact_of(values, i)[rank->id] = 0;
    }
    for (uint32_t row = 0; row < rank->row_count; row++) {
        uint32_t id = values->sketch->ids[rank->rows[row].node];
        if (id != NONE)
            take_row(values, rank, row, id);
    }
}

static enum status take_rank(const struct rank *rank, void *context)
{
    struct values *values = context;
    const struct call_tree *tree = &values->sketch->tree;
    if (!rank->has_rows)
        return STATUS_OK;
    struct rank converted = {0};
    if (tree->rows)
        call_tree_convert_rank(tree, rank, &converted);
    take_rows(values, tree->rows ? &converted : rank);
    rank_clear(&converted);
    return STATUS_OK;
}

enum status values_read(struct values *values, const struct sketch *sketch)
{
    *values = (struct values){.sketch = sketch,
                              .curves = g_array_new(FALSE, FALSE, sizeof(struct curve)),
                              .first = g_new0(uint32_t, (size_t)sketch->id_count + 1),
                              .bin_counts = g_new0(uint32_t, sketch->rows->metric_count)};
    list_curves(values);
    make_room(values);
    if (!values->curves->len)
        return STATUS_OK;
    enum status status = source_each_rank(&sketch->source, RANK_ROWS, take_rank, values);
    close_bin(values);
    return status;
}

void values_clear(struct values *values)
{
    g_array_unref(values->curves);
    g_free(values->first);
    g_free(values->exact);
    g_free(values->levels);
    g_free(values->bin_counts);
}

static void put_exact(const struct values *values, uint32_t curve)
{
    struct json_writer *json = values->sketch->json;
    const uint64_t *exact = exact_of(values, curve);
    json_open(json, NULL, '[');
    for (uint32_t rank = 0; rank < values->sketch->rows->job_size; rank++) {
        if (exact[rank] == NO_VALUE)
            json_put_null(json, NULL);
        else
            html_put_whole(json, NULL, exact[rank]);
    }
    json_close(json, ']');
}

void values_put(const struct values *values, uint32_t id, uint32_t metric)
{
    for (uint32_t i = values->first[id]; i < values->first[id + 1]; i++) {
        if (curve_at(values, i)->metric != metric)
            continue;
        if (i < values->exact_curves) {
            put_exact(values, i);
        } else {
            g_autofree char *text =
                g_base64_encode(levels_of(values, i), (size_t)values->bins * LEVELS_PER_BIN);
            json_put_text(values->sketch->json, NULL, text);
        }
    }
}
