#include "tools/compare/lineup.h"

#include "io/export/own_values.h"
#include "io/text/labels.h"
#include "tools/analysis/tree.h"
#include "tools/compare/match.h"

#include <string.h>

/* A place has a term for its own time, and an MPI call another for the code before it. */
enum { TERMS_PER_PLACE = 2 };

struct builder {
    struct lineup *lineup;
    uint32_t **places; /* by run and node */
    bool sampled;
};

double run_time(const struct run *run)
{
    return (double)run->profile->totals[TOTAL_RUN].max;
}

static bool is_sampled(const struct profile *profile)
{
    uint32_t time = profile_find_role(profile, ROLE_SAMPLE_TIME);
    return time != NONE && profile->metrics[time].ranks > 0 &&
           packed_has_values(&profile->metrics[time].spreads) &&
           profile_find_role(profile, ROLE_SAMPLES) != NONE;
}

/* Slot 0 is the time outside all regions. */
static struct share *share_at(const struct builder *builder, size_t run, uint32_t node, bool before)
{
    size_t slot = 1 + (size_t)builder->places[run][node] * TERMS_PER_PLACE + before;
    return &builder->lineup->storage[slot * builder->lineup->run_count + run];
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

static void add_node(struct share *share, const struct profile *profile, uint32_t node,
                     uint32_t time)
{
    struct spread spread = profile_spread(profile, time, node);
    share->node = node;
    add_time(share, spread.sum, spread, profile->metrics[time].ranks);
    share->calls += profile_spread(profile, METRIC_CALLS, node).sum;
}

/* MPI's frames are left out: they only repeat the time of calls. */
static void add_samples(const struct builder *builder, size_t run)
{
    const struct profile *profile = builder->lineup->runs[run].profile;
    uint32_t time = profile_find_role(profile, ROLE_SAMPLE_TIME);
    g_autofree uint128 *times = own_values(profile, time);
    g_autofree uint128 *samples = own_values(profile, profile_find_role(profile, ROLE_SAMPLES));
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        if (!node_is_on_host(node) || part_of(node) != PART_SAMPLED ||
            node_is_mpi_frame(profile, node))
            continue;
        struct share *share = share_at(builder, run, i, false);
        share->node = i;
        add_time(share, times[i], profile_spread(profile, time, i), profile->metrics[time].ranks);
        share->calls += samples[i];
    }
}

static void add_timed(const struct builder *builder, size_t run, uint32_t node)
{
    const struct profile *profile = builder->lineup->runs[run].profile;
    struct share *share = share_at(builder, run, node, false);
    add_node(share, profile, node, METRIC_SELF_TIME);
    for (uint32_t metric = METRIC_BYTES_SENT; metric <= METRIC_BYTES_READ; metric++)
        share->bytes += profile_spread(profile, metric, node).sum;
    if (part_of(&profile->nodes[node]) == PART_CALL && !builder->sampled)
        add_node(share_at(builder, run, node, true), profile, node, METRIC_TIME_BEFORE);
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

static void add_run(const struct builder *builder, size_t run)
{
    const struct profile *profile = builder->lineup->runs[run].profile;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        if (node_is_on_host(node) && part_of(node) != PART_SAMPLED && !node_starts_mpi(node))
            add_timed(builder, run, i);
    }
    if (builder->sampled)
        add_samples(builder, run);
    struct share *outside = &builder->lineup->storage[run];
    double inside = time_in_regions(profile);
    const struct spread useful = profile->totals[TOTAL_USEFUL];
    add_time(outside, useful.sum, useful, profile->rank_count);
    outside->time = MAX(outside->time - inside, 0);
    /* The spread is that of all useful time. */
    if (inside > outside->time)
        outside->excess = 0;
}

static void add_term(const struct builder *builder, size_t slot)
{
    struct lineup *lineup = builder->lineup;
    struct share *shares = &lineup->storage[slot * lineup->run_count];
    size_t run = lineup->run_count - 1;
    while (run > 0 && shares[run].node == NONE)
        run--;
    uint32_t node = shares[run].node;
    if (slot && node == NONE)
        return;
    struct term term = {.part = PART_OUTSIDE, .region = NONE, .shares = shares, .node = node};
    if (node != NONE) {
        term.profile = lineup->runs[run].profile;
        const struct node *nodes = term.profile->nodes;
        term.part = slot % TERMS_PER_PLACE == 0 ? PART_BEFORE : part_of(&nodes[node]);
        while (node != NONE && part_of(&nodes[node]) != PART_OWN)
            node = nodes[node].parent;
        if (node != NONE)
            term.region = builder->places[run][node];
    }
    g_array_append_val(lineup->terms, term);
}

static void cut_into_terms(struct lineup *lineup)
{
    size_t count = lineup->run_count;
    g_autofree const struct profile **profiles = g_new(const struct profile *, count);
    g_autofree uint32_t **places = g_new(uint32_t *, count);
    struct builder builder = {.lineup = lineup, .places = places, .sampled = true};
    for (size_t run = 0; run < count; run++) {
        profiles[run] = lineup->runs[run].profile;
        builder.sampled &= is_sampled(profiles[run]);
    }
    size_t slots = 1 + (size_t)match_places(profiles, count, places) * TERMS_PER_PLACE;
    lineup->storage = g_new(struct share, slots * count);
    for (size_t i = 0; i < slots * count; i++)
        lineup->storage[i] = (struct share){.node = NONE};
    for (size_t run = 0; run < count; run++)
        add_run(&builder, run);
    for (size_t slot = 0; slot < slots; slot++)
        add_term(&builder, slot);
    for (size_t run = 0; run < count; run++)
        g_free(places[run]);
}

static const char *program_of(const struct run *run)
{
    const struct fact *fact = profile_find_fact(run->profile, FACT_RUN, "program");
    return fact && fact->type == FACT_TEXT ? fact->text : "";
}

/* Two builds of one program may have different names, but then most of their tree is alike. */
static enum status check_program(const struct lineup *lineup, size_t run)
{
    size_t in_first = 0, in_this = 0, in_both = 0;
    for (unsigned i = 0; i < lineup->terms->len; i++) {
        const struct term *term = &g_array_index(lineup->terms, struct term, i);
        if (part_is_detail(term->part))
            continue;
        in_first += term->shares[0].node != NONE;
        in_this += term->shares[run].node != NONE;
        in_both += term->shares[0].node != NONE && term->shares[run].node != NONE;
    }
    const struct run *first = &lineup->runs[0], *other = &lineup->runs[run];
    if (strcmp(program_of(first), program_of(other)) == 0 || 4 * in_both >= in_first + in_this)
        return STATUS_OK;
    return status_fail(STATUS_BAD_INPUT,
                       "%s is a profile of %s and %s of %s, and most of their paths differ. To "
                       "compare them anyway, give --force",
                       first->name, program_of(first), other->name, program_of(other));
}

static enum status check_run(const struct run *run, bool force)
{
    if (!force && !profile_is_complete(run->profile))
        return status_fail(STATUS_BAD_INPUT,
                           "%s is incomplete: %u of its %u ranks reached MPI_Finalize, so its "
                           "times are not those of a whole run. To compare it anyway, give --force",
                           run->name, run->profile->finished_count, run->profile->job_size);
    if (run_time(run) == 0 || !run->profile->job_size)
        return status_fail(STATUS_BAD_INPUT, "%s has no run time to compare", run->name);
    return STATUS_OK;
}

enum status lineup_make(struct lineup *lineup, const struct run *runs, size_t count, bool force)
{
    *lineup = (struct lineup){runs, count, g_array_new(FALSE, FALSE, sizeof(struct term)), NULL};
    for (size_t run = 0; run < count; run++)
        if (check_run(&runs[run], force))
            return STATUS_BAD_INPUT;
    cut_into_terms(lineup);

    enum status status = STATUS_OK;
    for (size_t run = 1; !status && !force && run < count; run++)
        status = check_program(lineup, run);
    return status;
}

void lineup_clear(struct lineup *lineup)
{
    if (lineup->terms)
        g_array_unref(lineup->terms);
    g_free(lineup->storage);
    *lineup = (struct lineup){0};
}

char *term_label(const struct term *term)
{
    const struct profile *profile = term->profile;
    uint32_t node = term->node;
    if (!profile)
        return g_strdup("code outside MPI and regions");
    GString *label = g_string_new(term->part == PART_BEFORE ? "code before " : NULL);
    if (term->part == PART_SAMPLED) {
        label_path(label, profile, node);
    } else {
        label_path(label, profile, profile->nodes[node].parent);
        g_string_append(label, profile->nodes[node].parent == NONE ? "" : "/");
        label_node(label, profile, node);
    }
    return g_string_free(label, FALSE);
}
