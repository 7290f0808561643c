#include "tools/compare/scaling.h"

#include "tools/compare/rebook.h"

#include <math.h>

#define LEAST_LOSS 0.01   /* of the largest run */
#define LEAST_DETAIL 0.25 /* of the loss that it lies in */

static int compare_runs(const void *first, const void *second)
{
    const struct run *a = first, *b = second;
    int order = COMPARE(a->profile->job_size, b->profile->job_size);
    return order ? order : COMPARE(run_time(a), run_time(b));
}

/* Keeps the fastest run of each size, and returns how many sizes there are. */
static size_t choose_runs(struct scaling *scaling, size_t count)
{
    qsort(scaling->runs, count, sizeof *scaling->runs, compare_runs);
    size_t sizes = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t ranks = scaling->runs[i].profile->job_size;
        if (!sizes || scaling->points[sizes - 1].ranks != ranks) {
            scaling->runs[sizes] = scaling->runs[i];
            scaling->points[sizes++].ranks = ranks;
        }
        scaling->points[sizes - 1].repeats++;
    }
    return sizes;
}

static double growth_at(const struct scaling *scaling, size_t run)
{
    return (double)scaling->points[run].ranks / scaling->points[0].ranks;
}

/* What takes `first` in the smallest run would take in this one, with perfect scaling. */
static double ideal_at(const struct scaling *scaling, size_t run, double first)
{
    return scaling->options.weak ? first : first / growth_at(scaling, run);
}

static double least_loss(const struct scaling *scaling)
{
    return LEAST_LOSS * run_time(&scaling->runs[scaling->lineup.run_count - 1]);
}

static struct loss loss_of(const struct scaling *scaling, const struct term *term)
{
    const struct share *shares = term->shares;
    size_t last = scaling->lineup.run_count - 1;
    const struct share *end = &shares[last];
    double first = share_cost(shares), ideal = ideal_at(scaling, last, first),
           time = share_cost(end);
    struct loss loss = {
        .term = term, .time = time - ideal, .efficiency = time > 0 ? ideal / time : NAN};
    if (term->part != PART_CALL)
        loss.time = fmin(loss.time, share_limit(end));
    loss.caused = end->caused - ideal_at(scaling, last, shares->caused);
    loss.rank = loss.caused > 0 ? share_rank_at_fault(end, &(struct share){0}, 0, loss.caused) : -1;
    if (loss.time < least_loss(scaling))
        return loss;
    loss.is_guess =
        end->guessed + ideal_at(scaling, last, shares->unplaced - shares->guessed) > loss.time / 2;
    for (size_t run = last; run > 0 && ideal_at(scaling, run, first) <
                                           scaling->options.efficiency * share_cost(&shares[run]);
         run--)
        loss.stops_at = scaling->points[run].ranks;
    return loss;
}

static int compare_losses(const void *first, const void *second)
{
    const struct loss *a = first, *b = second;
    return COMPARE(b->time, a->time);
}

/* Of the details within `owner`, or else of the other terms. */
static const struct loss *find_largest(const struct scaling *scaling, const struct loss *owner)
{
    for (unsigned i = 0; i < scaling->losses->len; i++) {
        const struct loss *loss = &g_array_index(scaling->losses, struct loss, i);
        if (loss->time < (owner ? owner->time * LEAST_DETAIL : least_loss(scaling)))
            break;
        if (part_is_detail(loss->term->part) == (owner != NULL) &&
            (!owner || loss->term->region == owner->term->region))
            return loss;
    }
    return NULL;
}

static void find_losses(struct scaling *scaling)
{
    struct lineup *lineup = &scaling->lineup;
    size_t last = lineup->run_count - 1;
    for (size_t run = 0; run < last; run++)
        rebook_run(lineup, run, ideal_at(scaling, run, 1) / ideal_at(scaling, last, 1));
    bool some_stop = scaling->stops_at;
    for (unsigned i = 0; i < lineup->terms->len; i++) {
        struct loss loss = loss_of(scaling, &g_array_index(lineup->terms, struct term, i));
        g_array_append_val(scaling->losses, loss);
        some_stop |= loss.stops_at > 0;
    }
    g_array_sort(scaling->losses, compare_losses);
    scaling->cause = some_stop ? find_largest(scaling, NULL) : NULL;
    if (scaling->cause && scaling->cause->term->part != PART_CALL)
        scaling->detail = find_largest(scaling, scaling->cause);
    scaling->waiting = lineup_waiting_growth(lineup, ideal_at(scaling, last, 1));
    scaling->waiting_matters = scaling->cause && scaling->waiting.time >= least_loss(scaling);
}

enum status scaling_make(struct scaling *scaling, const struct run *runs, size_t count,
                         struct scaling_options options)
{
    *scaling = (struct scaling){.options = options,
                                .runs = g_memdup(runs, count * sizeof *runs),
                                .points = g_new0(struct point, count),
                                .losses = g_array_new(FALSE, FALSE, sizeof(struct loss))};
    size_t sizes = choose_runs(scaling, count);
    if (sizes < 2)
        return status_fail(STATUS_BAD_INPUT,
                           "scaling needs runs on at least two numbers of ranks, and %s%s ran on "
                           "%u. To compare two runs of one size, use h5-report diff",
                           runs->name, count > 1 ? " and the others" : "", runs->profile->job_size);
    enum status status = lineup_make(&scaling->lineup, scaling->runs, sizes, options.force);
    if (status)
        return status;
    for (size_t run = 0; run < sizes; run++) {
        struct point *point = &scaling->points[run];
        point->efficiency =
            ideal_at(scaling, run, run_time(scaling->runs)) / run_time(&scaling->runs[run]);
        point->speedup = point->efficiency * growth_at(scaling, run);
    }
    for (size_t run = sizes - 1; run > 0 && scaling->points[run].efficiency < options.efficiency;
         run--)
        scaling->stops_at = scaling->points[run].ranks;
    find_losses(scaling);
    return STATUS_OK;
}

void scaling_clear(struct scaling *scaling)
{
    lineup_clear(&scaling->lineup);
    g_clear_pointer(&scaling->runs, g_free);
    g_clear_pointer(&scaling->points, g_free);
    g_clear_pointer(&scaling->losses, g_array_unref);
}
