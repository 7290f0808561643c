/* h5-report sizes: histograms of message sizes. */
#include "io/gaps.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/caveats.h"
#include "tools/viewer/views/sheet_rows.h"
#include "tools/viewer/views/views.h"

#include <math.h>

enum { LONGEST_BAR = 30, USUAL_SITES = 10 };

static void print_histogram(const uint64_t *sizes, const struct page *page)
{
    double total = 0, most = 0;
    for (int size = 0; size < SIZE_CLASSES; size++) {
        total += (double)sizes[size];
        most = MAX(most, (double)sizes[size]);
    }
    struct table *table = table_create();
    table_add_column(table, "", TABLE_TEXT);
    table_add_column(table, "", TABLE_NUMBER);
    table_add_column(table, "", TABLE_NUMBER);
    table_add_column(table, "", TABLE_TEXT);
    for (int size = 0; size < SIZE_CLASSES; size++) {
        if (!sizes[size])
            continue;
        g_autofree char *bar =
            g_strnfill((gsize)ceil((double)sizes[size] / most * LONGEST_BAR), '#');
        table_add_format(table, "  %-16s", units_size_class(size).text);
        table_add_format(table, "%11s", units_count(sizes[size]).text);
        table_add_format(table, "%6s", units_percent((double)sizes[size], total).text);
        table_add(table, bar);
    }
    table_print(table, page);
    table_destroy(table);
    page_blank(page);
}

static void print_site(const struct sheet *sheet, uint32_t site, const struct page *page)
{
    static const char *const verbs[] = {"sent", "received", "written", "read"};
    g_autoptr(GString) label = g_string_new(NULL);
    sheet_label(sheet, site, label);
    page_styled(page, STYLE_STRONG, "%s", label->str);
    g_string_printf(label, "  %s calls",
                    units_count(profile_spread(sheet->rows, METRIC_CALLS, site).sum).text);
    for (uint32_t i = 0; i < COUNT_OF(verbs); i++) {
        double bytes = (double)profile_spread(sheet->rows, METRIC_BYTES_SENT + i, site).sum;
        if (bytes > 0)
            g_string_append_printf(label, ", %s %s", units_bytes(bytes).text, verbs[i]);
    }
    page_line(page, "%s, %s per rank", label->str,
              units_time(spread_mean(profile_spread(sheet->rows, METRIC_TIME, site),
                                     sheet->rows->rank_count))
                  .text);
    print_histogram(sheet->rows->nodes[site].sizes, page);
}

static void print_sites(const struct sheet *sheet, uint32_t most, const struct page *page)
{
    uint32_t count = 0;
    for (unsigned i = 0; i < sheet->lines->len; i++) {
        uint32_t site = g_array_index(sheet->lines, struct line, i).node;
        if (sheet->rows->nodes[site].sizes && count++ < most)
            print_site(sheet, site, page);
    }
    if (!count)
        page_line(page, "No call site %s messages.",
                  sheet->options->filters ? "that matches the filter has" : "has");
    else
        page_note(page, "Each row has the messages of all ranks, and their share of the site's.");
    if (count > most)
        page_note(page, "Folded: %s. To unfold: --all", units_counted(count - most, "site").text);
}

static enum status show(struct profile_file *file, const char *name, void *context)
{
    const struct listing_options *asked = context;
    const struct page page = page_of(stdout);
    if (profile_is_imported(profile_file_profile(file))) {
        page_line(&page, "A .cali file does not hold the sizes of messages.");
        return STATUS_OK;
    }
    const struct profile *profile = profile_file_profile(file);
    const struct listing_options options = {
        .sort = asked->sort ? asked->sort : "calls", .filters = asked->filters, .all = TRUE};
    int32_t most = asked->all ? INT32_MAX : USUAL_SITES;
    if (command_number("--top", asked->top, 1, &most))
        return STATUS_BAD_INPUT;
    struct sheet sheet;
    enum status status =
        sheet_open(&sheet, &(struct listing){.shape = SHAPE_SITES, .profile = profile}, &options);
    if (!status) {
        sheet_choose_rows(&sheet);
        print_sites(&sheet, (uint32_t)most, &page);
        caveats_print(profile, name, &page);
    }
    sheet_clear(&sheet);
    return status;
}

int sizes_main(int argc, char **argv)
{
    struct listing_options options = {0};
    const GOptionEntry entries[] = {
        {"sort", 's', 0, G_OPTION_ARG_FILENAME, &options.sort,
         "Sort sites by a metric or by name, not by calls", "KEY"},
        {"filter", 'f', 0, G_OPTION_ARG_FILENAME_ARRAY, &options.filters,
         "Show the sites whose label holds TEXT; can be repeated", "TEXT"},
        {"top", 'n', 0, G_OPTION_ARG_FILENAME, &options.top, "Show N sites, not 10", "N"},
        {"all", 'a', 0, G_OPTION_ARG_NONE, &options.all, "Show every site", NULL},
        {0},
    };
    return command_show("Shows a histogram of message sizes for each call site, over all ranks.",
                        entries, argc, argv, show, &options);
}
