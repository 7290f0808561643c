#include "tools/compare/words.h"

#include "io/gaps.h"
#include "io/text/safe.h"
#include "tools/compare/device_work.h"

#include <math.h>

#define LEAST_MEMORY_CHANGE 0.05
#define LEAST_DEVICE_CHANGE 0.01 /* of the last run */

enum { WIDEST_KERNEL = 60 };

static void clear_statement(void *statement)
{
    g_free(((struct statement *)statement)->text);
}

static GArray *no_statements(void)
{
    GArray *statements = g_array_new(FALSE, FALSE, sizeof(struct statement));
    g_array_set_clear_func(statements, clear_statement);
    return statements;
}

/* Takes over `text`. */
static void state(GArray *statements, const char *heading, GString *text)
{
    g_array_append_vals(statements, &(struct statement){heading, g_string_free(text, FALSE)}, 1);
}

static GString *start_with(const struct term *term)
{
    g_autofree char *label = term_label(term);
    return g_string_new(label);
}

struct figure signed_time(double nanoseconds)
{
    struct figure figure;
    g_snprintf(figure.text, sizeof figure.text, "%s%s", nanoseconds < 0 ? "-" : "+",
               units_time(fabs(nanoseconds)).text);
    return figure;
}

/* Without the change in its own waiting. */
static double own_change(const struct change *change)
{
    return share_work(&change->term->shares[NEW]) - share_work(&change->term->shares[OLD]);
}

/* Whether its own time matters less than the waiting that it causes. */
static bool acts_through_waiting(const struct change *change)
{
    return change->trend && fabs(change->caused) > fabs(own_change(change)) &&
           change->caused * (change->trend == TREND_SLOWER ? 1 : -1) > 0;
}

/* Whether its own time goes against the run's trend, so that only the waiting for it explains that.
 */
static bool goes_against(const struct change *change, const struct diff *diff)
{
    double direction = diff->trend == TREND_FASTER ? -1 : 1;
    return own_change(change) * direction < 0 && change->caused * direction > 0;
}

static const char *trend_in_words(const struct change *change)
{
    bool slower = change->trend == TREND_SLOWER;
    if (change->shift != 0)
        return slower ? "less even" : "more even";
    if (change->by_waiting)
        return slower ? "delays more" : "delays less";
    return trend_words[change->trend];
}

char *change_verdict(const struct change *change)
{
    const struct share *old = &change->term->shares[OLD], *new = &change->term->shares[NEW];
    bool comes_or_goes = (old->node == NONE) != (new->node == NONE);
    if (change->trend && change->waiting)
        return g_strdup("waiting");
    if (comes_or_goes && old->moved == 0)
        return g_strdup(old->node == NONE ? "new" : "gone");
    if (comes_or_goes && !change->trend)
        return g_strdup("moved");
    if (change->rank >= 0)
        return g_strdup_printf("%s, rank %d", trend_in_words(change), change->rank);
    return g_strconcat(trend_in_words(change), change->is_guess ? "?" : "", NULL);
}

static void state_cause(GArray *statements, const char *heading, const struct change *change,
                        const struct diff *diff)
{
    if (!change)
        return;
    GString *text = start_with(change->term);
    if (change->shift != 0) {
        g_string_append_printf(text, ", %s: %s on the slowest rank", trend_in_words(change),
                               signed_time(change->shift).text);
        if (change->rank >= 0)
            g_string_append_printf(text, ", rank %d", change->rank);
    } else {
        g_string_append_printf(text, ", %s per rank", signed_time(own_change(change)).text);
        bool is_against = !acts_through_waiting(change) && goes_against(change, diff);
        if (is_against || acts_through_waiting(change))
            g_string_append_printf(text, ", and %s%s of waiting for it",
                                   change->is_guess ? "perhaps " : "",
                                   signed_time(change->caused).text);
        if (change->rank >= 0 && !is_against)
            g_string_append_printf(text, ", most of all on rank %d", change->rank);
    }
    state(statements, heading, text);
}

/* The waiting that a comparison is about, and the call that has the most of it. */
static void state_effect(GArray *statements, const char *amount, const struct term *call)
{
    g_autofree char *label = call ? term_label(call) : g_strdup("MPI_Finalize");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s of waiting per rank, most of all in %s", amount, label);
    state(statements, "Effect", text);
}

static void state_inference(GArray *statements, const struct lineup *lineup)
{
    for (size_t run = 0; run < lineup->run_count; run++) {
        enum evidence evidence = evidence_of(lineup->runs[run].profile);
        if (evidence == EVIDENCE_PATH || evidence != lineup->evidence)
            continue;
        GString *text = g_string_new(lineup->runs[run].name);
        g_string_append(text,
                        evidence == EVIDENCE_TOTALS
                            ? " has no wait_time, so waiting and its causes are inferred."
                            : " has no critical path, so the causes of waiting are inferred.");
        state(statements, "Note", text);
        return;
    }
}

/* One profile may have time in MPI calls that another counts in the regions around them. */
static void state_gaps(GArray *statements, const struct lineup *lineup)
{
    const struct run *without = NULL, *bounded = NULL;
    bool some_has_mpi = false;
    for (const struct run *run = lineup->runs; run < lineup->runs + lineup->run_count; run++) {
        bool lacks = profile_lacks(run->profile, total_name(TOTAL_MPI));
        without = lacks ? run : without;
        some_has_mpi |= !lacks;
        bounded = spread_has_range(run->profile->totals[TOTAL_RUN]) ? bounded : run;
    }
    if (without && some_has_mpi)
        state(statements, "Note",
              g_string_append(g_string_new(without->name),
                              " has no MPI calls, so their time is in its regions."));
    if (bounded)
        state(statements, "Note",
              g_string_append(g_string_new(bounded->name),
                              " has only statistics over ranks, so its longest run may be longer "
                              "than shown, and no rank is named."));
}

static void state_shared_cores(GArray *statements, const struct lineup *lineup)
{
    for (size_t i = 0; i < lineup->run_count; i++) {
        const struct run *run = &lineup->runs[i];
        if (!run_shared_cores(run))
            continue;
        GString *text = g_string_new(NULL);
        g_string_printf(
            text,
            "in %s, waiting for a core held up work for %s of the run, so its times are not "
            "reliable. Measure again with a free core for each rank and thread.",
            run->name, units_percent(run->core_delay, run_time(run)).text);
        state(statements, "Shared cores", text);
    }
}

/* Memory never decides the verdict. */
static void state_memory(GArray *statements, const struct run *runs)
{
    struct spread old = runs[OLD].profile->totals[TOTAL_PEAK_RESIDENT];
    struct spread new = runs[NEW].profile->totals[TOTAL_PEAK_RESIDENT];
    if (!old.max || !new.max)
        return;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s on rank %d before, and %s on rank %d now",
                    units_bytes((double)old.max).text, old.max_rank,
                    units_bytes((double)new.max).text, new.max_rank);
    double change = fabs((double)new.max - (double)old.max);
    if (change >= LEAST_MEMORY_CHANGE * (double)old.max)
        g_string_append_printf(text, ", %s %s", units_percent(change, (double)old.max).text,
                               new.max > old.max ? "more" : "less");
    state(statements, "Peak memory", text);
}

static void append_work(GString *text, const char *before, const struct work_change *change)
{
    g_autofree char *name = text_shorten(change->name, WIDEST_KERNEL);
    g_string_append_printf(text, "%s%s from %s to %s", before, name,
                           units_time(change->times[0]).text, units_time(change->times[1]).text);
}

/* A .cali file may leave a GPU's work out, count copies as kernels, and name them in its own way.
 */
static void state_imported_work(GArray *statements, const struct device_work *work)
{
    struct work_change all = {.name = "kernels and copies"};
    for (size_t i = 0; i < COUNT_OF(all.times); i++)
        all.times[i] = work->kernels.times[i] + work->copies.times[i];
    if (all.times[0] > 0 && all.times[1] > 0) {
        GString *text = g_string_new(NULL);
        append_work(text, "", &all);
        state(statements, "On GPUs", g_string_append(text, " per rank"));
    }
}

/* `scale` is what perfect scaling would make of the first run's times; or 0 in a diff. */
static void state_devices(GArray *statements, const struct lineup *lineup, double scale)
{
    const struct run *last = &lineup->runs[lineup->run_count - 1];
    struct device_work work = device_work_compare(lineup->runs->profile, last->profile);
    if (profile_is_imported(lineup->runs->profile) || profile_is_imported(last->profile)) {
        state_imported_work(statements, &work);
    } else if (work.count) {
        GString *text = g_string_new(NULL);
        append_work(text, "", &work.kernels);
        append_work(text, " per rank, and ", &work.copies);
        bool is_diff = scale == 0;
        scale = is_diff ? 1 : scale;
        const struct work_change *largest = device_work_largest(&work, scale, is_diff);
        if (largest && fabs(largest->times[1] - scale * largest->times[0]) >=
                           LEAST_DEVICE_CHANGE * run_time(last))
            append_work(text, is_diff ? ". The largest change: " : ". The largest loss: ", largest);
        state(statements, "On GPUs", text);
    }
    g_free(work.by_name);
}

GArray *diff_statements(const struct diff *diff)
{
    GArray *statements = no_statements();
    state_cause(statements, "Largest cause", diff->cause, diff);
    state_cause(statements, "Within that", diff->detail, diff);
    if (diff->waiting_trend) {
        state_effect(statements, signed_time(diff->waiting.time).text, diff->waiting.call);
        state_inference(statements, &diff->lineup);
    }
    state_devices(statements, &diff->lineup, 0);
    state_gaps(statements, &diff->lineup);
    state_shared_cores(statements, &diff->lineup);
    state_memory(statements, diff->lineup.runs);
    return statements;
}

static void state_loss(GArray *statements, const char *heading, const struct loss *loss)
{
    if (!loss)
        return;
    GString *text = start_with(loss->term);
    g_string_append_printf(text, ", %s%s per rank", loss->is_guess ? "perhaps " : "",
                           units_time(loss->time).text);
    if (loss->caused > loss->time / 4) {
        g_string_append_printf(text, ", with %s of waiting for it", units_time(loss->caused).text);
        if (loss->rank >= 0)
            g_string_append_printf(text, " on rank %d", loss->rank);
    }
    state(statements, heading, text);
}

GArray *scaling_statements(const struct scaling *scaling)
{
    GArray *statements = no_statements();
    state_loss(statements, "Largest loss", scaling->cause);
    state_loss(statements, "Within that", scaling->detail);
    if (scaling->waiting_matters) {
        state_effect(statements, units_time(scaling->waiting.time).text, scaling->waiting.call);
        state_inference(statements, &scaling->lineup);
    }
    const struct point *last = &scaling->points[scaling->lineup.run_count - 1];
    state_devices(statements, &scaling->lineup,
                  scaling->options.weak ? 1 : (double)scaling->points->ranks / last->ranks);
    state_gaps(statements, &scaling->lineup);
    state_shared_cores(statements, &scaling->lineup);
    return statements;
}

void statements_print(const GArray *statements, const struct page *page)
{
    for (unsigned i = 0; i < statements->len; i++) {
        const struct statement *statement = &g_array_index(statements, struct statement, i);
        page_line(page, "%s: %s", statement->heading, statement->text);
    }
}
