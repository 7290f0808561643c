/* h5-report memory: each rank's peak, and whether it keeps growing. */
#include "io/gaps.h"
#include "io/rank_walk.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/analysis/growth.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/caveats.h"
#include "tools/viewer/views/resources.h"
#include "tools/viewer/views/views.h"

#include <math.h>

enum { MOST_ROWS = 32 };

struct footprint {
    int32_t rank;
    const char *host;
    double peak, last; /* NaN if not measured */
    struct growth growth;
};

static struct footprint footprint_of(const struct rank *rank)
{
    uint64_t peak = rank->totals[TOTAL_PEAK_RESIDENT];
    struct footprint footprint = {rank->id, g_intern_string(rank->host), peak ? (double)peak : NAN,
                                  .last = NAN};
    for (uint32_t i = 0; i < rank->bin_count; i++)
        if (rank->bins[i].anonymous != NOT_MEASURED)
            footprint.last = (double)rank->bins[i].anonymous;
    if (!growth_find(rank, &footprint.growth))
        footprint.growth = (struct growth){0};
    return footprint;
}

static int by_weight(const void *left, const void *right)
{
    const struct footprint *a = left, *b = right;
    int order = COMPARE(b->growth.to - b->growth.from, a->growth.to - a->growth.from);
    return order ? order : COMPARE(fmax(b->peak, 0), fmax(a->peak, 0));
}

static void add_row(struct table *table, const struct footprint *footprint)
{
    const struct growth *growth = &footprint->growth;
    table_add_format(table, "%d", footprint->rank);
    table_add(table, footprint->host);
    table_add(table, units_bytes(footprint->peak).text);
    table_add(table, units_bytes(footprint->last).text);
    if (growth->to > 0)
        table_add_format(table, "from %s at %s to %s, by %s", units_bytes(growth->from).text,
                         units_time(growth->since).text, units_bytes(growth->to).text,
                         units_rate(growth->to - growth->from, growth->until - growth->since).text);
    else
        table_add(table, isnan(footprint->last) ? "-" : "no");
}

static void print_table(const GArray *footprints, bool all, const struct page *page)
{
    unsigned shown = all ? footprints->len : MIN(footprints->len, MOST_ROWS);
    struct table *table = table_create();
    table_add_column(table, "Rank", TABLE_NUMBER);
    table_add_optional_column(table, "Host", TABLE_TEXT, 2);
    table_add_column(table, "Peak", TABLE_NUMBER);
    table_add_optional_column(table, "Last", TABLE_NUMBER, 1);
    table_add_column(table, "Keeps growing", TABLE_TEXT);
    for (unsigned i = 0; i < shown; i++)
        add_row(table, &g_array_index(footprints, struct footprint, i));
    table_print(table, page);
    table_destroy(table);
    page_blank(page);
    page_note(page, "Peak: the most resident memory. The other columns leave out mapped files, "
                    "shared memory and the profiler's records. Over time: h5-report history "
                    "--metric anonymous");
    if (shown < footprints->len)
        page_note(page, "Folded: %s with less. To unfold: --all",
                  units_counted(footprints->len - shown, "rank").text);
}

static enum status print_ranks(struct profile_file *file, bool all, const struct page *page)
{
    const struct profile *profile = profile_file_profile(file);
    if (profile_lacks(profile, GAP_RANKS) ||
        profile_lacks(profile, total_name(TOTAL_PEAK_RESIDENT))) {
        page_line(page, "This .cali file does not hold each rank's memory.");
        return STATUS_OK;
    }
    if (!profile->totals[TOTAL_PEAK_RESIDENT].max) {
        page_line(page, "This profile has no figures of memory: it is from an earlier release, or "
                        "/proc could not be read.");
        return STATUS_OK;
    }
    g_autoptr(GArray) footprints = g_array_new(FALSE, FALSE, sizeof(struct footprint));
    struct rank_walk walk = rank_walk_all(file, RANK_BINS);
    while (rank_walk_next(&walk)) {
        struct footprint footprint = footprint_of(&walk.rank);
        g_array_append_val(footprints, footprint);
    }
    enum status status = rank_walk_end(&walk);
    if (status)
        return status;
    g_array_sort(footprints, by_weight);
    print_table(footprints, all, page);
    return STATUS_OK;
}

enum status memory_print(struct profile_file *file, const struct page *page)
{
    return print_ranks(file, false, page);
}

static enum status show(struct profile_file *file, const char *name, void *all)
{
    const struct page page = page_of(stdout);
    enum status status = print_ranks(file, *(gboolean *)all, &page);
    if (!status)
        caveats_print(profile_file_profile(file), name, &page);
    return status;
}

int memory_main(int argc, char **argv)
{
    gboolean all = FALSE;
    const GOptionEntry entries[] = {
        {"all", 'a', 0, G_OPTION_ARG_NONE, &all, "Show every rank, past 32 too", NULL},
        {0},
    };
    return command_show("Shows each rank's peak of memory, and whether it keeps growing. The "
                        "largest come first.",
                        entries, argc, argv, show, &all);
}
