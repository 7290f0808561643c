/* h5-report threads: OpenMP's parallel regions and locks. */
#include "io/text/labels.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/analysis/findings.h"
#include "tools/analysis/teams.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/caveats.h"
#include "tools/viewer/views/resources.h"
#include "tools/viewer/views/thread_figures.h"
#include "tools/viewer/views/views.h"

#include <inttypes.h>

enum { USUAL_ROWS = 15 };

enum order { BY_TIME, BY_IMBALANCE, BY_LOCKS, BY_SERIAL };
static const char *const orders[] = {"time", "imbalance", "locks", "serial"};

struct request {
    char *sort, *top;
    gboolean all;
};

static double key_of(const struct team_site *site, size_t order)
{
    const double keys[] = {[BY_TIME] = site->time,
                           [BY_IMBALANCE] = site->imbalance,
                           [BY_LOCKS] = site->lock_delay,
                           [BY_SERIAL] = site->serial_before};
    return keys[order];
}

static int largest_first(const void *left, const void *right, void *order)
{
    return COMPARE(key_of(right, *(size_t *)order), key_of(left, *(size_t *)order));
}

static void add_place(struct table *table, const struct profile *profile,
                      const struct team_site *site)
{
    g_autoptr(GString) label = g_string_new(NULL);
    label_node(label, profile, site->node);
    table_add(table, label->str);
}

static void print_regions(const struct profile *profile, const GArray *sites, unsigned most,
                          const struct page *page)
{
    static const char *const headings[] = {"Time", "Imbalance", "Locks", "Serial before"};
    struct table *table = table_create();
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        table_add_column(table, headings[i], TABLE_NUMBER);
    table_add_optional_column(table, "Threads", TABLE_NUMBER, 2);
    table_add_optional_column(table, "Calls", TABLE_NUMBER, 1);
    table_add_column(table, "Parallel region", TABLE_TEXT);
    for (unsigned i = 0; i < MIN(sites->len, most); i++) {
        const struct team_site *site = &g_array_index(sites, struct team_site, i);
        for (size_t order = 0; order < COUNT_OF(headings); order++)
            table_add(table, key_of(site, order) ? units_time(key_of(site, order)).text : "");
        table_add_format(table, "%" PRIu64, site->threads);
        table_add(table, units_count(site->calls).text);
        add_place(table, profile, site);
    }
    table_finish(table, sites->len, most, "region", page);
    page_note(page, "Times are means per rank, and calls are totals. Imbalance and Locks: how much "
                    "longer uneven work and waits for locks made the region. Serial before: time "
                    "on one thread since the previous region, outside MPI.");
}

static void print_locks(const struct profile *profile, unsigned most, const struct page *page)
{
    g_autoptr(GArray) locks = teams_list_locks(profile);
    if (!locks->len)
        return;
    page_blank(page);
    struct table *table = table_create();
    table_add_column(table, "Waiting", TABLE_NUMBER);
    table_add_column(table, "Waits", TABLE_NUMBER);
    table_add_column(table, "Lock", TABLE_TEXT);
    for (unsigned i = 0; i < MIN(locks->len, most); i++) {
        const struct team_site *lock = &g_array_index(locks, struct team_site, i);
        table_add(table, units_time(lock->time).text);
        table_add(table, units_count(lock->calls).text);
        add_place(table, profile, lock);
    }
    table_finish(table, locks->len, most, "lock", page);
    page_note(page, "Waiting is the sum over a rank's threads.");
}

static void print_all(const struct profile *profile, const struct thread_efficiency *job,
                      size_t order, unsigned most, const struct page *page)
{
    if (job->is_known) {
        thread_figures_print(job, page);
        page_line(page, "Outside MPI, the mean rank spends %s on %.3g threads and %s on one.",
                  units_time(job->parallel).text, job->threads, units_time(job->serial).text);
        page_blank(page);
    }
    g_autoptr(GArray) sites = teams_list(profile);
    g_array_sort_with_data(sites, largest_first, &order);
    if (sites->len)
        print_regions(profile, sites, most, page);
    else
        page_line(page, "No OpenMP parallel region was recorded.");
    print_locks(profile, most, page);
}

void threads_print(const struct profile *profile, const struct analysis *analysis, unsigned rows,
                   const struct page *page)
{
    print_all(profile, &analysis->thread_efficiency, BY_TIME, rows, page);
}

static enum status show(struct profile_file *file, const char *name, void *context)
{
    const struct request *request = context;
    const struct page page = page_of(stdout);
    const struct profile *profile = profile_file_profile(file);
    size_t order = BY_TIME;
    int32_t most = request->all ? INT32_MAX : USUAL_ROWS;
    if (command_number("--top", request->top, 1, &most) ||
        (request->sort && command_choose("key", request->sort, orders, COUNT_OF(orders), &order)))
        return STATUS_BAD_INPUT;
    struct analysis analysis;
    enum status status = analysis_make(&analysis, file);
    if (!status) {
        print_all(profile, &analysis.thread_efficiency, order, (unsigned)most, &page);
        caveats_print(profile, name, &page);
    }
    analysis_clear(&analysis);
    return status;
}

int threads_main(int argc, char **argv)
{
    struct request request = {0};
    const GOptionEntry entries[] = {
        {"sort", 's', 0, G_OPTION_ARG_FILENAME, &request.sort,
         "Sort regions by time, imbalance, locks or serial", "KEY"},
        {"top", 'n', 0, G_OPTION_ARG_FILENAME, &request.top, "Show N rows, not 15", "N"},
        {"all", 'a', 0, G_OPTION_ARG_NONE, &request.all, "Show every row", NULL},
        {0},
    };
    return command_show(
        "Shows OpenMP's efficiencies, what each parallel region loses to imbalance\n"
        "and to locks, the serial code before it, and the waits at each lock.",
        entries, argc, argv, show, &request);
}
