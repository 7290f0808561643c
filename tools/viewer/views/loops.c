/* h5-report loops: the time per iteration, and how it changes over the run. */
#include "core/profile/series.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/analysis/median.h"
#include "tools/viewer/views/marks.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_STEPS = 32, USUAL_SERIES = 5, LONGEST_BAR = 30, LEAST_STEPS_FOR_TREND = 8 };

/* A smaller change than this is not worth a sentence. */
static const double notable_ratio = 1.2;

/* A loop's ranges, joined into steps of one length. */
struct series {
    uint64_t step_length, last_iteration;
    unsigned step_count;
    struct visits steps[MOST_STEPS];
};

/* The ranges that some rank reached, as an array of nodes for each loop's name. */
static GHashTable *ranges_by_loop(const struct profile *profile)
{
    GHashTable *table =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        struct node *node = &profile->nodes[i];
        if (node->kind != NODE_ITERATION_RANGE || !node->ranks_present ||
            !profile_visits(profile, i).count)
            continue;
        GPtrArray *ranges = g_hash_table_lookup(table, node->name);
        if (!ranges)
            g_hash_table_insert(table, (char *)node->name, ranges = g_ptr_array_new());
        g_ptr_array_add(ranges, node);
    }
    return table;
}

static struct series series_of(const struct profile *profile, const GPtrArray *ranges)
{
    const struct node *last = ranges->pdata[0];
    for (unsigned i = 1; i < ranges->len; i++)
        if (((const struct node *)ranges->pdata[i])->number > last->number)
            last = ranges->pdata[i];
    struct series series = {.step_length = series_range_length(last->number)};
    series.step_count = (unsigned)(last->number / series.step_length) + 1;
    uint64_t most = profile_spread(profile, METRIC_CALLS, (uint32_t)(last - profile->nodes)).max;
    series.last_iteration = last->number + MIN(most, series.step_length);
    for (unsigned i = 0; i < ranges->len; i++) {
        const struct node *range = ranges->pdata[i];
        struct visits *step = &series.steps[range->number / series.step_length];
        *step = visits_join(*step, profile_visits(profile, (uint32_t)(range - profile->nodes)));
    }
    return series;
}

/* The lower median, so that a slow start or one checkpoint is not taken for a trend. */
static double typical_time(const struct visits *steps, unsigned count)
{
    double means[MOST_STEPS];
    for (unsigned i = 0; i < count; i++)
        means[i] = visits_mean(steps[i]);
    return lower_median_of(means, count);
}

static void print_heading(const char *name, const struct series *series, const struct page *page)
{
    page_styled(page, STYLE_STRONG, "%s", name);
    if (series->step_count < LEAST_STEPS_FOR_TREND)
        return;
    unsigned quarter = series->step_count / 4;
    double early = typical_time(series->steps, quarter);
    double late = typical_time(series->steps + series->step_count - quarter, quarter);
    const char *trend = late > early * notable_ratio   ? "It slows down"
                        : early > late * notable_ratio ? "It speeds up"
                                                       : "It ends as it began";
    page_line(page, "%s: an iteration takes %s in the first quarter, and %s in the last.", trend,
              units_time(early).text, units_time(late).text);
}

static void print_series(const struct series *series, const struct page *page)
{
    double longest = 1;
    for (unsigned i = 0; i < series->step_count; i++)
        longest = MAX(longest, visits_mean(series->steps[i]));
    struct table *table = table_create();
    table_add_column(table, "Iterations", TABLE_NUMBER);
    table_add_column(table, "Mean", TABLE_NUMBER);
    table_add_optional_column(table, "Min", TABLE_NUMBER, 2);
    table_add_optional_column(table, "Max", TABLE_NUMBER, 1);
    table_add_column(table, "", TABLE_TEXT);
    for (unsigned i = 0; i < series->step_count; i++) {
        struct visits step = series->steps[i];
        if (!step.count)
            continue;
        uint64_t first = i * series->step_length + 1;
        uint64_t last = MIN(first + series->step_length - 1, series->last_iteration);
        g_autofree char *bar =
            g_strnfill((gsize)ceil(visits_mean(step) / longest * LONGEST_BAR), '#');
        table_add_format(table, "%s%s%s", units_count(first).text, last > first ? "-" : "",
                         last > first ? units_count(last).text : "");
        table_add(table, units_time(visits_mean(step)).text);
        table_add(table, units_time((double)step.min).text);
        table_add(table, units_time((double)step.max).text);
        table_add(table, bar);
    }
    table_print(table, page);
    table_destroy(table);
}

void loops_print_series(const struct sheet *sheet, const struct page *page)
{
    unsigned most = sheet->options->all ? UINT_MAX : USUAL_SERIES;
    g_autoptr(GHashTable) ranges = ranges_by_loop(sheet->rows);
    for (unsigned i = 0; i < MIN(sheet->lines->len, most); i++) {
        const char *name =
            sheet->rows->nodes[g_array_index(sheet->lines, struct line, i).node].name;
        const GPtrArray *own = g_hash_table_lookup(ranges, name);
        if (!own)
            continue;
        struct series series = series_of(sheet->rows, own);
        page_blank(page);
        print_heading(name, &series, page);
        print_series(&series, page);
    }
    if (sheet->lines->len > most)
        page_note(page, "Folded: the series of %s. To unfold: --all",
                  units_counted(sheet->lines->len - most, "loop").text);
}
