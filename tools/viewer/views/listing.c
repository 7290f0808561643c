#include "tools/viewer/views/listing.h"

#include "io/gaps.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/analysis/ratios.h"
#include "tools/analysis/throttled.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/measures.h"

#include <math.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

/* Whether a row's value says anything that the other columns do not. */
static bool is_telling(const struct sheet *sheet, const struct field *field, uint32_t node)
{
    long double value = sheet_value(sheet, field, node);
    if (field->part == PART_RANKS)
        return value < sheet->rows->rank_count;
    if (field->part != PART_USUAL && field->part != PART_PEAK)
        return !isnan(value);
    if (field->metric == METRIC_SELF_TIME)
        return profile_spread(sheet->rows, METRIC_SELF_TIME, node).sum !=
               profile_spread(sheet->rows, METRIC_TIME, node).sum;
    /* A metric that was asked for and could not be measured should not just vanish. */
    return value > 0 ||
           (!sheet->rows->metrics[field->metric].ranks && field->metric >= BUILT_IN_METRICS);
}

static bool has_remainders(const struct sheet *sheet)
{
    const struct listing_options *options = sheet->options;
    return sheet->tree.rows && !options->filters && !options->top && sheet->metric == METRIC_TIME;
}

static bool any_row_has(const struct sheet *sheet, const struct field *field)
{
    if (field->part == PART_SHARE && has_remainders(sheet) && measure_whole_run(sheet->rows) > 0)
        return true;
    for (unsigned i = 0; i < sheet->lines->len; i++) {
        if (is_telling(sheet, field, g_array_index(sheet->lines, struct line, i).node))
            return true;
    }
    return false;
}

static enum status choose_named_columns(const struct sheet *sheet, GArray *columns)
{
    g_autofree const char **keys = g_new(const char *, sheet->fields->len);
    for (unsigned i = 0; i < sheet->fields->len; i++)
        keys[i] = g_array_index(sheet->fields, struct field, i).key;
    g_auto(GStrv) words = g_strsplit(sheet->options->columns, ",", -1);
    for (char **word = words; *word; word++) {
        size_t index;
        if (!*g_strstrip(*word) || g_ascii_strcasecmp(*word, "name") == 0)
            continue;
        enum status status = command_choose("column", *word, keys, sheet->fields->len, &index);
        if (status)
            return status;
        struct field field = g_array_index(sheet->fields, struct field, index);
        field.order = 0;
        g_array_append_val(columns, field);
    }
    return STATUS_OK;
}

static enum status choose_columns(const struct sheet *sheet, GArray *columns)
{
    if (sheet->options->columns)
        return choose_named_columns(sheet, columns);
    for (unsigned i = 0; i < sheet->fields->len; i++) {
        const struct field *field = &g_array_index(sheet->fields, struct field, i);
        if (!listing_has_time(&sheet->listing) &&
            (field->unit == UNIT_NANOSECONDS || field->part == PART_SHARE))
            continue;
        if (field->usual && (field->order == 0 || any_row_has(sheet, field)))
            g_array_append_vals(columns, field, 1);
    }
    return STATUS_OK;
}

static bool is_estimate(const struct sheet *sheet, const struct field *field)
{
    if (!sheet->listing.has_estimates || field->unit != UNIT_NANOSECONDS || field->metric == NONE)
        return false;
    const struct metric *metric = &sheet->rows->metrics[field->metric];
    return measure_is_inferred(metric) && metric->role != ROLE_WAIT_ERROR;
}

static struct figure cell_of(const struct sheet *sheet, const struct field *field, uint32_t node)
{
    long double value = sheet_value(sheet, field, node);
    if (field->part == PART_PER_SECOND)
        return isnan(value) ? (struct figure){""} : units_per_second((double)value, 1e9);
    if (isnan(value))
        return (struct figure){"-"};
    if (field->part == PART_SHARE || (field->part == PART_RATIO && ratios[field->metric].is_share))
        return units_percent((double)value, 1);
    if (field->part == PART_RATIO)
        return units_fixed((uint128)(100 * value + 0.5L), 2);
    if (field->part == PART_RATE)
        return units_rate((double)value, 1e9);
    if (field->part == PART_MAX_RANK)
        return units_fixed((uint128)value, 0);
    /* Most rows have no bytes, and the few that do should stand out. */
    if (value == 0 && (field->part == PART_USUAL || field->part == PART_PEAK) &&
        field->metric >= METRIC_TIME_BEFORE)
        return (struct figure){""};
    return measure_marked(units_value(field->unit, value), is_estimate(sheet, field));
}

static char *first_heading(const struct listing *listing)
{
    static const char *const headings[] = {[SHAPE_TREE] = "Path",
                                           [SHAPE_NAMES] = "Name",
                                           [SHAPE_SITES] = "Call site",
                                           [SHAPE_FILES] = "Call site"};
    bool by_kind = listing->shape == SHAPE_OUTSIDE_TREE;
    char *heading = g_strdup(by_kind ? node_kind_name(listing->kind) : headings[listing->shape]);
    heading[0] = g_ascii_toupper(heading[0]);
    return g_strdelimit(heading, "_", ' ');
}

/* A row for a part of the run that no node covers. */
static void add_remainder(struct table *table, const struct sheet *sheet, const GArray *columns,
                          const char *words, double time)
{
    double whole = measure_whole_run(sheet->rows);
    if (time <= SMALLEST_SHARE * whole)
        return;
    table_add_format(table, "(%s)", words);
    for (unsigned i = 0; i < columns->len; i++) {
        const struct field *field = &g_array_index(columns, struct field, i);
        if (field->part == PART_SHARE)
            table_add(table, units_percent(time, whole).text);
        else if (field->part == PART_USUAL && field->metric == METRIC_TIME)
            table_add(table, units_time(time / sheet->rows->rank_count).text);
        else
            table_add(table, "");
    }
}

/* With these, the top level adds up to the run. */
static void add_remainders(struct table *table, const struct sheet *sheet, const GArray *columns)
{
    if (!has_remainders(sheet))
        return;
    double rest;
    g_free(measure_own_in_run(sheet->rows, sheet->times_in_run, &rest));
    add_remainder(table, sheet, columns, OPEN_CALLS_LABEL, MIN(sheet->in_open_calls, rest));
    add_remainder(table, sheet, columns, measure_rest_label(&sheet->tree),
                  rest - sheet->in_open_calls);
    add_remainder(table, sheet, columns, measure_idle_label(sheet->rows),
                  measure_idle(sheet->rows));
}

/* Leaves in `columns` those that had room. */
static void print_table(const struct sheet *sheet, GArray *columns, const struct page *page)
{
    const struct field *fields = (const void *)columns->data;
    g_autofree char *heading = first_heading(&sheet->listing);
    g_autoptr(GString) label = g_string_new(NULL);
    struct table *table = table_create();
    table_add_column(table, heading, TABLE_TEXT);
    for (unsigned i = 0; i < columns->len; i++)
        table_add_optional_column(table, fields[i].heading, TABLE_NUMBER, fields[i].order);
    for (unsigned row = 0; row < sheet->lines->len; row++) {
        struct line line = g_array_index(sheet->lines, struct line, row);
        sheet_label_line(sheet, line, g_string_truncate(label, 0));
        table_add_nested(table, line.depth, label->str);
        for (unsigned i = 0; i < columns->len; i++)
            table_add(table, cell_of(sheet, &fields[i], line.node).text);
    }
    add_remainders(table, sheet, columns);
    table_print(table, page);
    for (unsigned i = columns->len; i-- > 0;) {
        if (!table_shows_column(table, i + 1))
            g_array_remove_index(columns, i);
    }
    table_destroy(table);
}

static bool has_column(const GArray *columns, enum field_part part, uint32_t metric)
{
    for (unsigned i = 0; i < columns->len; i++) {
        const struct field *field = &g_array_index(columns, struct field, i);
        if (field->part == part && (metric == NONE || field->metric == metric))
            return true;
    }
    return false;
}

static void explain_ranks(const struct sheet *sheet, const GArray *columns, GString *text)
{
    g_string_append_printf(text, "Times are means over %s, and counts and bytes are sums. ",
                           units_counted(sheet->rows->rank_count, "rank").text);
    if (has_column(columns, PART_MAX, NONE))
        g_string_append_printf(text, "Max and the like are of %s, from rank to rank. ",
                               sheet->rows->metrics[sheet->metric].name);
    if (has_column(columns, PART_PEAK, NONE))
        g_string_append(text, "A peak is the largest on any rank. ");
    if (has_column(columns, PART_RANKS, NONE))
        g_string_append(text, "Ranks: how many got there; the others count as zero. ");
}

static void explain_waiting(const struct sheet *sheet, const GArray *columns, GString *text)
{
    uint32_t waiting = profile_find_role(sheet->rows, ROLE_WAIT_TIME);
    if (waiting != NONE && has_column(columns, PART_USUAL, waiting))
        g_string_append(text, "Waiting: the part of a call before its partner was ready. ");
    bool any = false;
    for (unsigned i = 0; i < columns->len; i++)
        any |= is_estimate(sheet, &g_array_index(columns, struct field, i));
    if (any)
        g_string_append(text, "~ marks an estimate; the view waits says how good. ");
}

static void explain_throttling(const struct sheet *sheet, GString *text)
{
    bool any = false;
    for (unsigned i = 0; !any && i < sheet->lines->len; i++)
        any = throttled_calls(sheet->rows, g_array_index(sheet->lines, struct line, i).node);
    if (any)
        g_string_append(text, "The time of a throttled function's untimed_calls is in its caller's "
                              "Self; pmpiprof --throttle 0 times them. ");
}

static bool shows_kind(const struct sheet *sheet, enum node_kind kind)
{
    for (unsigned i = 0; i < sheet->lines->len; i++)
        if (sheet->rows->nodes[g_array_index(sheet->lines, struct line, i).first].kind == kind)
            return true;
    return false;
}

static void explain_frames(const struct sheet *sheet, GString *text)
{
    bool has_timed = shows_kind(sheet, NODE_FUNCTION);
    if (has_timed && !shows_kind(sheet, NODE_FRAME))
        return;
    g_string_append(text, has_timed ? "Functions with no mark [function] " : "Functions ");
    g_string_append(text, sheet->tree.has_samples
                              ? "have the exact time of their MPI calls and regions, and an "
                                "estimate of the rest, from samples. "
                              : "are not timed, and have the time of the rows below them. The code "
                                "before a call may lie outside them; pmpiprof --sample shows "
                                "where. ");
}

static void explain(const struct sheet *sheet, const GArray *columns, const struct page *page)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (sheet->rows->rank_count > 1)
        explain_ranks(sheet, columns, text);
    if (has_column(columns, PART_SHARE, NONE))
        g_string_append_printf(text,
                               profile_is_imported(sheet->listing.profile) ||
                                       sheet->listing.kind == NODE_INTERVAL
                                   ? "Percentages are shares of the run's %s. "
                                   : "Percentages are the main thread's share of the %s between "
                                     "MPI_Init and MPI_Finalize. ",
                               units_time((double)sheet->rows->totals[TOTAL_RUN].max).text);
    if (has_column(columns, PART_USUAL, METRIC_TIME_BEFORE))
        g_string_append(text, "Before: time since the previous MPI call. ");
    explain_waiting(sheet, columns, text);
    if (has_column(columns, PART_VISIT_MEAN, NONE))
        g_string_append(text, "Call mean and the like are of single calls. ");
    if (has_column(columns, PART_PER_SECOND, NONE))
        g_string_append(text, "/s: the count of all ranks over the time of the slowest, in which "
                              "threads add up. ");
    if (sheet->listing.kind == NODE_LOOP)
        g_string_append(text, "A loop's calls are its iterations. ");
    if (has_column(columns, PART_RATE, NONE))
        g_string_append(text, "Rate: of one rank while it is in the call, so it overstates a "
                              "nonblocking one. ");
    for (uint32_t i = 0; i < ratio_count; i++)
        if (has_column(columns, PART_RATIO, i))
            g_string_append_printf(text, "%s: %s. ", ratios[i].heading, ratios[i].meaning);
    explain_throttling(sheet, text);
    if (sheet->tree.rows)
        explain_frames(sheet, text);
    else if (sheet->sample_time != NONE && has_column(columns, PART_USUAL, sheet->sample_time))
        g_string_append(text, "The time of a sampled function is an estimate, from all threads. ");
    if (sheet->has_devices)
        g_string_append(text, "Time on a device is no part of any thread's. ");
    if (text->len)
        page_note(page, "%s", g_strchomp(text->str));
}

static void print_sheet(const struct sheet *sheet, GArray *columns, const struct page *page)
{
    if (sheet->listing.follows) {
        if (!sheet->lines->len && !sheet->folded)
            return;
        page_blank(page);
    }
    if (sheet->lines->len) {
        print_table(sheet, columns, page);
        page_blank(page);
        explain(sheet, columns, page);
    }
    sheet_print_left_out(sheet, page);
    if (sheet->listing.print_ending)
        sheet->listing.print_ending(sheet, page);
}

enum status listing_print(const struct listing *listing, const struct listing_options *options,
                          const struct page *page)
{
    struct sheet sheet;
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(struct field));
    enum status status = sheet_open(&sheet, listing, options);
    if (!status) {
        sheet_choose_rows(&sheet);
        status = choose_columns(&sheet, columns);
    }
    if (!status)
        print_sheet(&sheet, columns, page);
    sheet_clear(&sheet);
    return status;
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
