#include "tools/compare/blame.h"

#include <math.h>

/* Waiting that is spread by time alone is no guess for a term that has this much of that time. */
static const double nearly_all = 0.9;

/* The terms that cover a run's time once. */
enum layer { LAYER_CALLS, LAYER_CODE, LAYER_DETAILS };

struct trial {
    struct lineup *lineup;
    size_t run;
    const struct profile *profile;
    enum layer layer;
    double left;       /* waiting that no term of the layer has been given yet */
    double lone_calls; /* the work of all calls that only some ranks make */
};

/* The most waiting that one kind of evidence can put down to a term. */
typedef double evidence_for(const struct trial *trial, const struct share *share);

static enum layer layer_of(const struct term *term)
{
    if (term->part == PART_CALL)
        return LAYER_CALLS;
    return part_is_detail(term->part) ? LAYER_DETAILS : LAYER_CODE;
}

/* Null for a term of another layer. */
static struct share *share_in(const struct trial *trial, unsigned index)
{
    const struct term *term = &g_array_index(trial->lineup->terms, struct term, index);
    return layer_of(term) == trial->layer ? &term->shares[trial->run] : NULL;
}

static double room_in(const struct trial *trial, unsigned index, evidence_for *evidence)
{
    const struct share *share = share_in(trial, index);
    return share ? fmax(evidence(trial, share) - share->caused, 0) : 0;
}

/* Shares out at most `most`, in proportion to the evidence, and returns how much that was. */
static double give(struct trial *trial, double most, evidence_for *evidence)
{
    double room = 0;
    for (unsigned i = 0; i < trial->lineup->terms->len; i++)
        room += room_in(trial, i, evidence);
    double given = fmin(fmin(most, trial->left), room);
    if (given <= 0)
        return 0;
    for (unsigned i = 0; i < trial->lineup->terms->len; i++)
        if (share_in(trial, i))
            share_in(trial, i)->caused += room_in(trial, i, evidence) / room * given;
    trial->left -= given;
    return given;
}

static double work_of(const struct trial *trial, unsigned index)
{
    return share_in(trial, index) ? share_work(share_in(trial, index)) : 0;
}

/* The longest code gets nearly all, so that one guess is made and not many. A steep weight does
 * that without a jump where two are about as long. */
static void guess_the_rest(struct trial *trial)
{
    enum { STEEPNESS = 4 };
    double work = 0, weight = 0;
    for (unsigned i = 0; i < trial->lineup->terms->len; i++) {
        work += work_of(trial, i);
        weight += pow(work_of(trial, i), STEEPNESS);
    }
    for (unsigned i = 0; weight > 0 && trial->left > 0 && i < trial->lineup->terms->len; i++) {
        struct share *share = share_in(trial, i);
        if (!share)
            continue;
        double part = pow(share_work(share), STEEPNESS) / weight * trial->left;
        share->caused += part;
        share->guessed = share_work(share) < nearly_all * work ? part : 0;
    }
}

static double path_beyond_mean(const struct trial *trial, const struct share *share)
{
    (void)trial;
    return isfinite(share->critical) && !share->is_rough ? share->critical - share_work(share) : 0;
}

/* At worst one rank has all of the work. And no rank waits for work that is off the path. */
static double any_excess(const struct trial *trial, const struct share *share)
{
    double work = share_work(share);
    return fmin(fmin(share->excess, (trial->profile->rank_count - 1.0) * work),
                fmin(share->awaited, share_limit(share) - work));
}

static double excess_of_busiest(const struct trial *trial, const struct share *share)
{
    bool is_busiest = share->slowest_rank == trial->profile->totals[TOTAL_USEFUL].max_rank;
    return is_busiest ? any_excess(trial, share) : 0;
}

/* Code that only some ranks run may just be their role, while the others have theirs. */
static double excess_in_common_code(const struct trial *trial, const struct share *share)
{
    return share->presence == 1 ? excess_of_busiest(trial, share) : 0;
}

static double suspicion(const struct trial *trial, const struct share *share)
{
    (void)trial;
    return share_limit(share) > share_work(share) ? fmin(share->suspected, share_limit(share)) : 0;
}

/* A call in which some ranks are busy, while the others are in no such call. */
static double excess_of_call(const struct trial *trial, const struct share *share)
{
    if (share->time <= 0 || share->waiting > share->time / 2)
        return 0;
    double work = share_work(share), others = trial->lone_calls - (share->presence < 1 ? work : 0);
    return share->excess * work / share->time - others;
}

static void blame_calls(struct trial *trial, double imbalance)
{
    double on_path = 0;
    for (unsigned i = 0; i < trial->lineup->terms->len; i++) {
        const struct share *share = share_in(trial, i);
        on_path += share ? path_beyond_mean(trial, share) : 0;
        trial->lone_calls += share && share->presence < 1 ? share_work(share) : 0;
    }
    if (trial->lineup->evidence == EVIDENCE_PATH)
        give(trial, on_path, path_beyond_mean);
    else
        give(trial, trial->left - imbalance, excess_of_call);
}

/* From the surest evidence to the least. */
static void blame_code(struct trial trial, double imbalance)
{
    bool causes_are_known = trial.layer == LAYER_DETAILS && !trial.lineup->sampled &&
                            trial.lineup->evidence == EVIDENCE_PATH;
    if (!causes_are_known) {
        imbalance -= give(&trial, imbalance, excess_in_common_code);
        imbalance -= give(&trial, imbalance, excess_of_busiest);
        give(&trial, imbalance, any_excess);
    }
    give(&trial, trial.left, suspicion);
    give(&trial, trial.left, path_beyond_mean);
    if (trial.lineup->evidence == EVIDENCE_PATH)
        give(&trial, trial.left, any_excess);
    guess_the_rest(&trial);
}

void blame_run(struct lineup *lineup, size_t run)
{
    const struct profile *profile = lineup->runs[run].profile;
    struct trial trial = {lineup, run, profile, LAYER_CALLS, lineup->waiting[run], 0};
    /* A rank that spins seems to work. */
    double imbalance = imbalance_of(profile);
    for (unsigned i = 0; i < lineup->terms->len; i++) {
        const struct term *term = &g_array_index(lineup->terms, struct term, i);
        imbalance += layer_of(term) == LAYER_CODE ? term->shares[run].waiting : 0;
    }
    blame_calls(&trial, imbalance);
    for (trial.layer = LAYER_CODE; trial.layer <= LAYER_DETAILS; trial.layer++)
        blame_code(trial, imbalance);
}
