/* h5-report waits: who waits where, for whom, and because of which code. */
#include "io/text/safe.h"
#include "io/text/units.h"
#include "tools/viewer/views/study_view.h"
#include "tools/viewer/views/views.h"

enum { MAIN_SITES = 3, NARROWEST_LABEL = 40 };

/* Of a site's waiting: a smaller cause is not named, and a smaller gap in the lists is not told. */
static const double least_part = 0.1;
static const double main_share = 0.01;

static void print_headline(const struct study *study, const struct page *page)
{
    g_autoptr(GString) text = g_string_new(NULL);
    double wait = study->wait.sum / study->ranks, idle = study->final_wait.sum / study->ranks;
    if (study->scope.one_rank)
        g_string_printf(text, "Rank %d waited ", study->scope.rank);
    else
        g_string_append(text, "The mean rank waited ");
    g_string_append(text, units_time(wait).text);
    if (study->wait_error > (study->measured ? 0.001 * study->run * study->ranks : 0))
        g_string_append_printf(text, " +/- %s", units_time(study->wait_error / study->ranks).text);
    g_string_append_printf(text, " in MPI calls, %s of the %s run",
                           units_percent(wait, study->run).text, units_time(study->run).text);
    if (idle >= main_share * study->run)
        g_string_append_printf(text, ", and %s in MPI_Finalize", units_time(idle).text);
    page_styled(page, STYLE_STRONG, "%s.", text->str);
}

/* Prints `start`, the row's label and `end`: on one line if they fit, and else `end` on the next.
 */
static void print_sentence(const struct study *study, const char *start, uint32_t row,
                           const char *end, const struct page *page)
{
    g_autoptr(GString) label = g_string_new(NULL);
    study_label(study, row, label);
    g_autofree char *safe = text_safe(label->str);
    int room = page->width - (int)strlen(start), indent = (int)strspn(start, " ") + 2;
    if (!page->width || text_width(safe) + 1 + (int)strlen(end) <= room) {
        page_line(page, "%s%s %s", start, safe, end);
        return;
    }
    g_autofree char *shortened = text_shorten(safe, MAX(room, NARROWEST_LABEL));
    page_line(page, "%s%s", start, shortened);
    page_line(page, "%*s%s", indent, "", end);
}

static void print_causes(const struct study *study, const struct blame *blame,
                         const struct page *page)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < MIN(blame->cause_count, CAUSES_KEPT); i++) {
        const struct cause *cause = &blame->causes[i];
        if (i && cause->ranks.sum < least_part * blame->listed)
            break;
        g_autofree char *start = g_strdup_printf(
            "  %s is due to the %s ", units_percent(cause->ranks.sum, blame->listed).text,
            cause->is_transfer ? "transfer in" : "code before");
        leaders_label(g_string_assign(text, "on "), &cause->ranks);
        print_sentence(study, start, cause->row, text->str, page);
    }
}

static void print_site(const struct study *study, uint32_t row, const struct page *page)
{
    const struct blame *blame = study->rows[row].blame;
    double wait = study_sum(study, row, TALLY_WAIT);
    double late = study_sum(study, row, TALLY_LATE_RECEIVER);
    g_autoptr(GString) text = g_string_new("waits for ");
    if (blame->peers.count)
        leaders_label(text, &blame->peers);
    else
        g_string_append(text, "ranks that are not known");
    if (late > wait / 2)
        g_string_append(text, " to post the receive");
    print_sentence(study, "", row, text->str, page);
    print_causes(study, blame, page);
    if (blame->listed < (1 - least_part) * wait)
        page_note(page, "  These shares are of the %s of its waiting that the ranks list.",
                  units_percent(blame->listed, wait).text);
}

/* With no limits, every site that has an answer. */
static void print_main_sites(const struct list *sites, struct list_limits limits,
                             const struct page *page)
{
    const struct study *study = sites->study;
    for (unsigned i = 0, shown = 0; i < sites->rows->len; i++) {
        uint32_t row = list_row(sites, i);
        bool is_main = list_leaders(sites, row)->top[0].value >= main_share * study->run ||
                       study_mean(study, row, TALLY_WAIT) >= main_share * study->run;
        if (!study->rows[row].blame ||
            (limits.least_share > 0 && (!is_main || shown == MAIN_SITES)))
            continue;
        if (!shown++) {
            page_blank(page);
            page_styled(page, STYLE_STRONG, "For whom, and why");
        }
        print_site(study, row, page);
    }
}

static void explain(const struct list *sites, const struct list *causes, const struct page *page)
{
    bool several = !sites->study->scope.one_rank;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "Waiting: before the partner was ready%s. Transfer: the rest of the call.",
                    several ? ", as a mean over ranks" : "");
    if (study_list_shows(sites, TALLY_LATE_RECEIVER))
        g_string_append(text, " Late recv: a send waited for its receive.");
    if (causes->rows->len)
        g_string_append(text, " Caused: summed over all ranks that waited; its % run is per rank. "
                              "Before: the code's own time per rank.");
    if (study_list_shows(causes, TALLY_IN_TURN))
        g_string_append(text,
                        " In turn: while they had no such work themselves, as in a pipeline.");
    if (several)
        g_string_append(text, " Most on: the ranks with the most, of which the first has Max.");
    page_blank(page);
    page_note(page, "%s", text->str);
}

static void print_waits(const struct study *study, struct list_limits limits,
                        const struct page *page)
{
    struct list sites = list_make(study, LIST_WAITS, limits);
    struct list causes = list_make(study, LIST_CAUSES, limits);
    print_headline(study, page);
    study_print_certainty(study, page);
    study_print_list(&sites, study->scope.one_rank ? "Where it waits" : "Where ranks wait", page);
    print_main_sites(&sites, limits, page);
    study_print_list(&causes,
                     study->scope.one_rank ? "Its code that makes others wait"
                                           : "The code that makes them wait",
                     page);
    if (!study->scope.node &&
        study->caused_by_transfer >= main_share * study->run * study->profile->rank_count)
        page_line(page, "%s of waiting is due to no code, but to the time that %sMPI calls took.",
                  units_time(study->caused_by_transfer).text, study->scope.one_rank ? "its " : "");
    if (!study->has_path) {
        page_blank(page);
        page_line(page, "The causes are not known, because %s.", study_why_no_path(study));
    }
    if (sites.rows->len || causes.rows->len)
        explain(&sites, &causes, page);
    list_clear(&sites);
    list_clear(&causes);
}

const struct study_view waits_view = {
    "Shows who waits where, for whom, and because of which code. Waiting is the part\n"
    "of an MPI call before its partner was ready; the rest is transfer.",
    LIST_WAITS, LIST_CAUSES, print_waits, study_put_waits};

int waits_main(int argc, char **argv)
{
    return study_view_main(&waits_view, argc, argv);
}
