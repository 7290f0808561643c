#include "io/gaps.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/compare/print.h"
#include "tools/compare/words.h"
#include "tools/viewer/views/measures.h"

#include <math.h>

enum { MOST_ROWS = 10 };

static void print_verdict(const struct scaling *scaling, const struct page *page)
{
    const struct point *last = &scaling->points[scaling->lineup.run_count - 1];
    struct figure limit = units_percent(scaling->options.efficiency, 1);
    page_styled(page, STYLE_STRONG, "%s scaling from %s to %s: speed-up %.2f, efficiency %s",
                scaling->options.weak ? "Weak" : "Strong", units_count(scaling->points->ranks).text,
                units_counted(last->ranks, "rank").text, last->speedup,
                units_percent(last->efficiency, 1).text);
    if (scaling->stops_at)
        page_styled(page, STYLE_WARNING, "Efficiency is below %s from %s on.", limit.text,
                    units_counted(scaling->stops_at, "rank").text);
    g_autoptr(GArray) statements = scaling_statements(scaling);
    statements_print(statements, page);
}

static void print_points(const struct scaling *scaling, const struct page *page)
{
    static const char *const headings[] = {"Ranks", "Run", "Speed-up", "Efficiency", "In MPI"};
    struct table *table = table_create();
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        table_add_column(table, headings[i], TABLE_NUMBER);
    table_add_column(table, "Profile", TABLE_TEXT);
    for (size_t i = 0; i < scaling->lineup.run_count; i++) {
        const struct point *point = &scaling->points[i];
        const struct run *run = &scaling->runs[i];
        const struct spread *totals = run->profile->totals;
        table_add(table, units_count(point->ranks).text);
        table_add(table, units_time(run_time(run)).text);
        table_add_format(table, "%.2f", point->speedup);
        table_add(table, units_percent(point->efficiency, 1).text);
        table_add(table, profile_lacks(run->profile, total_name(TOTAL_MPI))
                             ? "-"
                             : units_percent((double)totals[TOTAL_MPI].sum,
                                             measure_whole_run(run->profile))
                                   .text);
        if (point->repeats > 1)
            table_add_format(table, "%s (the fastest of %u)", run->name, point->repeats);
        else
            table_add(table, run->name);
    }
    page_blank(page);
    table_print(table, page);
    table_destroy(table);
}

static void add_loss(struct table *table, const struct scaling *scaling, const struct loss *loss)
{
    table_add_format(table, "%s%s%s", loss->time < 0 ? "-" : "", units_time(ABS(loss->time)).text,
                     loss->is_guess ? "?" : "");
    if (scaling->waiting_matters)
        table_add(table, loss->caused >= 1 ? units_time(loss->caused).text : "-");
    table_add(table, loss->stops_at ? units_count(loss->stops_at).text : "-");
    for (size_t run = 0; run < scaling->lineup.run_count; run++)
        table_add(table, units_time(loss->term->shares[run].time).text);
    g_autofree char *label = term_label(loss->term);
    table_add(table, label);
}

/* What loses more than a term that stops matters too, though it is large enough not to stop. */
static double least_shown(const struct scaling *scaling)
{
    for (unsigned i = scaling->losses->len; i-- > 0;)
        if (g_array_index(scaling->losses, struct loss, i).stops_at)
            return g_array_index(scaling->losses, struct loss, i).time;
    return INFINITY;
}

/* Returns how many rows it printed. */
static unsigned print_losses(const struct scaling *scaling, bool details, bool all,
                             const struct page *page)
{
    struct table *table = table_create();
    size_t count = scaling->lineup.run_count;
    table_add_column(table, "Lost", TABLE_NUMBER);
    if (scaling->waiting_matters)
        table_add_column(table, "Awaited", TABLE_NUMBER);
    table_add_column(table, "Stops at", TABLE_NUMBER);
    for (size_t run = 0; run < count; run++) {
        struct figure ranks = units_counted(scaling->points[run].ranks, "rank");
        if (run == 0 || run == count - 1)
            table_add_column(table, ranks.text, TABLE_NUMBER);
        else
            table_add_optional_column(table, ranks.text, TABLE_NUMBER, (int)(count - run));
    }
    table_add_column(table, details ? "Within the code" : "Where", TABLE_TEXT);
    unsigned shown = 0;
    double least = least_shown(scaling);
    for (unsigned i = 0; i < scaling->losses->len && (all || shown < MOST_ROWS); i++) {
        const struct loss *loss = &g_array_index(scaling->losses, struct loss, i);
        if (part_is_detail(loss->term->part) == details && (all || loss->time >= least)) {
            add_loss(table, scaling, loss);
            shown++;
        }
    }
    if (shown) {
        page_blank(page);
        table_print(table, page);
    }
    table_destroy(table);
    return shown;
}

void scaling_print(const struct scaling *scaling, bool all, const struct page *page)
{
    print_verdict(scaling, page);
    print_points(scaling, page);
    unsigned shown = print_losses(scaling, false, all, page);
    shown += print_losses(scaling, true, all, page);
    page_blank(page);
    if (shown)
        page_note(
            page,
            "Lost is the time beyond perfect scaling in the largest run. %sA node stops at the "
            "ranks from which its efficiency stays below %s. Times are means over ranks, and "
            "a region's is its own, without its children.",
            scaling->waiting_matters ? "Waiting counts for the code that causes it, as Awaited, "
                                       "and not for the call that waits. "
                                     : "",
            units_percent(scaling->options.efficiency, 1).text);
    else
        page_note(page, "No node stops scaling.");
    if (shown < scaling->losses->len)
        page_note(page, "%s folded; --all unfolds them.",
                  units_counted(scaling->losses->len - shown, "other row").text);
}
