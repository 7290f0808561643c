/* The report of one rank. */
#include "io/gaps.h"
#include "io/text/safe.h"
#include "io/text/units.h"
#include "tools/analysis/hosts.h"
#include "tools/viewer/views/caveats.h"
#include "tools/viewer/views/gpu_figures.h"
#include "tools/viewer/views/listing.h"
#include "tools/viewer/views/summary_parts.h"

#include <inttypes.h>

/* A job waits for its reports, and no one reads a longer one. */
enum { MOST_UNFOLDED_ROWS = 2000 };
enum { SHOWN_RANGES = 8 };

static void print_positions(const struct rank_view *view, const struct page *page)
{
    if (!view->rank.finished)
        page_styled(page, STYLE_WARNING, "Its data ends before MPI_Finalize.");
    g_autoptr(GString) label = g_string_new(NULL);
    for (uint32_t i = 0; i < view->rank.position_count; i++) {
        const struct position *position = &view->rank.positions[i];
        caveats_label_position(g_string_truncate(label, 0), &view->profile, position);
        page_line(page, "Thread %" PRIu32 " was last seen %s, for %s.", position->thread,
                  label->str, units_time((double)position->nanoseconds).text);
    }
}

static void print_waiting(const struct wait_total *total, const struct page *page)
{
    const char *about = total->measured ? "" : "about ";
    page_line(page, "In those calls it waited %s%s for other ranks.", about,
              units_time((double)total->wait).text);
    if (total->has_path)
        page_line(page, "Its code made others wait %s%s, and it has %s%s of the critical path.",
                  about, units_time((double)total->caused).text, about,
                  units_time((double)total->critical).text);
}

static void print_resources(const struct rank *rank, const struct page *page)
{
    if (!rank->totals[TOTAL_PEAK_RESIDENT])
        return;
    struct cpu_mask cpus = {0};
    for (uint32_t i = 0; i < rank->placement_count; i++) {
        struct cpu_mask own = rank_cpus(rank, rank->placements[i].cpu_set);
        cpu_mask_join(&cpus, &own);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    if (cpu_mask_count(&cpus))
        g_string_printf(text, ", and its threads could use CPU%s ",
                        cpu_mask_count(&cpus) > 1 ? "s" : "");
    label_cpus(text, &cpus, SHOWN_RANGES);
    page_line(page, "Its peak memory was %s%s.",
              units_bytes((double)rank->totals[TOTAL_PEAK_RESIDENT]).text, text->str);
}

/* The tree is made again for each rank. Among thousands of regions, a few paths add little. */
static bool is_worth_unfolding(const struct profile *profile)
{
    enum { NODES_PER_PATH = 20 };
    return summary_has_call_tree(profile) &&
           profile->node_count <=
               MOST_UNFOLDED_ROWS + (uint64_t)NODES_PER_PATH * profile->part_count;
}

static void print_totals(const struct rank *rank, const struct profile *profile,
                         const struct page *page)
{
    double run = (double)rank->totals[TOTAL_RUN], mpi = (double)rank->totals[TOTAL_MPI];
    g_autoptr(GString) text = g_string_new(NULL);
    if (!profile_lacks(profile, GAP_HOSTS))
        g_string_printf(text, " on %s, process %" PRId32, rank->host, rank->pid);
    page_styled(page, STYLE_STRONG, "Rank %" PRId32 " of %" PRIu32 "%s", rank->id,
                profile->job_size, text->str);
    g_string_truncate(text, 0);
    if (!profile_lacks(profile, total_name(TOTAL_MPI)))
        g_string_printf(text, ", and spent %s of it (%s) in MPI", units_percent(mpi, run).text,
                        units_time(mpi).text);
    page_line(page, "It ran %s%sfor %s%s.", rank->executable, *rank->executable ? " " : "",
              units_time(run).text, text->str);
    if (!profile_lacks(profile, total_name(TOTAL_MPI_CALLS)))
        page_line(page, "%s sent %s and received %s.",
                  units_counted(rank->totals[TOTAL_MPI_CALLS], "MPI call").text,
                  units_bytes((double)rank->totals[TOTAL_BYTES_SENT]).text,
                  units_bytes((double)rank->totals[TOTAL_BYTES_RECEIVED]).text);
}

enum status summary_print_rank(const struct rank_view *view, const char *name, bool all,
                               const struct page *page)
{
    const struct rank *rank = &view->rank;
    print_totals(rank, &view->profile, page);
    if (rank->wait_total_count && view->profile.job_size > 1)
        print_waiting(rank->wait_total, page);
    print_resources(rank, page);
    gpu_figures_print_rank(rank, page);
    print_positions(view, page);
    page_blank(page);
    if (!rank->has_rows) {
        page_line(page, "Its tree was not kept, because the job passed the setting max_rows.");
        return STATUS_OK;
    }
    g_autofree char *quoted = text_quote(name);
    g_autofree char *unfold =
        g_strdup_printf("h5-report tree --all --rank %" PRId32 " %s", rank->id, quoted);
    return listing_print(
        &(struct listing){.shape = SHAPE_TREE, .profile = &view->profile, .unfold = unfold},
        &(struct listing_options){.all = all || view->row_count <= MOST_UNFOLDED_ROWS,
                                  .recorded = !is_worth_unfolding(&view->profile)},
        page);
}
