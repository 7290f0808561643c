/* One rank's bins. */
#include "io/text/labels.h"
#include "io/text/table.h"
#include "tools/analysis/pace.h"
#include "tools/viewer/views/history_parts.h"

#include <inttypes.h>
#include <math.h>

static bool has_column(const struct rank *rank, enum gauge_id gauge)
{
    bool any = gauge_is_usual(gauge);
    for (uint32_t i = 0; !any && gauge != GAUGE_USEFUL && i < rank->bin_count; i++) {
        const struct bin *bin = &rank->bins[i];
        uint64_t least = gauges[gauge].unit == UNIT_NANOSECONDS ? bin->duration / 20 : 0;
        any = gauge_amount(gauge, bin) != NOT_MEASURED && gauge_amount(gauge, bin) > least;
    }
    return any;
}

static struct figure figure_of(enum gauge_id gauge, const struct bin *bin)
{
    uint64_t amount = gauge_amount(gauge, bin);
    if (amount == NOT_MEASURED)
        return units_bytes(NAN);
    return gauges[gauge].unit == UNIT_NANOSECONDS
               ? units_percent((double)amount, (double)bin->duration)
               : units_value(gauges[gauge].unit, amount);
}

/* `*next` moves through the rank's code, in which each bin's longest comes first. */
static void add_code(struct table *table, const struct rank *rank, const struct profile *profile,
                     uint32_t bin, uint32_t *next)
{
    g_autoptr(GString) label = g_string_new(NULL);
    while (*next < rank->bin_code_count && rank->bin_code[*next].bin < bin)
        ++*next;
    if (*next < rank->bin_code_count && rank->bin_code[*next].bin == bin)
        label_apart(label, profile, bin_code_call(&rank->bin_code[*next]));
    table_add(table, label->str);
}

static void print_bins(const struct rank *rank, const struct profile *profile,
                       const struct page *page)
{
    bool shown[GAUGE_COUNT];
    struct table *table = table_create();
    table_add_column(table, "From", TABLE_NUMBER);
    table_add_optional_column(table, "For", TABLE_NUMBER, 2);
    table_add_column(table, "Work/call", TABLE_NUMBER);
    for (enum gauge_id gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        shown[gauge] = has_column(rank, gauge);
        if (shown[gauge])
            table_add_optional_column(table, gauges[gauge].heading, TABLE_NUMBER,
                                      gauges[gauge].order);
    }
    table_add_column(table, "Most work before", TABLE_TEXT);
    for (uint32_t i = 0, code = 0; i < rank->bin_count; i++) {
        const struct bin *bin = &rank->bins[i];
        double calls = (double)bin_steady_calls(bin);
        table_add(table, units_time((double)bin->start).text);
        table_add(table, units_time((double)bin->duration).text);
        table_add(table, units_time(calls > 0 ? (double)bin_work(bin) / calls : NAN).text);
        for (enum gauge_id gauge = 0; gauge < GAUGE_COUNT; gauge++)
            if (shown[gauge])
                table_add(table, figure_of(gauge, bin).text);
        add_code(table, rank, profile, i, &code);
    }
    table_print(table, page);
    table_destroy(table);
}

static void print_slowdown(const struct rank *rank, const struct profile *profile,
                           const struct page *page)
{
    struct slowdown slowdown;
    if (!pace_find_slowdown(rank, &slowdown) || !slowdown_is_marked(&slowdown))
        return;
    g_autoptr(GString) code = g_string_new(NULL);
    if (slowdown.node != NONE)
        label_apart(code, profile, slowdown.node);
    g_autofree char *text = slowdown_text(&slowdown, rank->id, code->str);
    page_note(page, "%s Against the earlier pace, it works %s longer, and takes %s longer.", text,
              units_time(slowdown.extra_work).text, units_time(slowdown.extra_time).text);
    page_blank(page);
}

void history_print_rank(const struct rank *rank, const struct profile *profile,
                        const struct page *page)
{
    page_styled(page, STYLE_STRONG, "Rank %" PRId32 " over its run of %s", rank->id,
                units_time((double)rank->totals[TOTAL_RUN]).text);
    print_bins(rank, profile, page);
    page_blank(page);
    print_slowdown(rank, profile, page);
    page_note(page,
              "Work/call: the time outside MPI for each call that is no poll. Written and Read "
              "are all of the process's files, pipes and sockets.");
}
