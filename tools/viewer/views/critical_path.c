/* h5-report critical-path: what sets the length of the run. */
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/viewer/views/study_view.h"
#include "tools/viewer/views/views.h"

static const double nearly_whole = 0.9;

static void print_headline(const struct study *study, const struct page *page)
{
    struct figure run = units_time(study->run);
    if (study->scope.one_rank)
        page_styled(page, STYLE_STRONG, "Rank %d has %s of the critical path, %s of the %s run.",
                    study->scope.rank, units_time(study->critical.sum).text,
                    units_percent(study->critical.sum, study->run).text, run.text);
    else if (study->scope.node)
        page_styled(page, STYLE_STRONG, "The critical path of the %s run", run.text);
    else
        page_styled(page, STYLE_STRONG,
                    "Of the %s run, %s is code on the critical path and %s is MPI transfer.",
                    run.text,
                    units_percent(study_calls_sum(study, TALLY_CRITICAL_BEFORE), study->run).text,
                    units_percent(study_calls_sum(study, TALLY_CRITICAL), study->run).text);
    if (study->ideal_run > 0 && !study->scope.one_rank)
        page_line(page, "On a network with no cost, it would take %s%s%s.",
                  units_time(study->ideal_run).text, study->ideal_error > 0 ? " +/- " : "",
                  study->ideal_error > 0 ? units_time(study->ideal_error).text : "");
    study_print_certainty(study, page);
    if (!study->scope.one_rank && study->critical.sum < nearly_whole * study->run)
        page_styled(page, STYLE_WARNING, "The path covers only %s of the run%s.",
                    units_percent(study->critical.sum, study->run).text,
                    profile_is_complete(study->profile) ? "" : ", up to the last call that ended");
    if (study->path_error > 0)
        page_note(page, "A time on the path may be off by %s.", units_time(study->path_error).text);
}

static void print_ranks(const struct study *study, struct list_limits limits,
                        const struct page *page)
{
    const struct path_rank *ranks = (void *)study->path_ranks->data;
    unsigned count = study->path_ranks->len, shown = MIN(count, limits.top);
    if (!count)
        return;
    page_blank(page);
    page_styled(page, STYLE_STRONG, "The path by rank");
    struct table *table = table_create();
    table_add_column(table, "% run", TABLE_NUMBER);
    table_add_column(table, "On path", TABLE_NUMBER);
    table_add_column(table, "Rank", TABLE_NUMBER);
    table_add_column(table, "Host", TABLE_TEXT);
    double rest = study->critical.sum;
    for (const struct path_rank *rank = ranks; rank < ranks + shown; rank++) {
        table_add(table, units_percent(rank->critical, study->run).text);
        table_add(table, units_time(rank->critical).text);
        table_add_format(table, "%d", rank->rank);
        table_add(table, rank->host);
        rest -= rank->critical;
    }
    table_print(table, page);
    table_destroy(table);
    if (shown < count)
        page_note(page, "Folded: %s, with %s in all. To unfold: --all",
                  units_counted(count - shown, "rank").text, units_time(MAX(rest, 0)).text);
}

static void explain(const struct study *study, bool has_regions, const struct page *page)
{
    page_blank(page);
    page_note(page,
              "The critical path is the chain of work and messages that never waits, so only what "
              "is on it can shorten the run.%s%s",
              study->scope.one_rank
                  ? " In all: the rank's time there, on the path or off it."
                  : " Mean: the time there per rank, on the path or off it. Excess: On path less "
                    "Mean, about what spreading or overlapping it could gain, unless other ranks "
                    "run that code before another call. Most on: the "
                    "ranks with the most, of which the first has Max.",
              has_regions ? " A region counts without what is nested in it. Without --trace, its "
                            "time on the path is estimated from the MPI calls around it."
                          : "");
}

static void print_path(const struct study *study, struct list_limits limits,
                       const struct page *page)
{
    if (!study->has_path) {
        page_line(page, "The critical path is not known, because %s. The view waits has what is.",
                  study_why_no_path(study));
        return;
    }
    struct list code = list_make(study, LIST_PATH_CODE, limits);
    struct list calls = list_make(study, LIST_PATH_CALLS, limits);
    struct list regions = list_make(study, LIST_PATH_REGIONS, limits);
    print_headline(study, page);
    study_print_list(&code, "Code on the path", page);
    study_print_list(&regions, "The same code, by region", page);
    study_print_list(&calls, "MPI on the path", page);
    if (!study->scope.one_rank && !study->scope.node)
        print_ranks(study, limits, page);
    explain(study, regions.rows->len > 0, page);
    list_clear(&code);
    list_clear(&calls);
    list_clear(&regions);
}

const struct study_view critical_path_view = {
    "Shows what sets the length of the run: the code and the MPI transfers on the\n"
    "critical path, and the ranks that it runs through.",
    LIST_PATH_CODE, LIST_PATH_REGIONS, print_path, study_put_path};

int critical_path_main(int argc, char **argv)
{
    return study_view_main(&critical_path_view, argc, argv);
}
