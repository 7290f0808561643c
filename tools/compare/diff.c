#include "tools/compare/diff.h"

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

static struct change change_of(const struct diff *diff, const struct term *term)
{
    const struct share *old = &term->shares[OLD], *new = &term->shares[NEW];
    struct change change = {.term = term, .time = new->time - old->time, .rank = -1};
    change.trend = term_trend(diff, term, change.time);
    double calls = (double)new->calls - (double)old->calls;
    if (term->part == PART_SAMPLED &&
        fabs(calls) < SAMPLE_DEVIATIONS * sqrt((double)(old->calls + new->calls)))
        change.trend = TREND_NOISE;

    const struct share *slower = change.time > 0 ? new : old, *faster = change.time > 0 ? old : new;
    if (change.trend && slower->excess - faster->excess > fabs(change.time) / 2)
        change.rank = slower->slowest_rank;
    change.counts_changed = !part_is_detail(term->part) && !counts_vary(term) &&
                            (old->calls != new->calls || old->bytes != new->bytes);
    return change;
}

static int compare_changes(const void *first, const void *second)
{
    const struct change *a = first, *b = second;
    return COMPARE(fabs(b->time), fabs(a->time));
}

/* The time for which the mean rank waits for the one with most work. */
static double imbalance_of(const struct run *run)
{
    struct spread useful = run->profile->totals[TOTAL_USEFUL];
    return (double)useful.max - spread_mean(useful, run->profile->rank_count);
}

static bool does_same_work(const struct change *change)
{
    const struct share *old = &change->term->shares[OLD], *new = &change->term->shares[NEW];
    return !change->counts_changed ||
           (fabs((double)new->calls - (double)old->calls) <= same_work * (double)old->calls &&
            fabs((double)new->bytes - (double)old->bytes) <= same_work * (double)old->bytes);
}

/* Gives the change in imbalance to the calls that changed with it, and do the same work. */
static void mark_waiting(struct diff *diff, double left)
{
    for (unsigned i = 0; i < diff->changes->len; i++) {
        struct change *change = &g_array_index(diff->changes, struct change, i);
        if (change->term->part != PART_CALL || !does_same_work(change) || change->time == 0 ||
            left / change->time < 0.5)
            continue;
        change->waiting = true;
        change->rank = -1;
        left -= change->time;
    }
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

/* The largest change with this sign: of the details within `owner`, or else of the other terms. */
static const struct change *find_largest(const struct diff *diff, double sign,
                                         const struct change *owner)
{
    const struct change *largest = NULL;
    double most = 0;
    for (unsigned i = 0; i < diff->changes->len; i++) {
        const struct change *change = &g_array_index(diff->changes, struct change, i);
        double size = (change->shift != 0 ? change->shift : change->time) * sign;
        if (size > most && !change->waiting &&
            part_is_detail(change->term->part) == (owner != NULL) &&
            (!owner || (change->trend && change->term->region == owner->term->region))) {
            largest = change;
            most = size;
        }
    }
    return largest;
}

static void judge(struct diff *diff)
{
    double old = run_time(&diff->lineup.runs[OLD]),
           change = run_time(&diff->lineup.runs[NEW]) - old;
    diff->trend = trend_of(change, MAX(diff->limits.nanoseconds, diff->limits.ratio * old));
    bool term_slower = false, more_work = false;
    for (unsigned i = 0; i < diff->changes->len; i++) {
        const struct change *one = &g_array_index(diff->changes, struct change, i);
        const struct share *shares = one->term->shares;
        term_slower |=
            one->trend == TREND_SLOWER && !one->waiting && !part_is_detail(one->term->part);
        more_work |= one->counts_changed && (shares[NEW].calls > shares[OLD].calls ||
                                             shares[NEW].bytes > shares[OLD].bytes);
    }
    /* Time that only moved from one term to another is no regression. */
    bool slower = diff->trend == TREND_SLOWER ||
                  (term_slower && trend_of(change, least_term_change(diff)) == TREND_SLOWER);
    diff->regression = slower || (diff->limits.counts && more_work);
    if (slower || diff->trend)
        diff->cause = find_largest(diff, change, NULL);
    if (diff->cause && diff->cause->term->part != PART_CALL)
        diff->detail = find_largest(diff, change, diff->cause);
}

static char *text_of(const struct fact *fact)
{
    if (!fact)
        return NULL;
    if (fact->type == FACT_TEXT)
        return g_strdup(fact->text);
    if (fact->type == FACT_INTEGER)
        return g_strdup_printf("%" PRId64, fact->number.integer);
    if (fact->type == FACT_UNSIGNED)
        return g_strdup_printf("%" PRIu64, fact->number.natural);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", fact->number.real), NULL) !=
        fact->number.real)
        g_ascii_dtostr(text, sizeof text, fact->number.real);
    return g_strdup(text);
}

static bool always_differs(const struct fact *fact)
{
    return fact->scope == FACT_RUN ? !strcmp(fact->key, "date") || !strcmp(fact->key, "job")
                                   : fact->scope == FACT_SETTING && !strcmp(fact->key, "output");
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
        if (always_differs(fact) || (run == NEW && old))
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
    for (unsigned i = 0; i < diff->lineup.terms->len; i++) {
        struct change change = change_of(diff, &g_array_index(diff->lineup.terms, struct term, i));
        g_array_append_val(diff->changes, change);
    }
    g_array_sort(diff->changes, compare_changes);
    double imbalance = imbalance_of(&runs[NEW]) - imbalance_of(&runs[OLD]);
    mark_waiting(diff, imbalance);
    mark_shifts(diff, imbalance);
    judge(diff);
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
