#include "tools/compare/diff.h"

#include "io/gaps.h"
#include "io/text/labels.h"
#include "io/text/units.h"
#include "tools/compare/rebook.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A count of samples varies by about its square root. */
enum { SAMPLE_DEVIATIONS = 3 };

/* Another split of the work changes calls and bytes a little, by up to this share. */
static const double same_work = 0.1;

static enum trend trend_of(double change, double least)
{
    if (change == 0 || fabs(change) < least)
        return TREND_NOISE;
    return change > 0 ? TREND_SLOWER : TREND_FASTER;
}

static double least_term_change(const struct diff *diff)
{
    return MAX(diff->limits.nanoseconds, diff->limits.share * run_time(&diff->lineup.runs[OLD]));
}

static enum trend term_trend(const struct diff *diff, const struct term *term, double change)
{
    double least_of_own = diff->limits.ratio * term->shares[OLD].time;
    return trend_of(change, MAX(least_term_change(diff), least_of_own));
}

/* How often such a call is made depends on when messages happen to come. */
static bool counts_vary(const struct term *term)
{
    return term->profile && term->profile->nodes[term->node].classes & (CALL_POLL | CALL_PARTIAL);
}

static int32_t rank_at_fault(const struct change *change)
{
    const struct share *old = &change->term->shares[OLD], *new = &change->term->shares[NEW];
    if (!change->trend || change->waiting)
        return -1;
    return change->trend == TREND_SLOWER
               ? share_rank_at_fault(new, old, change->time, change->caused)
               : share_rank_at_fault(old, new, -change->time, -change->caused);
}

/* Code waits in the gaps of a polling loop, but may be at fault as well. */
static bool is_waiting(const struct term *term)
{
    const struct share *old = &term->shares[OLD], *new = &term->shares[NEW];
    double time = new->time - old->time;
    return time != 0 && (new->waiting - old->waiting) / time >= 0.5 &&
           (term->part == PART_CALL || (share_cost(new) - share_cost(old)) / time < 0.5);
}

static struct change change_of(const struct diff *diff, const struct term *term)
{
    const struct share *old = &term->shares[OLD], *new = &term->shares[NEW];
    struct change change = {.term = term,
                            .time = new->time - old->time,
                            .caused = new->caused - old->caused,
                            .waiting = is_waiting(term)};
    change.trend = term_trend(diff, term, change.time);
    double calls = (double)new->calls - (double)old->calls;
    if (term->part == PART_SAMPLED &&
        fabs(calls) < SAMPLE_DEVIATIONS * sqrt((double)(old->calls + new->calls)))
        change.trend = TREND_NOISE;
    change.rank = rank_at_fault(&change);
    change.counts_changed = !part_is_detail(term->part) && !counts_vary(term) &&
                            (old->calls != new->calls || old->bytes != new->bytes);
    return change;
}

static int compare_changes(const void *first, const void *second)
{
    const struct change *a = first, *b = second;
    return COMPARE(fabs(b->time), fabs(a->time));
}

static bool does_same_work(const struct change *change)
{
    const struct share *old = &change->term->shares[OLD], *new = &change->term->shares[NEW];
    return !change->counts_changed ||
           (fabs((double)new->calls - (double)old->calls) <= same_work * (double)old->calls &&
            fabs((double)new->bytes - (double)old->bytes) <= same_work * (double)old->bytes);
}

/* Work that moves from rank to rank leaves its mean as it was, but not the slowest rank's time. */
static void mark_shifts(struct diff *diff, double imbalance)
{
    for (unsigned i = 0; i < diff->changes->len; i++) {
        struct change *change = &g_array_index(diff->changes, struct change, i);
        const struct term *term = change->term;
        double excess = term->shares[NEW].excess - term->shares[OLD].excess;
        enum trend trend = term_trend(diff, term, excess);
        if (term->part == PART_CALL || change->trend || !trend ||
            trend != term_trend(diff, term, imbalance))
            continue;
        change->shift = change->time + excess;
        change->trend = trend;
        change->rank = term->shares[excess > 0 ? NEW : OLD].slowest_rank;
    }
}

/* Whether a term is slower, other than a call that does the same work and waits for what has become
 * uneven. This goes by totals alone, so that no estimate decides an exit status. */
static bool some_term_is_slower(const struct diff *diff, double imbalance)
{
    for (unsigned i = 0; i < diff->changes->len; i++) {
        const struct change *change = &g_array_index(diff->changes, struct change, i);
        if (change->term->part == PART_CALL && does_same_work(change) && change->time != 0 &&
            imbalance / change->time >= 0.5)
            imbalance -= change->time;
        else if (change->trend == TREND_SLOWER && !part_is_detail(change->term->part))
            return true;
    }
    return false;
}

static bool some_count_grew(const struct diff *diff)
{
    for (unsigned i = 0; i < diff->changes->len; i++) {
        const struct change *change = &g_array_index(diff->changes, struct change, i);
        const struct share *old = &change->term->shares[OLD], *new = &change->term->shares[NEW];
        if (change->counts_changed && (new->calls > old->calls || new->bytes > old->bytes))
            return true;
    }
    return false;
}

/* How much longer the run is with `more` than with `less`, if it is. Code counts for no more than
 * it has of the critical path, and for no less than it grew by there, whatever the others do
 * meanwhile. */
static double lengthening(const struct share *more, const struct share *less)
{
    double cost = fmin(share_cost(more) - share_cost(less), share_limit(more));
    if (!isfinite(more->critical) || !isfinite(less->critical))
        return fmax(cost, 0);
    double on_slowest = share_work(more) + more->excess - share_work(less) - less->excess;
    return fmax(fmax(cost, fmin(more->critical - less->critical, on_slowest)), 0);
}

/* How much the change adds to a trend of the run. */
static double effect_of(const struct change *change, enum trend trend)
{
    const struct share *old = &change->term->shares[OLD], *new = &change->term->shares[NEW];
    const struct share *more = trend == TREND_SLOWER ? new : old, *less = more == new ? old : new;
    if (change->term->part != PART_CALL)
        return lengthening(more, less);
    return change->waiting && more->time > less->time ? 0 : share_cost(more) - share_cost(less);
}

/* Ranks that take turns at being slow, or that work in turn, change no mean and no maximum. */
static void mark_delays(struct diff *diff)
{
    for (unsigned i = 0; diff->waiting_trend && i < diff->changes->len; i++) {
        struct change *change = &g_array_index(diff->changes, struct change, i);
        const struct term *term = change->term;
        if (change->trend ||
            trend_of(change->caused, least_term_change(diff)) != diff->waiting_trend ||
            effect_of(change, diff->waiting_trend) < least_term_change(diff))
            continue;
        change->trend = diff->waiting_trend;
        change->by_waiting = true;
        change->rank = rank_at_fault(change);
        change->is_guess =
            fabs(term->shares[NEW].guessed - term->shares[OLD].guessed) > fabs(change->caused) / 2;
    }
}

/* The largest effect on the trend: of the details within `owner`, or else of the other terms. */
static const struct change *find_largest(const struct diff *diff, enum trend trend,
                                         const struct change *owner)
{
    const struct change *largest = NULL;
    double most = 0;
    for (unsigned i = 0; i < diff->changes->len; i++) {
        const struct change *change = &g_array_index(diff->changes, struct change, i);
        double size = effect_of(change, trend);
        if (size > most && part_is_detail(change->term->part) == (owner != NULL) &&
            (!owner || (change->trend && change->term->region == owner->term->region))) {
            largest = change;
            most = size;
        }
    }
    return largest;
}

static void judge(struct diff *diff, double imbalance)
{
    double old = run_time(&diff->lineup.runs[OLD]),
           change = run_time(&diff->lineup.runs[NEW]) - old;
    diff->trend = trend_of(change, MAX(diff->limits.nanoseconds, diff->limits.ratio * old));
    /* Time that only moved from one term to another is no regression. */
    bool slower =
        diff->trend == TREND_SLOWER || (some_term_is_slower(diff, imbalance) &&
                                        trend_of(change, least_term_change(diff)) == TREND_SLOWER);
    diff->is_slower = slower;
    diff->regression = slower || (diff->limits.counts && some_count_grew(diff));
    if (!slower && !diff->trend)
        return;
    diff->waiting_trend = trend_of(diff->waiting.time, least_term_change(diff));
    mark_delays(diff);
    enum trend trend = slower ? TREND_SLOWER : TREND_FASTER;
    diff->cause = find_largest(diff, trend, NULL);
    if (diff->cause && diff->cause->term->part != PART_CALL)
        diff->detail = find_largest(diff, trend, diff->cause);
}

static char *text_of(const struct fact *fact)
{
    if (!fact)
        return NULL;
    /* Two numbers that differ must not read alike. */
    return fact->type == FACT_REAL ? g_strdup(units_exact(fact->number.real).text)
                                   : fact_as_text(fact);
}

static bool always_differs(const struct fact *fact)
{
    static const char *const of_each_run[] = {"date",        "job",           "batch_job",
                                              "batch_array", "energy_joules", NULL};
    return fact->scope == FACT_RUN ? g_strv_contains(of_each_run, fact->key)
                                   : fact->scope == FACT_SETTING && !strcmp(fact->key, "output");
}

/* What an imported profile says of its own gaps is no metadata, and what it does not hold of the
 * profiler's facts has not changed. */
static bool comes_from_import(const struct run *runs, const struct fact *fact)
{
    if (fact->scope != FACT_RUN && fact->scope != FACT_SETTING)
        return false;
    if (!strcmp(fact->key, FACT_IMPORTED) || !strcmp(fact->key, FACT_GAPS))
        return true;
    for (size_t run = OLD; run <= NEW; run++)
        if (profile_is_imported(runs[run].profile) &&
            !profile_find_fact(runs[run].profile, fact->scope, fact->key))
            return true;
    return false;
}

static void clear_fact_change(void *item)
{
    struct fact_change *change = item;
    g_free(change->texts[OLD]);
    g_free(change->texts[NEW]);
}

static void compare_facts(struct diff *diff, size_t run)
{
    const struct run *runs = diff->lineup.runs;
    for (uint32_t i = 0; i < runs[run].profile->fact_count; i++) {
        const struct fact *fact = &runs[run].profile->facts[i];
        const struct fact *old = profile_find_fact(runs[OLD].profile, fact->scope, fact->key);
        const struct fact *new = profile_find_fact(runs[NEW].profile, fact->scope, fact->key);
        if (always_differs(fact) || comes_from_import(runs, fact) || (run == NEW && old))
            continue;
        struct fact_change change = {fact->scope, fact->key, {text_of(old), text_of(new)}};
        if (g_strcmp0(change.texts[OLD], change.texts[NEW]) != 0)
            g_array_append_val(diff->facts, change);
        else
            clear_fact_change(&change);
    }
}

enum status diff_make(struct diff *diff, const struct run runs[2], struct diff_limits limits)
{
    *diff = (struct diff){.limits = limits,
                          .changes = g_array_new(FALSE, FALSE, sizeof(struct change)),
                          .facts = g_array_new(FALSE, FALSE, sizeof(struct fact_change))};
    g_array_set_clear_func(diff->facts, clear_fact_change);
    if (!limits.force && runs[OLD].profile->job_size != runs[NEW].profile->job_size)
        return status_fail(STATUS_BAD_INPUT,
                           "%s and %s ran on different numbers of ranks, %u and %u. Use h5-report "
                           "scaling; or to compare them anyway, give --force",
                           runs[OLD].name, runs[NEW].name, runs[OLD].profile->job_size,
                           runs[NEW].profile->job_size);
    enum status status = lineup_make(&diff->lineup, runs, 2, limits.force);
    if (status)
        return status;
    rebook_run(&diff->lineup, OLD, 1);
    diff->waiting = lineup_waiting_growth(&diff->lineup, 1);
    for (unsigned i = 0; i < diff->lineup.terms->len; i++) {
        struct change change = change_of(diff, &g_array_index(diff->lineup.terms, struct term, i));
        g_array_append_val(diff->changes, change);
    }
    g_array_sort(diff->changes, compare_changes);
    double imbalance = imbalance_of(runs[NEW].profile) - imbalance_of(runs[OLD].profile);
    mark_shifts(diff, imbalance);
    judge(diff, imbalance);
    compare_facts(diff, OLD);
    compare_facts(diff, NEW);
    return STATUS_OK;
}

void diff_clear(struct diff *diff)
{
    lineup_clear(&diff->lineup);
    g_clear_pointer(&diff->changes, g_array_unref);
    g_clear_pointer(&diff->facts, g_array_unref);
}
