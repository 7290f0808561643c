#include "tools/compare/cut.h"

#include "io/export/own_values.h"
#include "io/landmarks.h"
#include "tools/analysis/tree.h"
#include "tools/compare/match.h"
#include "tools/compare/splitting.h"

#include <math.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

/* A place has a term for its own time, and an MPI call another for the code before it. */
enum { TERMS_PER_PLACE = 2 };

/* The terms that have no place come first. */
enum { SLOT_OUTSIDE, SLOT_FINAL, FIRST_PLACE_SLOT };

/* Code whose length varies makes others wait for at most this many times its mean or deviation. */
static const double most_swing = 3;

static const double nearly_all = 0.9;

struct builder {
    struct lineup *lineup;
    uint32_t **places; /* by run and node */
    uint32_t place_count;
    bool *splits;                 /* by place: its callers have terms of their own */
    bool knows_before;            /* every run has the time before its calls */
    bool has_before;              /* some term is the code before a call */
    struct call_waiting *waiting; /* by node of the run that is being added */
};

static bool is_sampled(const struct profile *profile)
{
    uint32_t time = profile_frame_time(profile);
    return profile_measured(profile, time) && packed_has_values(&profile->metrics[time].spreads) &&
           profile_find_role(profile, ROLE_SAMPLES) != NONE;
}

static struct share *share_in_slot(const struct lineup *lineup, size_t slot, size_t run)
{
    return &lineup->storage[slot * lineup->run_count + run];
}

static struct share *share_at(const struct builder *builder, size_t run, uint32_t node, bool before)
{
    size_t slot = FIRST_PLACE_SLOT + (size_t)builder->places[run][node] * TERMS_PER_PLACE + before;
    return share_in_slot(builder->lineup, slot, run);
}

static enum part part_of(const struct node *node)
{
    if (kind_is(node->kind, KIND_SAMPLED))
        return PART_SAMPLED;
    return node->kind == NODE_MPI ? PART_CALL : PART_OWN;
}

static void add_time(struct share *share, uint128 sum, struct spread spread, uint32_t ranks)
{
    double excess = (double)spread.max - spread_mean(spread, ranks);
    share->time += (double)sum / MAX(ranks, 1);
    if (excess > share->excess) {
        share->excess = excess;
        share->slowest_rank = spread.max_rank;
    }
}

static void add_presence(struct share *share, const struct profile *profile, uint32_t node)
{
    double presence = (double)profile->nodes[node].ranks_present / MAX(profile->rank_count, 1);
    share->node = MIN(node_part_of(&profile->nodes[node]), node);
    share->presence = fmin(share->presence + presence, 1);
}

static void add_node(struct share *share, const struct profile *profile, uint32_t node,
                     uint32_t time)
{
    struct spread spread = profile_spread(profile, time, node);
    add_presence(share, profile, node);
    add_time(share, spread.sum, spread, profile->metrics[time].ranks);
    share->calls += profile_spread(profile, METRIC_CALLS, node).sum;
}

/* MPI's frames are left out: they only repeat the time of calls. */
static void add_samples(const struct builder *builder, size_t run)
{
    const struct profile *profile = builder->lineup->runs[run].profile;
    uint32_t time = profile_frame_time(profile);
    g_autofree uint128 *times = own_values(profile, time);
    g_autofree uint128 *samples = own_values(profile, profile_find_role(profile, ROLE_SAMPLES));
    uint32_t blocked_metric = profile_find_role(profile, ROLE_BLOCKED_SAMPLES);
    g_autofree uint128 *blocked =
        blocked_metric == NONE ? NULL : own_values(profile, blocked_metric);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        if (!node_is_on_host(node) || part_of(node) != PART_SAMPLED ||
            node_is_mpi_frame(profile, node))
            continue;
        struct share *share = share_at(builder, run, i, false);
        add_presence(share, profile, i);
        add_time(share, times[i], profile_spread(profile, time, i), profile->metrics[time].ranks);
        share->calls += samples[i] + (blocked ? blocked[i] : 0);
    }
}

static bool has_path(const struct lineup *lineup, size_t run)
{
    return lineup->evidence == EVIDENCE_PATH && lineup->runs[run].profile->job_size > 1;
}

/* The rank that has at least twice the share of any other, or -1. */
static int32_t leading_rank(struct spread spread)
{
    return 3 * (uint128)spread.max > 2 * spread.sum ? spread.max_rank : -1;
}

static void add_critical(struct share *share, struct spread critical)
{
    share->critical = (isfinite(share->critical) ? share->critical : 0) + (double)critical.sum;
}

/* The code before a call. Without measured causes, the suspect for the waiting in a collective is
 * the code that leads up to it. */
static void add_before(const struct builder *builder, size_t run, uint32_t node)
{
    const struct profile *profile = builder->lineup->runs[run].profile;
    struct share *share = share_at(builder, run, node, true);
    add_node(share, profile, node, METRIC_TIME_BEFORE);
    share->waiting += builder->waiting[node].spin;
    if (has_path(builder->lineup, run)) {
        struct spread caused = profile_role_spread(profile, ROLE_CAUSED_WAIT, node);
        if (spread_mean(caused, profile->rank_count) > share->suspected)
            share->causing_rank = leading_rank(caused);
        share->suspected += spread_mean(caused, profile->rank_count);
        if (main_share_of(profile, node) > nearly_all)
            add_critical(share, profile_role_spread(profile, ROLE_CRITICAL_BEFORE, node));
    } else if (profile->nodes[share->node].classes & CALL_COLLECTIVE) {
        share->suspected = fmin(share->suspected + builder->waiting[node].main,
                                fmin(profile->rank_count - 1.0, most_swing) * share->time);
    }
}

/* The PART_OWN or PART_OUTSIDE in which a call is made. */
static struct share *share_around(const struct builder *builder, size_t run, uint32_t node)
{
    const struct node *nodes = builder->lineup->runs[run].profile->nodes;
    uint32_t parent = nodes[node].parent;
    return parent != NONE && part_of(&nodes[parent]) == PART_OWN
               ? share_at(builder, run, parent, false)
               : share_in_slot(builder->lineup, SLOT_OUTSIDE, run);
}

static void add_call(const struct builder *builder, size_t run, uint32_t node)
{
    struct share *share = share_at(builder, run, node, false);
    const struct call_waiting *waiting = &builder->waiting[node];
    share->waiting += waiting->main + waiting->others;
    share_around(builder, run, share->node)->waiting += waiting->spin;
    if (!builder->lineup->sampled && builder->knows_before)
        add_before(builder, run, node);
}

/* What others may wait for a region whose visits differ in length. Those of a region with children
 * say nothing about its own code. */
static double swing_of(const struct profile *profile, uint32_t node)
{
    struct visits visits = profile_visits(profile, node);
    double own = (double)profile_spread(profile, METRIC_SELF_TIME, node).sum;
    if (own < nearly_all * (double)visits.sum || visits.count <= profile->rank_count)
        return 0;
    return (double)visits.count / profile->rank_count * visits_deviation(visits) *
           fmin(sqrt(profile->rank_count - 1.0), most_swing);
}

static void add_timed(const struct builder *builder, size_t run, uint32_t node)
{
    const struct profile *profile = builder->lineup->runs[run].profile;
    struct share *share = share_at(builder, run, node, false);
    add_node(share, profile, node, METRIC_SELF_TIME);
    for (uint32_t metric = METRIC_BYTES_SENT; metric <= METRIC_BYTES_READ; metric++)
        share->bytes += profile_spread(profile, metric, node).sum;
    enum node_kind kind = profile->nodes[share->node].kind;
    if (kind == NODE_MPI)
        add_call(builder, run, node);
    else
        share->suspected += swing_of(profile, node);
    bool is_followed = kind == NODE_MPI || kind == NODE_KERNEL || kind_is(kind, KIND_SOURCE);
    if (has_path(builder->lineup, run) && is_followed &&
        main_share_of(profile, node) > nearly_all) {
        struct spread critical = profile_role_spread(profile, ROLE_CRITICAL_TIME, node);
        add_critical(share, critical);
        /* What may be waiting is not held against a call. */
        share->critical -=
            spread_mean(profile_role_spread(profile, ROLE_WAIT_ERROR, node), profile->rank_count);
        share->is_rough = kind != NODE_MPI && !builder->lineup->runs[run].is_traced;
        share->causing_rank = share->is_rough ? -1 : leading_rank(critical);
    }
}

/* The main thread's time in regions, less the MPI calls in them, as the mean over ranks. */
static double time_in_regions(const struct profile *profile)
{
    g_autofree uint128 *times = own_values(profile, METRIC_MAIN_TIME);
    uint128 sum = 0;
    for (uint32_t i = 0; i < profile->node_count; i++)
        if (node_is_on_host(&profile->nodes[i]) && part_of(&profile->nodes[i]) == PART_OWN)
            sum += times[i];
    return (double)sum / MAX(profile->rank_count, 1);
}

/* The part of the busiest rank's excess that no region has. */
static double excess_outside(const struct profile *profile)
{
    double excess = imbalance_of(profile);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        if (!node_is_on_host(node) || part_of(node) != PART_OWN)
            continue;
        struct spread own = profile_spread(profile, METRIC_SELF_TIME, i);
        if (own.max_rank == profile->totals[TOTAL_USEFUL].max_rank ||
            node->ranks_present == profile->rank_count)
            excess -= ((double)own.max - spread_mean(own, profile->rank_count)) *
                      main_share_of(profile, i);
    }
    return excess;
}

/* The rank that causes most waiting in one place, if one does. */
static int32_t most_awaited_rank(const struct profile *profile)
{
    struct spread most = {0};
    for (uint32_t i = 0; i < profile->node_count; i++) {
        struct spread caused = profile_role_spread(profile, ROLE_CAUSED_WAIT, i);
        if (caused.sum > most.sum && profile->nodes[i].kind == NODE_MPI)
            most = caused;
    }
    return leading_rank(most);
}

/* What the profile does not put anywhere else on the critical path. */
static double rest_of_path(const struct run *run, bool with_regions)
{
    const struct profile *profile = run->profile;
    double rest = run_time(run);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        if (kind_is(profile->nodes[i].kind, KIND_PART))
            continue;
        if (with_regions || profile->nodes[i].kind == NODE_MPI)
            rest -= (double)profile_role_spread(profile, ROLE_CRITICAL_TIME, i).sum;
        if (!with_regions)
            rest -= (double)profile_role_spread(profile, ROLE_CRITICAL_BEFORE, i).sum;
    }
    return fmax(rest, 0);
}

static void add_outside(const struct lineup *lineup, size_t run)
{
    const struct profile *profile = lineup->runs[run].profile;
    struct share *outside = share_in_slot(lineup, SLOT_OUTSIDE, run);
    const struct spread useful = profile->totals[TOTAL_USEFUL];
    outside->time = fmax(spread_mean(useful, profile->rank_count) - time_in_regions(profile), 0);
    outside->excess =
        fmax(fmin(excess_outside(profile), (profile->rank_count - 1.0) * outside->time), 0);
    outside->slowest_rank = useful.max_rank;
    outside->presence = 1;
    outside->is_rough = !lineup->runs[run].is_traced;
    if (has_path(lineup, run)) {
        outside->critical = rest_of_path(&lineup->runs[run], true);
        outside->causing_rank = most_awaited_rank(profile);
    }
}

/* The code after the last call has no node. */
static void add_final(const struct lineup *lineup, size_t run)
{
    const struct profile *profile = lineup->runs[run].profile;
    uint128 rest = profile->totals[TOTAL_USEFUL].sum;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        if (kind_is(profile->nodes[i].kind, KIND_PART))
            continue;
        double before = (double)profile_spread(profile, METRIC_TIME_BEFORE, i).sum;
        before = fmin(before * main_share_of(profile, i), 0x1p127);
        rest -= node_starts_mpi(&profile->nodes[i]) ? 0 : MIN((uint128)before, rest);
    }
    struct share *final = share_in_slot(lineup, SLOT_FINAL, run);
    final->time = (double)rest / MAX(profile->rank_count, 1);
    final->excess = fmin(final_waiting_of(profile), (profile->rank_count - 1.0) * final->time);
    final->slowest_rank = profile->totals[TOTAL_RUN].max_rank;
    final->presence = 1;
    if (has_path(lineup, run))
        final->critical = rest_of_path(&lineup->runs[run], false);
}

static bool is_split(const struct builder *builder, size_t run, uint32_t node)
{
    return builder->splits[builder->places[run][node]];
}

static bool has_terms(const struct builder *builder, size_t run, uint32_t index)
{
    const struct node *nodes = builder->lineup->runs[run].profile->nodes, *node = &nodes[index];
    if (kind_is(node->kind, KIND_PART))
        return is_split(builder, run, node->parent) && !node_starts_mpi(&nodes[node->parent]);
    return node_is_on_host(node) && part_of(node) != PART_SAMPLED && !node_starts_mpi(node) &&
           !is_split(builder, run, index);
}

/* Gives the terms of calls, or those of the code before them, their heaviest callers. */
static void add_callers(const struct builder *builder, size_t run, bool before)
{
    const struct profile *profile = builder->lineup->runs[run].profile;
    const uint32_t *places = builder->places[run];
    uint32_t metric = before ? METRIC_TIME_BEFORE : METRIC_SELF_TIME;
    g_autofree double *times = g_new0(double, builder->place_count);
    for (uint32_t i = 0; i < profile->node_count; i++)
        if (profile->nodes[i].kind == NODE_CALL_PATH)
            times[places[i]] +=
                spread_mean(profile_spread(profile, metric, i), profile->rank_count);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        uint32_t call = node_part_of(&profile->nodes[i]);
        if (call == NONE)
            continue;
        bool is_apart = is_split(builder, run, call);
        struct share *share = share_at(builder, run, is_apart ? i : call, before);
        if (share->path != NONE && times[places[i]] <= times[places[share->path]])
            continue;
        share->path = i;
        share->is_one_caller = is_apart;
        share->has_other_callers = times[places[i]] < nearly_all * share->time;
    }
}

/* Returns how long the mean rank's main thread waits. */
static double add_run(struct builder builder, size_t run)
{
    const struct profile *profile = builder.lineup->runs[run].profile;
    builder.waiting = waiting_by_node(profile, builder.lineup->evidence);
    double waiting = final_waiting_of(profile);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        if (has_terms(&builder, run, i))
            add_timed(&builder, run, i);
        if (profile->nodes[i].kind == NODE_MPI)
            waiting += builder.waiting[i].main + builder.waiting[i].spin;
    }
    for (int before = 0; before < TERMS_PER_PLACE && lineup_has_paths(builder.lineup); before++)
        add_callers(&builder, run, before);
    g_free(builder.waiting);
    add_outside(builder.lineup, run);
    if (builder.lineup->sampled)
        add_samples(&builder, run);
    else
        add_final(builder.lineup, run);
    return waiting;
}

static void add_term(const struct builder *builder, size_t slot)
{
    struct lineup *lineup = builder->lineup;
    struct share *shares = share_in_slot(lineup, slot, 0);
    size_t run = lineup->run_count - 1;
    while (run > 0 && shares[run].node == NONE)
        run--;
    uint32_t node = shares[run].node;
    if (slot == SLOT_FINAL ? !builder->has_before : slot != SLOT_OUTSIDE && node == NONE)
        return;
    struct term term = {.part = slot == SLOT_FINAL ? PART_BEFORE : PART_OUTSIDE,
                        .region = NONE,
                        .shares = shares,
                        .node = node,
                        .last = &shares[run]};
    if (node != NONE) {
        term.profile = lineup->runs[run].profile;
        const struct node *nodes = term.profile->nodes;
        term.part =
            (slot - FIRST_PLACE_SLOT) % TERMS_PER_PLACE ? PART_BEFORE : part_of(&nodes[node]);
        while (node != NONE && part_of(&nodes[node]) != PART_OWN)
            node = nodes[node].parent;
        if (node != NONE)
            term.region = builder->places[run][node];
    }
    g_array_append_val(lineup->terms, term);
}

static double *amount_of(GHashTable *by_rank, int32_t rank)
{
    double *amount = g_hash_table_lookup(by_rank, &rank);
    if (!amount) {
        amount = g_new0(double, 1);
        g_hash_table_insert(by_rank, g_memdup(&rank, sizeof rank), amount);
    }
    return amount;
}

/* A bound, since only the rank that causes most before each call is known. */
static void add_awaited(const struct lineup *lineup, size_t run)
{
    const struct profile *profile = lineup->runs[run].profile;
    g_autoptr(GHashTable) by_rank = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, g_free);
    double final = final_waiting_of(profile), others = 0;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        if (kind_is(profile->nodes[i].kind, KIND_PART))
            continue;
        struct spread caused = profile_role_spread(profile, ROLE_CAUSED_WAIT, i);
        double most = (double)caused.max / profile->rank_count;
        double next = fmin(most, spread_mean(caused, profile->rank_count) - most);
        others += next;
        if (most > next)
            *amount_of(by_rank, caused.max_rank) += most - next;
    }
    for (unsigned i = 0; i < lineup->terms->len; i++) {
        struct share *share = &g_array_index(lineup->terms, struct term, i).shares[run];
        share->awaited = *amount_of(by_rank, share->slowest_rank) + others + final;
    }
}

static void drop_unknown_counts(const struct lineup *lineup, size_t shares)
{
    for (struct share *share = lineup->storage; share < lineup->storage + shares; share++) {
        share->calls = lineup->knows_calls ? share->calls : 0;
        share->bytes = lineup->knows_bytes ? share->bytes : 0;
    }
}

void cut_into_terms(struct lineup *lineup)
{
    size_t count = lineup->run_count;
    g_autofree const struct profile **profiles = g_new(const struct profile *, count);
    g_autofree uint32_t **places = g_new(uint32_t *, count);
    struct builder builder = {.lineup = lineup, .places = places, .knows_before = true};
    lineup->sampled = lineup->knows_calls = lineup->knows_bytes = true;
    lineup->evidence = EVIDENCE_PATH;
    for (size_t run = 0; run < count; run++) {
        profiles[run] = lineup->runs[run].profile;
        builder.knows_before &= profiles[run]->metrics[METRIC_TIME_BEFORE].ranks > 0;
        lineup->knows_calls &= profiles[run]->metrics[METRIC_CALLS].ranks > 0;
        lineup->knows_bytes &= profiles[run]->metrics[METRIC_BYTES_SENT].ranks > 0;
        lineup->sampled &= is_sampled(profiles[run]);
        lineup->evidence = MIN(lineup->evidence, evidence_of(profiles[run]));
    }
    for (size_t run = 0; run < count && !lineup->sampled && builder.knows_before; run++)
        builder.has_before |=
            packed_has_values(&profiles[run]->metrics[METRIC_TIME_BEFORE].spreads);
    builder.place_count = match_places(profiles, count, places);
    builder.splits = choose_splits(lineup, places, builder.place_count);
    size_t slots = FIRST_PLACE_SLOT + (size_t)builder.place_count * TERMS_PER_PLACE;
    lineup->storage = g_new(struct share, slots * count);
    for (size_t i = 0; i < slots * count; i++)
        lineup->storage[i] = (struct share){.node = NONE,
                                            .path = NONE,
                                            .critical = INFINITY,
                                            .awaited = INFINITY,
                                            .causing_rank = -1};
    for (size_t run = 0; run < count; run++)
        lineup->waiting[run] = add_run(builder, run);
    drop_unknown_counts(lineup, slots * count);
    for (size_t slot = 0; slot < slots; slot++)
        add_term(&builder, slot);
    for (size_t run = 0; run < count; run++) {
        if (has_path(lineup, run))
            add_awaited(lineup, run);
        g_free(places[run]);
    }
    g_free(builder.splits);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
