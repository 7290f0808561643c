/* The summary's words on what the ranks did outside MPI. */
#include "io/text/units.h"
#include "tools/viewer/views/summary_parts.h"

#include <inttypes.h>

static const double least_share = 0.05; /* of the run, on some rank */
static const double least_bytes = 1 << 20;

void summary_print_outside(const struct profile *profile, const struct outside *outside,
                           const struct page *page)
{
    double run = (double)profile->totals[TOTAL_RUN].max;
    if (run < SHORTEST_RUN || outside_most_idle(outside) < least_share * run ||
        threads_worked_meanwhile(outside->most_blocked, outside->thread_cpu_time))
        return;
    bool is_uneven = outside->most_blocked > 1.5 * outside->blocked;
    g_autoptr(GString) text = g_string_new(NULL);
    if (is_uneven)
        g_string_printf(text, "Rank %" PRId32 " was", outside->most_blocked_rank);
    else
        g_string_assign(text, profile->rank_count > 1 ? "Ranks were" : "It was");
    g_string_append_printf(
        text, " blocked outside MPI for %s of the run",
        units_percent(is_uneven ? outside->most_blocked : outside->blocked, run).text);
    if (outside->read + outside->written >= least_bytes && !outside->may_include_messages)
        g_string_append_printf(text, "; the job read %s and wrote %s",
                               units_bytes(outside->read * profile->rank_count).text,
                               units_bytes(outside->written * profile->rank_count).text);
    page_line(page, "%s.%s", text->str,
              profile_frame_time(profile) == NONE ? " pmpiprof --sample shows where." : "");
}

void summary_put_outside(struct json_writer *json, const struct outside *outside)
{
    if (!outside->ranks) {
        json_put_null(json, "outside_mpi");
        return;
    }
    json_open_line(json, "outside_mpi", '{');
    json_put_seconds(json, "cpu_seconds", outside->cpu_time);
    json_put_seconds(json, "blocked_seconds", outside->blocked);
    json_put_seconds(json, "thread_cpu_seconds", outside->thread_cpu_time);
    json_put_real(json, "process_read", outside->read);
    json_put_real(json, "process_written", outside->written);
    json_close(json, '}');
}
