#include "tools/compare/rebook.h"

#include <math.h>

/* Less than this share of all code is not worth moving. It also bounds how many terms take part. */
static const double least_share = 0.002;

/* A call that is made this much less often has left its loop. */
static const double far_fewer_calls = 0.25;

static const double small_taker = 0.05; /* of what all takers lack */

/* A term that has more time than the last run leads one to expect, or less. */
struct party {
    struct share *share;
    double amount;  /* that surplus or lack */
    double movable; /* how much of it a difference in the calls can explain */
};

struct parties {
    GArray *givers, *takers;
    double least;
};

/* The share of `more`'s calls that `fewer` lacks, as fewer ranks make them or hardly any do. */
static double lacking(const struct share *fewer, uint32_t fewer_ranks, const struct share *more,
                      uint32_t more_ranks)
{
    if (!more->calls)
        return 0;
    double calls = (double)fewer->calls / fewer_ranks / ((double)more->calls / more_ranks);
    return fmax(calls <= far_fewer_calls ? 1 - calls : 0,
                more->presence > fewer->presence ? 1 - fewer->presence / more->presence : 0);
}

static void add_party(struct parties *parties, const struct lineup *lineup, const struct term *term,
                      size_t run, double scale)
{
    size_t end = lineup->run_count - 1;
    struct share *share = &term->shares[run];
    const struct share *last = &term->shares[end];
    uint32_t ranks = MAX(lineup->runs[run].profile->rank_count, 1);
    uint32_t last_ranks = MAX(lineup->runs[end].profile->rank_count, 1);
    double work = share_work(share), expected = scale * share_work(last);
    /* Work that is left to one rank has a smaller mean, but has not gone elsewhere. */
    double surplus = fmin(work - expected, share_cost(share) - scale * share_cost(last));
    if (surplus > parties->least) {
        double movable = work * lacking(last, last_ranks, share, ranks);
        g_array_append_vals(parties->givers, &(struct party){share, surplus, movable}, 1);
    } else if (expected - work > parties->least) {
        double movable = expected * lacking(share, ranks, last, last_ranks);
        g_array_append_vals(parties->takers, &(struct party){share, expected - work, movable}, 1);
    }
}

static void move_part(double *from, double *to, double part)
{
    *to += *from * part;
    *from -= *from * part;
}

static void move(struct party *giver, struct party *taker, double time)
{
    struct share *from = giver->share, *to = taker->share;
    double part = time / share_work(from);
    if (from->excess * part > to->excess) {
        to->slowest_rank = from->slowest_rank;
        to->causing_rank = from->causing_rank;
    }
    move_part(&from->excess, &to->excess, part);
    move_part(&from->caused, &to->caused, part);
    move_part(&from->guessed, &to->guessed, part);
    to->critical = INFINITY;
    from->time -= time;
    from->moved -= time;
    to->time += time;
    to->moved += time;
    giver->amount -= time;
    giver->movable -= time;
    taker->amount -= time;
    taker->movable -= time;
}

static double explained(const struct party *party)
{
    return fmin(party->amount, party->movable);
}

/* Code mostly moves as a whole, so the partner is the one with about as much. One whose own calls
 * differ comes first. */
static struct party *partner_for(double amount, GArray *others, double least)
{
    struct party *best = NULL;
    double best_misfit = INFINITY;
    for (unsigned i = 0; i < others->len; i++) {
        struct party *other = &g_array_index(others, struct party, i);
        double misfit =
            fabs(other->amount - amount) / (other->amount + amount) + (explained(other) <= least);
        if (other->amount > least && misfit < best_misfit) {
            best = other;
            best_misfit = misfit;
        }
    }
    return best;
}

static int compare_parties(const void *first, const void *second)
{
    return COMPARE(explained(second), explained(first));
}

/* Finds partners for each of `own` whose calls differ. */
static void settle(const struct parties *parties, GArray *own, GArray *others)
{
    g_array_sort(own, compare_parties);
    for (unsigned i = 0; i < own->len; i++) {
        struct party *party = &g_array_index(own, struct party, i), *partner;
        while (explained(party) > parties->least &&
               (partner = partner_for(explained(party), others, parties->least))) {
            double time = fmin(explained(party), partner->amount);
            if (own == parties->givers)
                move(party, partner, time);
            else
                move(partner, party, time);
        }
    }
}

static double total_of(const GArray *parties, bool only_explained)
{
    double total = 0;
    for (unsigned i = 0; i < parties->len; i++) {
        const struct party *party = &g_array_index(parties, struct party, i);
        total += only_explained ? explained(party) : party->amount;
    }
    return total;
}

/* On more ranks all code loses a little, so there is not enough for every taker. The small ones
 * get their part first, or they would be left with none, and seem to be new code. */
static void serve_small_takers(const struct parties *parties)
{
    double wanted = total_of(parties->takers, true);
    double rate = fmin(total_of(parties->givers, false) / wanted, 1);
    for (unsigned i = 0; i < parties->takers->len; i++) {
        struct party *taker = &g_array_index(parties->takers, struct party, i), *giver;
        double part = rate * explained(taker);
        if (part > 0 && explained(taker) < small_taker * wanted &&
            (giver = partner_for(wanted, parties->givers, parties->least))) {
            move(giver, taker, fmin(part, giver->amount));
            taker->movable = 0;
        }
    }
}

/* A term that still lacks time may be new code. But it may as well have come from code that does
 * not divide among the ranks, and so showed no surplus. */
static void mark_doubts(const struct lineup *lineup, size_t run, double scale, GArray *takers)
{
    double spare = 0;
    for (unsigned i = 0; scale > 1 && i < lineup->terms->len; i++) {
        const struct term *term = &g_array_index(lineup->terms, struct term, i);
        const struct share *share = &term->shares[run],
                           *last = &term->shares[lineup->run_count - 1];
        double beyond = share_work(share) - share_work(last);
        if (term->part == PART_BEFORE && share->moved <= 0 && beyond > 0)
            spare += beyond;
    }
    for (unsigned i = 0; i < takers->len; i++) {
        struct party *taker = &g_array_index(takers, struct party, i);
        taker->share->unplaced = fmax(fmin(explained(taker), spare), 0);
    }
}

void rebook_run(struct lineup *lineup, size_t run, double scale)
{
    g_autoptr(GArray) givers = g_array_new(FALSE, FALSE, sizeof(struct party));
    g_autoptr(GArray) takers = g_array_new(FALSE, FALSE, sizeof(struct party));
    double own = 0, last = 0;
    for (unsigned i = 0; i < lineup->terms->len; i++) {
        const struct term *term = &g_array_index(lineup->terms, struct term, i);
        own += term->part == PART_BEFORE ? term->shares[run].time : 0;
        last += term->part == PART_BEFORE ? term->shares[lineup->run_count - 1].time : 0;
    }
    struct parties parties = {givers, takers, least_share * fmax(own, scale * last)};
    for (unsigned i = 0; i < lineup->terms->len; i++) {
        const struct term *term = &g_array_index(lineup->terms, struct term, i);
        if (term->part == PART_BEFORE)
            add_party(&parties, lineup, term, run, scale);
    }
    if (lineup->runs[run].profile->job_size !=
        lineup->runs[lineup->run_count - 1].profile->job_size)
        serve_small_takers(&parties);
    settle(&parties, takers, givers);
    settle(&parties, givers, takers);
    mark_doubts(lineup, run, scale, takers);
}
