#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/compare/print.h"
#include "tools/compare/words.h"

#include <math.h>

enum { FEW_ROWS = 5, MOST_ROWS = 20 };

#define FOLDED_SHARE 0.001

static void print_verdict(const struct diff *diff, const struct page *page)
{
    const struct run *runs = diff->lineup.runs;
    double old = run_time(&runs[OLD]), new = run_time(&runs[NEW]);
    const char *verdict = diff->regression ? "Regression"
                          : diff->trend    ? "Improvement"
                                           : "No regression";
    page_styled(page, diff->regression ? STYLE_WARNING : STYLE_STRONG,
                "%s: %s ran for %s and %s for %s, %s %s%s", verdict, runs[OLD].name,
                units_time(old).text, runs[NEW].name, units_time(new).text,
                units_percent(fabs(new - old), old).text, new > old ? "more" : "less",
                diff->trend || diff->is_slower ? "" : ", which is within the thresholds");
    if (diff->regression && !diff->is_slower)
        page_line(page, "Calls or bytes have grown.");
    g_autoptr(GArray) statements = diff_statements(diff);
    statements_print(statements, page);
}

static void add_where(struct table *table, const struct term *term)
{
    g_autofree char *label = term_label(term);
    table_add(table, label);
}

static void add_remark(struct table *table, const struct change *change)
{
    g_autofree char *verdict = change_verdict(change);
    table_add(table, verdict);
}

static void finish_table(struct table *table, unsigned shown, const struct page *page)
{
    if (shown) {
        page_blank(page);
        table_print(table, page);
    }
    table_destroy(table);
}

/* Returns how many changes it left out. */
static unsigned print_times(const struct diff *diff, bool details, bool all,
                            const struct page *page)
{
    struct table *table = table_create();
    table_add_column(table, "Change", TABLE_NUMBER);
    table_add_column(table, "Old", TABLE_NUMBER);
    table_add_column(table, "New", TABLE_NUMBER);
    table_add_column(table, "Verdict", TABLE_TEXT);
    table_add_column(table, details ? "Within the code" : "Where", TABLE_TEXT);
    double least = FOLDED_SHARE * run_time(&diff->lineup.runs[OLD]);
    unsigned shown = 0, folded = 0;
    for (unsigned i = 0; i < diff->changes->len; i++) {
        const struct change *change = &g_array_index(diff->changes, struct change, i);
        if (part_is_detail(change->term->part) != details)
            continue;
        bool matters = change->trend ? shown < MOST_ROWS
                                     : shown < FEW_ROWS && fabs(change->time) >= least &&
                                           (!details || diff->cause);
        if (!all && !matters) {
            folded += change->time != 0;
            continue;
        }
        table_style_row(table, change->trend ? STYLE_PLAIN : STYLE_FAINT);
        table_add(table, signed_time(change->time).text);
        table_add(table, units_time(change->term->shares[OLD].time).text);
        table_add(table, units_time(change->term->shares[NEW].time).text);
        add_remark(table, change);
        add_where(table, change->term);
        shown++;
    }
    finish_table(table, shown, page);
    return folded;
}

static unsigned print_counts(const struct diff *diff, bool all, const struct page *page)
{
    static const char *const headings[] = {"Old calls", "New calls", "Old bytes", "New bytes"};
    struct table *table = table_create();
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        table_add_column(table, headings[i], TABLE_NUMBER);
    table_add_column(table, "Where", TABLE_TEXT);
    unsigned count = 0;
    for (unsigned i = 0; i < diff->changes->len; i++) {
        const struct change *change = &g_array_index(diff->changes, struct change, i);
        if (!change->counts_changed || (++count > MOST_ROWS && !all))
            continue;
        const struct share *shares = change->term->shares;
        table_add(table, units_count(shares[OLD].calls).text);
        table_add(table, units_count(shares[NEW].calls).text);
        table_add(table, diff->lineup.knows_bytes ? units_count(shares[OLD].bytes).text : "-");
        table_add(table, diff->lineup.knows_bytes ? units_count(shares[NEW].bytes).text : "-");
        add_where(table, change->term);
    }
    finish_table(table, count, page);
    return all || count < MOST_ROWS ? 0 : count - MOST_ROWS;
}

static void print_facts(const struct diff *diff, const struct page *page)
{
    struct table *table = table_create();
    table_add_column(table, "Metadata", TABLE_TEXT);
    table_add_column(table, "Old", TABLE_TEXT);
    table_add_column(table, "New", TABLE_TEXT);
    for (unsigned i = 0; i < diff->facts->len; i++) {
        const struct fact_change *fact = &g_array_index(diff->facts, struct fact_change, i);
        table_add_format(table, "%s%s", fact->scope == FACT_SETTING ? "setting " : "", fact->key);
        for (size_t run = OLD; run <= NEW; run++)
            table_add(table, fact->texts[run] ? fact->texts[run] : "(none)");
    }
    finish_table(table, diff->facts->len, page);
}

void diff_print(const struct diff *diff, bool all, const struct page *page)
{
    print_verdict(diff, page);
    unsigned folded = print_times(diff, false, all, page);
    folded += print_times(diff, true, all, page);
    folded += print_counts(diff, all, page);
    print_facts(diff, page);
    page_blank(page);
    page_note(page, "Times are means over ranks, and a region's is its own, without its children. "
                    "Calls and bytes are sums.");
    if (folded)
        page_note(page, "%s folded; --all unfolds them.",
                  units_counted(folded, "smaller change").text);
}
