#include "tools/analysis/excess.h"

#include "tools/analysis/tree.h"

#include <math.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

/* That chance alone makes the samples of a function look uneven, on any one of the ranks. */
static const double accepted_chance = 1e-3;

static const double growth_slack = 1.2; /* the history may put a rank's growth this far too low */

/* One metric's share at every node. Does nothing after a failure, which it notes in the inquiry. */
static struct share *shares_of(struct inquiry *inquiry, const struct panelist *member,
                               uint32_t metric)
{
    const struct profile *profile = inquiry->profile;
    const struct panel *panel = inquiry->panel;
    struct share *shares = g_new0(struct share, profile->node_count);
    if (metric == NONE)
        return shares;
    g_autofree uint64_t *values = g_new(uint64_t, profile->node_count);
    bool are_all_alike = inquiry->roles.count == 1;
    for (const struct panelist *m = panel->members; m < panel->members + panel->count; m++) {
        if (m != member && (are_all_alike || m->role != member->role))
            continue;
        panel_read_values(inquiry, &m->rank, metric, values);
        double weight = m->weight / inquiry->roles.roles[m->role].size;
        for (uint32_t node = 0; node < profile->node_count; node++) {
            shares[node].own += m == member ? (double)values[node] : 0;
            shares[node].mean += weight * (double)values[node];
        }
    }
    for (uint32_t node = 0; are_all_alike && node < profile->node_count; node++)
        shares[node].mean =
            spread_mean(profile_spread(profile, metric, node), profile->metrics[metric].ranks);
    return shares;
}

static void share_add(struct share *sum, struct share part, double sign)
{
    sum->own += sign * part.own;
    sum->mean += sign * part.mean;
}

/* Samples count time on a core. This stretches them over the time that ranks waited for one. */
static double stretch_of(double run, double core_wait)
{
    return run / MAX(run - core_wait, run / 100 + 1);
}

static double own_stretch(const struct rank *rank)
{
    return stretch_of((double)rank->totals[TOTAL_RUN], (double)rank->totals[TOTAL_CORE_WAIT]);
}

static double others_stretch(const struct profile *profile, const struct rank *rank)
{
    const struct spread *all = profile->totals;
    return stretch_of((double)all[TOTAL_RUN].sum - (double)rank->totals[TOTAL_RUN],
                      (double)all[TOTAL_CORE_WAIT].sum - (double)rank->totals[TOTAL_CORE_WAIT]);
}

/* Null without samples. */
static struct share *sampled_shares(struct inquiry *inquiry, const struct panelist *member)
{
    const struct profile *profile = inquiry->profile;
    uint32_t metric = profile_find_role(profile, ROLE_SAMPLE_TIME);
    if (metric == NONE)
        return NULL;
    struct share *shares = shares_of(inquiry, member, metric);
    g_autofree struct share *blocked =
        shares_of(inquiry, member, profile_find_role(profile, ROLE_BLOCKED_TIME));
    double own = own_stretch(&member->rank), others = others_stretch(profile, &member->rank);
    for (uint32_t node = 0; node < profile->node_count; node++) {
        double own_part = shares[node].own / inquiry->roles.roles[member->role].size;
        shares[node] = (struct share){shares[node].own * own + blocked[node].own,
                                      own_part * own + (shares[node].mean - own_part) * others +
                                          blocked[node].mean};
    }
    return shares;
}

/* Takes MPI out of each node's time: calls out of regions, and MPI's frames out of sampled ones. */
static void measure_code(struct excess *excess, struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    excess->code = shares_of(inquiry, excess->member, METRIC_MAIN_TIME);
    g_autofree struct share *samples = sampled_shares(inquiry, excess->member);
    g_autofree struct share *in_mpi = g_new0(struct share, profile->node_count);
    g_autofree bool *is_mpi = g_new0(bool, profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        is_mpi[i] = node->kind == NODE_MPI || (node->parent != NONE && is_mpi[node->parent]) ||
                    node_is_mpi_frame(profile, node);
    }
    for (uint32_t i = profile->node_count; i-- > 0;) {
        const struct node *node = &profile->nodes[i];
        if (!node_is_on_host(node)) {
            excess->code[i] = (struct share){0};
            continue;
        }
        if (samples && kind_is(node->kind, KIND_SAMPLED))
            excess->code[i] = samples[i];
        if (is_mpi[i])
            in_mpi[i] = excess->code[i];
        share_add(&excess->code[i], in_mpi[i], -1);
        uint32_t enclosing = profile_enclosing(profile, i);
        if (enclosing != NONE)
            share_add(&in_mpi[enclosing], in_mpi[i], 1);
    }
    g_autofree bool *early = tree_began_before_run(profile);
    for (uint32_t i = 0; i < profile->node_count; i++)
        if (early[i])
            excess->code[i] = (struct share){0};
}

/* How much more than the mean of its role a rank has slowed down. */
static double extra_growth(const struct inquiry *inquiry, const struct panelist *member)
{
    const struct panel *panel = inquiry->panel;
    double sum = 0;
    for (const struct panelist *m = panel->members; m < panel->members + panel->count; m++)
        sum += m->role == member->role ? m->weight * m->growth : 0;
    return fmax(member->growth - sum / inquiry->roles.roles[member->role].size, 0);
}

/* The part of that which is in one piece. */
static double growth_in(const struct inquiry *inquiry, const struct panelist *member,
                        const struct piece *piece)
{
    if (member->grown != NONE && inquiry->pieces->leads[member->grown] != piece->lead)
        return 0;
    double growth = extra_growth(inquiry, member);
    if (member->grown != NONE)
        return growth;
    double own = piece_value(inquiry, inquiry->pieces, member, piece->lead, SITE_BEFORE);
    return growth * own / fmax(member->work, 1);
}

/* The growth may be work that has come from the others, which lowers their mean too. */
static double without_growth(double gain, double growth, double role_size)
{
    return gain * (role_size - 1) > growth_slack * growth * role_size ? gain - growth : 0;
}

static double gain_with_growth(const struct inquiry *inquiry, const struct panelist *member,
                               const struct piece *piece)
{
    if (!inquiry->knows_path)
        return fmax(piece_value(inquiry, inquiry->pieces, member, piece->lead, SITE_BEFORE) -
                        piece->mean,
                    0);
    bool is_explained = piece->is_late_receiver && inquiry->receivers_are_late;
    return piece->culprit == member && !is_explained ? piece->uneven : 0;
}

double excess_gain(const struct inquiry *inquiry, const struct panelist *member,
                   const struct piece *piece)
{
    if (piece->role != member->role || inquiry->pieces->leads[piece->lead] != piece->lead)
        return 0;
    double gain = gain_with_growth(inquiry, member, piece);
    if (gain == 0 || member->growth == 0)
        return gain;
    return without_growth(gain, growth_in(inquiry, member, piece),
                          inquiry->roles.roles[member->role].size);
}

static void measure_pieces(struct excess *excess, const struct inquiry *inquiry)
{
    const struct pieces *pieces = inquiry->pieces;
    const struct panelist *member = excess->member;
    for (const struct piece *piece = pieces->all; piece < pieces->all + pieces->count; piece++) {
        if (piece->role != member->role || pieces->leads[piece->lead] != piece->lead)
            continue;
        uint32_t column = piece->lead;
        for (uint32_t twin = 0; twin < inquiry->panel->column_count; twin++)
            if (pieces->leads[twin] == piece->lead &&
                member->values[twin][SITE_BEFORE] > member->values[column][SITE_BEFORE])
                column = twin;
        excess->before[column] = (struct share){
            piece_value(inquiry, pieces, member, piece->lead, SITE_BEFORE), piece->mean};
        excess->gains[column] = excess_gain(inquiry, member, piece);
        excess->harmless += fmax(share_excess(excess->before[column]) - excess->gains[column], 0);
    }
}

static double limit_by_path(const struct excess *excess, const struct inquiry *inquiry)
{
    double sum = 0;
    for (uint32_t column = 0; column < inquiry->panel->column_count; column++)
        sum += excess->gains[column];
    return fmin(sum, role_idle(inquiry->panel, excess->member->role));
}

/* Ranks that take turns at being slow have equal totals, but wait at different calls. */
static double limit_by_totals(const struct excess *excess, const struct inquiry *inquiry,
                              const struct share *times)
{
    const struct profile *profile = inquiry->profile;
    double others_wait = 0;
    for (uint32_t i = 0; i < profile->node_count; i++)
        if (inquiry_is_main_call(inquiry, i) &&
            profile->nodes[i].ranks_present >= excess->role_size)
            others_wait += MAX(-share_excess(times[i]), 0);
    double limit = without_growth(MAX(share_excess(excess->useful), others_wait), excess->growth,
                                  excess->role_size);
    /* Nor does it help to be faster than another role. */
    for (uint32_t role = 0; role < inquiry->roles.count; role++)
        if (role != excess->member->role)
            limit = fmin(limit, inquiry->run - inquiry->roles.roles[role].work);
    return limit;
}

/* The mean of all ranks is known exactly, though the panel may have only some. */
static double mean_work(const struct inquiry *inquiry, uint32_t role)
{
    if (inquiry->panel->is_whole || inquiry->roles.count > 1)
        return inquiry->roles.roles[role].work;
    double mean = inquiry_mean_total(inquiry, TOTAL_USEFUL);
    for (uint32_t site = 0; site < inquiry->sites.profile->node_count; site++)
        if (inquiry_site_spins(inquiry, site))
            mean -= inquiry_site_mean(inquiry, METRIC_TIME_BEFORE, site);
    return mean;
}

struct excess excess_measure(struct inquiry *inquiry, const struct panelist *member)
{
    struct excess excess = {.member = member,
                            .role_size = inquiry->roles.roles[member->role].size,
                            .critical =
                                inquiry->knows_path ? tree_critical_code(inquiry->profile) : NULL,
                            .growth = extra_growth(inquiry, member),
                            .useful = {member->work, mean_work(inquiry, member->role)}};
    measure_pieces(&excess, inquiry);
    measure_code(&excess, inquiry);
    g_autofree struct share *times =
        inquiry->knows_path ? NULL : shares_of(inquiry, member, METRIC_MAIN_TIME);
    excess.limit = inquiry->knows_path ? limit_by_path(&excess, inquiry)
                                       : limit_by_totals(&excess, inquiry, times);
    return excess;
}

void excess_clear(struct excess *excess)
{
    g_free(excess->code);
    g_free(excess->critical);
    *excess = (struct excess){0};
}

/* If the ranks were even, each sample would fall on this one with the chance 1 / ranks. Chernoff's
 * bound on that binomial distribution limits the chance of a count as high as its own. */
static bool has_enough_samples(const struct excess *excess, const struct inquiry *inquiry,
                               uint32_t node)
{
    const struct profile *profile = inquiry->profile;
    uint32_t counts = profile_find_role(profile, ROLE_SAMPLES);
    uint32_t times = profile_frame_time(profile);
    if (counts == NONE || times == NONE)
        return false;
    uint128 count = profile_spread(profile, counts, node).sum +
                    profile_role_spread(profile, ROLE_BLOCKED_SAMPLES, node).sum;
    double rate = (double)count / fmax((double)profile_spread(profile, times, node).sum, 1) /
                  own_stretch(&excess->member->rank);
    double own = excess->code[node].own * rate, even = fmax(excess->code[node].mean * rate, 1e-9);
    double rest = even * excess->role_size - own, even_rest = even * (excess->role_size - 1);
    double surprise = own * log(own / even) + (rest > 0 ? rest * log(rest / even_rest) : 0);
    return own > even && surprise >= log(excess->role_size / accepted_chance);
}

double excess_of_code(const struct excess *excess, const struct inquiry *inquiry, uint32_t node)
{
    double amount = share_excess(excess->code[node]);
    if (amount <= 0)
        return 0;
    /* Samples do not tell when they fell, so the harmless excess may all be theirs. */
    if (kind_is(inquiry->profile->nodes[node].kind, KIND_SAMPLED))
        return has_enough_samples(excess, inquiry, node) ? fmax(amount - excess->harmless, 0) : 0;
    if (!excess->critical)
        return amount;
    double loss =
        excess->critical[node] + (double)inquiry->job.path_error - excess->code[node].mean;
    return CLAMP(loss, 0, amount);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
