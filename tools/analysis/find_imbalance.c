/* Finds ranks that keep the others waiting, and the code in which they do. */
#include "io/text/labels.h"
#include "io/text/safe.h"
#include "io/text/units.h"
#include "tools/analysis/excess.h"
#include "tools/analysis/tree.h"

#include <inttypes.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

enum { MOST_SUSPECTS = 4, MOST_CULPRITS = 3, WIDEST_NAME = 70 };

static const double child_share = 0.4;   /* of a node's excess, that moves the blame to a child */
static const double serial_share = 0.02; /* of one rank's time, below which others take no part */
static const double limit_slack = 0.8;   /* noise may put the limit this far below a true excess */
static const double sample_slack = 0.7;  /* and sampled time this far below the limit */

/* The extreme of an imbalance, which the same search finds. */
static const struct finding_kind serial_kind = {.name = "serial", .title = "Serial section"};

/* Some code, and what one rank spends in it. Its text is freed by blame(). */
struct culprit {
    struct share share;
    double gain;
    char *where, *phrase, *evidence;
    const struct node *node;
    bool before;
};

/* Names the ranks that are about as busy as this one, if all are known and there are any. */
static void append_company(GString *text, const struct inquiry *inquiry,
                           const struct excess *excess)
{
    double own = (double)excess->rank.totals[TOTAL_USEFUL];
    double mean = inquiry_mean_total(inquiry, TOTAL_USEFUL), midway = (own + mean) / 2;
    if (inquiry->ranks->len < inquiry->profile->rank_count || own - mean < inquiry->least_gain)
        return;
    g_autoptr(GArray) company = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (unsigned i = 0; i < inquiry->ranks->len; i++) {
        const struct rank *rank = &g_array_index(inquiry->ranks, struct rank, i);
        if (rank->id != excess->rank.id && (double)rank->totals[TOTAL_USEFUL] > midway)
            g_array_append_val(company, rank->id);
    }
    if (!company->len)
        return;
    g_string_append(text, " Also busy: ");
    label_ranks(text, &g_array_index(company, int32_t, 0), company->len);
    g_string_append_c(text, '.');
}

/* Returns the gain, or 0 if it was too small to report. */
static double blame(struct inquiry *inquiry, const struct excess *excess, struct culprit culprit)
{
    uint32_t ranks = inquiry->profile->rank_count;
    double others = MAX(culprit.share.mean * ranks - culprit.share.own, 0) / (ranks - 1);
    bool serial = others * (ranks - 1) <= serial_share * culprit.share.own * MIN(ranks - 1, 10);
    double gain = excess->limit >= limit_slack * culprit.gain ? culprit.gain : excess->limit;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Rank %" PRId32 " spends %s in %s", excess->rank.id,
                    units_time(culprit.share.own).text, culprit.phrase);
    if (serial) {
        g_string_append_printf(text, " while %s. Share that work out, or overlap it.",
                               ranks == 2 ? "the other rank waits" : "the other ranks wait");
    } else {
        g_string_append_printf(text,
                               ranks == 2 ? "; the other rank spends %s, then waits."
                                          : "; the others spend %s on average, then wait.",
                               units_time(others).text);
        append_company(text, inquiry, excess);
        g_string_append(text, " Spread that work more evenly.");
    }
    g_free(culprit.phrase);
    bool added =
        inquiry_add(inquiry, (struct finding){.kind = serial ? &serial_kind : inquiry->kind,
                                              .rank = excess->rank.id,
                                              .gain = gain,
                                              .where = culprit.where,
                                              .text = g_string_free(text, FALSE),
                                              .evidence = culprit.evidence,
                                              .node = culprit.node,
                                              .before = culprit.before});
    return added ? gain : 0;
}

static uint32_t largest_excess(const struct share *shares, uint32_t count)
{
    uint32_t largest = 0;
    for (uint32_t i = 1; i < count; i++) {
        if (share_excess(shares[i]) > share_excess(shares[largest]))
            largest = i;
    }
    return largest;
}

/* Goes down from `node` for as long as one child has much of its excess. */
static uint32_t narrow_down(const struct excess *excess, const struct children *children,
                            uint32_t node, double least)
{
    least = MAX(least, child_share * share_excess(excess->code[node]));
    for (;;) {
        uint32_t best = NONE;
        for (uint32_t child = children->first[node]; child != NONE; child = children->next[child]) {
            if (best == NONE ||
                share_excess(excess->code[child]) > share_excess(excess->code[best]))
                best = child;
        }
        if (best == NONE || share_excess(excess->code[best]) < least)
            return node;
        node = best;
    }
}

static char *short_name(const struct node *node)
{
    g_autofree char *safe = text_safe(*node->name ? node->name : "(unnamed)");
    return text_shorten(safe, WIDEST_NAME);
}

/* The call in a region before which the rank spends most of that region's excess; or NONE. */
static uint32_t site_within(const struct inquiry *inquiry, const struct excess *excess,
                            const struct children *children, uint32_t node)
{
    for (uint32_t child = children->first[node]; child != NONE; child = children->next[child]) {
        uint32_t site = inquiry->sites.group_of[child];
        if (site != NONE &&
            share_excess(excess->before[site]) > share_excess(excess->code[node]) / 2)
            return site;
    }
    return NONE;
}

static struct culprit culprit_node(const struct inquiry *inquiry, const struct excess *excess,
                                   const struct children *children, uint32_t index)
{
    const struct profile *profile = inquiry->profile;
    const struct node *node = &profile->nodes[index];
    bool sampled = kind_is(node->kind, KIND_SAMPLED);
    g_autofree char *name = short_name(node), *word = text_quote(node->name);
    GString *phrase = g_string_new(NULL);
    g_string_printf(phrase, "the %s %s", sampled ? "function" : node_kind_name(node->kind), name);
    if (node->parent != NONE) {
        g_autofree char *parent = short_name(&profile->nodes[node->parent]);
        g_string_append_printf(phrase, " (in %s)", parent);
    }
    uint32_t site = site_within(inquiry, excess, children, index);
    if (site != NONE) {
        g_autofree char *label = inquiry_label(inquiry, inquiry_site(inquiry, site));
        g_string_append_printf(phrase, ", mostly before %s", label);
    }
    double gain = share_excess(excess->code[index]);
    /* Samples say where, but the clock says better how much. */
    if (sampled && gain >= sample_slack * excess->limit)
        gain = excess->limit;
    return (struct culprit){.share = excess->code[index],
                            .gain = gain,
                            .where = g_strdup(node->name),
                            .phrase = g_string_free(phrase, FALSE),
                            .evidence = g_strdup_printf("ranks --node=%s", word),
                            .node = node};
}

/* What picks the site in the option --node, quoted for a shell. */
static char *site_word(const struct inquiry *inquiry, uint32_t site)
{
    const struct node *node = inquiry_site(inquiry, site);
    g_autoptr(GString) label = g_string_new(node->site == NONE ? node->name : NULL);
    label_place(label, inquiry->profile, node->site);
    return text_quote(label->str);
}

static struct culprit culprit_site(const struct inquiry *inquiry, const struct excess *excess,
                                   uint32_t site)
{
    struct culprit culprit = {.share = excess->before[site],
                              .gain = share_excess(excess->before[site])};
    if (site == inquiry->sites.profile->node_count) {
        culprit.where = g_strdup("the code before MPI_Finalize");
        culprit.evidence = g_strdup("ranks --sort useful_time");
    } else {
        g_autofree char *label = inquiry_label(inquiry, inquiry_site(inquiry, site));
        g_autofree char *word = site_word(inquiry, site);
        culprit.where = g_strdup_printf("the code before %s", label);
        culprit.evidence = g_strdup_printf("ranks --node=%s", word);
        culprit.node = inquiry_site_node(inquiry, site, METRIC_TIME_BEFORE);
        culprit.before = true;
    }
    culprit.phrase = g_strdup(culprit.where);
    return culprit;
}

/* So that the same seconds are not blamed again, above or below the node. */
static void take_out(struct excess *excess, const struct profile *profile, uint32_t node)
{
    double amount = share_excess(excess->code[node]);
    for (uint32_t up = profile->nodes[node].parent; up != NONE; up = profile->nodes[up].parent)
        excess->code[up].own -= amount;
    g_autofree bool *below = g_new0(bool, profile->node_count);
    for (uint32_t i = node; i < profile->node_count; i++) {
        below[i] =
            i == node || (profile->nodes[i].parent != NONE && below[profile->nodes[i].parent]);
        if (below[i])
            excess->code[i] = (struct share){0};
    }
}

/* These return the sum of their gains. */
static double blame_nodes(struct inquiry *inquiry, struct excess *excess,
                          const struct children *children)
{
    double gains = 0;
    for (int i = 0; i < MOST_CULPRITS && inquiry->profile->node_count > 0; i++) {
        uint32_t node = largest_excess(excess->code, inquiry->profile->node_count);
        if (share_excess(excess->code[node]) < inquiry->least_gain)
            break;
        node = narrow_down(excess, children, node, inquiry->least_gain);
        double gain = blame(inquiry, excess, culprit_node(inquiry, excess, children, node));
        take_out(excess, inquiry->profile, node);
        excess->limit -= gain;
        gains += gain;
    }
    return gains;
}

static double blame_sites(struct inquiry *inquiry, struct excess *excess)
{
    double gains = 0;
    for (int i = 0; i < MOST_CULPRITS; i++) {
        uint32_t site = largest_excess(excess->before, inquiry->sites.profile->node_count + 1);
        double gain = blame(inquiry, excess, culprit_site(inquiry, excess, site));
        excess->before[site] = (struct share){0};
        excess->limit -= gain;
        gains += gain;
    }
    return gains;
}

static double blame_rank(struct inquiry *inquiry, struct excess *excess,
                         const struct children *children)
{
    double whole = share_excess(excess->useful);
    double gains = blame_nodes(inquiry, excess, children);
    /* Sites cover the same time as regions and samples do, so they add only what those miss. */
    if (gains == 0 || gains < whole / 2)
        gains += blame_sites(inquiry, excess);
    if (gains > 0)
        return gains;
    return blame(inquiry, excess,
                 (struct culprit){.share = excess->useful,
                                  .gain = whole,
                                  .where = g_strdup("the code between MPI calls"),
                                  .phrase = g_strdup("code between MPI calls, in many places"),
                                  .evidence = g_strdup("ranks --sort useful_time")});
}

/* The rank that stands out most in any one node and is not yet listed; or -1. */
static int32_t next_suspect(const struct inquiry *inquiry, const int32_t *listed, int count)
{
    const struct profile *profile = inquiry->profile;
    double largest = inquiry->least_gain;
    int32_t suspect = -1;
    for (uint32_t node = 0; node < profile->node_count; node++) {
        if (!node_is_on_host(&profile->nodes[node]))
            continue;
        uint32_t metric =
            profile->nodes[node].kind == NODE_MPI ? METRIC_TIME_BEFORE : METRIC_SELF_TIME;
        struct spread spread = profile_spread(profile, metric, node);
        double excess = (double)spread.max - spread_mean(spread, profile->rank_count);
        bool is_new = excess > largest;
        for (int i = 0; is_new && i < count; i++)
            is_new = listed[i] != spread.max_rank;
        if (is_new) {
            largest = excess;
            suspect = spread.max_rank;
        }
    }
    return suspect;
}

static void find_slow_ranks(struct inquiry *inquiry)
{
    if (inquiry->host_is_slow || inquiry->profile->rank_count < 2)
        return;
    struct children children = children_of(inquiry->profile);
    int32_t suspects[MOST_SUSPECTS + 1] = {inquiry->profile->totals[TOTAL_USEFUL].max_rank};
    for (int i = 0; !inquiry->status && i < MOST_SUSPECTS && suspects[i] >= 0; i++) {
        struct excess excess = excess_measure(inquiry, suspects[i]);
        if (i == 0)
            inquiry->waiting = share_excess(excess.useful);
        double gains = inquiry->status ? 0 : blame_rank(inquiry, &excess, &children);
        inquiry->waiting = MAX(inquiry->waiting, gains);
        excess_clear(&excess);
        suspects[i + 1] = next_suspect(inquiry, suspects, i + 1);
    }
    children_clear(&children);
}

const struct finding_kind imbalance_kind = {.name = "imbalance",
                                            .title = "Load imbalance",
                                            .find = find_slow_ranks,
                                            .compares_ranks = true};

/* NOLINTEND(clang-analyzer-unix.Malloc) */
