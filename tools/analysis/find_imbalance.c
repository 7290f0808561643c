/* Finds ranks that keep the others waiting, and the code in which they do. */
#include "io/text/labels.h"
#include "io/text/safe.h"
#include "io/text/units.h"
#include "tools/analysis/excess.h"
#include "tools/analysis/gpu_loads.h"
#include "tools/analysis/picking.h"
#include "tools/analysis/quote.h"
#include "tools/analysis/stalls.h"
#include "tools/analysis/tree.h"

#include <inttypes.h>
#include <math.h>

/* The analyzer does not see that g_autofree frees. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

enum { MOST_SUSPECTS = 4, MOST_CULPRITS = 3, WIDEST_NAME = 70 };

static const double child_share = 0.4;   /* of a node's excess, that moves the blame to a child */
static const double serial_share = 0.02; /* of one rank's time, below which others take no part */
static const double limit_slack = 0.8;   /* noise may put the limit this far below a true excess */
static const double sample_slack = 0.7;  /* and sampled time this far below the limit */
static const double quote_slack = 0.25;  /* of the excess, by which quoted figures may miss it */

/* The extreme of an imbalance, which the same search finds. */
static const struct finding_kind serial_kind = {.name = "serial", .title = "Serial section"};

/* Some code, and what one rank spends in it. Its text is freed by blame(). */
struct culprit {
    struct finding finding; /* but for its text and evidence */
    struct share share;
    char *phrase;
    char *word;          /* that picks it in the option --node; null for the rank's useful time */
    uint32_t metrics[2]; /* that the command shows, and that may be its time; or NONE */
    uint32_t column;     /* of the panel, before which most of it is; or NONE */
};

/* Names the like ranks that have about as much of the code, if all are known and there are any. */
static void append_company(GString *text, const struct inquiry *inquiry,
                           const struct excess *excess, uint32_t column)
{
    const struct panel *panel = inquiry->panel;
    const struct pieces *pieces = inquiry->pieces;
    struct share share = column == NONE ? excess->useful : excess->before[column];
    if (!panel->is_whole || share_excess(share) < inquiry->least_gain)
        return;
    g_autoptr(GArray) company = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (const struct panelist *m = panel->members; m < panel->members + panel->count; m++) {
        double time = column == NONE
                          ? m->work
                          : piece_value(inquiry, pieces, m, pieces->leads[column], SITE_BEFORE);
        if (m != excess->member && m->role == excess->member->role &&
            time > (share.own + share.mean) / 2)
            g_array_append_val(company, m->rank.id);
    }
    if (!company->len)
        return;
    g_string_append(text, " Also busy: ");
    label_ranks(text, &g_array_index(company, int32_t, 0), company->len);
    g_string_append_c(text, '.');
}

static double mean_of_others(const struct excess *excess, struct share share)
{
    return MAX(share.mean * excess->role_size - share.own, 0) / (excess->role_size - 1);
}

static bool has_twins(const struct inquiry *inquiry, const struct culprit *culprit)
{
    const uint32_t *leads = inquiry->pieces->leads;
    for (uint32_t i = 0; culprit->finding.before && i < inquiry->panel->column_count; i++)
        if (i != culprit->column && leads[i] == leads[culprit->column])
            return true;
    return false;
}

/* Appends the rank's time in the code, if the evidence shows that. It does not where the code has
 * MPI calls in it, shares its name, or outlasts the run. True if `quote` has the others' times too.
 */
static bool append_own_time(GString *text, struct quote *quote, struct inquiry *inquiry,
                            const struct excess *excess, const struct culprit *culprit)
{
    double others = mean_of_others(excess, culprit->share);
    double slack = quote_slack * (culprit->share.own - others);
    for (size_t i = 0; i < COUNT_OF(culprit->metrics) && culprit->metrics[i] != NONE; i++) {
        if (!quote_read(quote, inquiry, excess->member, culprit->word, culprit->metrics[i]) ||
            quote->own > (double)excess->member->rank.totals[TOTAL_RUN] ||
            fabs(quote->own - culprit->share.own) > slack)
            continue;
        g_string_append_printf(text, " spends %s in %s", units_time(quote->own).text,
                               culprit->phrase);
        /* A rank that has the code before a twin would seem to have none of it. */
        return fabs(quote->mean - others) <= slack &&
               (quote->least > 0 || !has_twins(inquiry, culprit));
    }
    g_string_append_printf(text, " is late because of %s", culprit->phrase);
    return false;
}

static void append_others(GString *text, const struct quote *quote, const struct inquiry *inquiry,
                          bool is_one)
{
    struct figure least = units_time(quote->least), most = units_time(quote->most);
    g_string_append(text, is_one ? " spends " : " spend ");
    if (!inquiry->panel->is_whole)
        g_string_append_printf(text, "as little as %s", least.text);
    else if (strcmp(least.text, most.text) == 0)
        g_string_append(text, least.text);
    else
        g_string_append_printf(text, "%s to %s", least.text, most.text);
    g_string_append(text, is_one ? ", then waits." : ", then wait.");
}

/* Without samples, a wait for input looks like work. */
static bool may_be_blocked(const struct inquiry *inquiry, const struct finding *finding)
{
    const struct outside *outside = &inquiry->outside;
    return profile_frame_time(inquiry->profile) == NONE &&
           outside->most_blocked_rank == finding->rank &&
           outside->most_blocked - outside->blocked > finding->gain / 2 &&
           outside_most_idle(outside) > finding->gain / 2 &&
           !threads_worked_meanwhile(outside->most_blocked, outside->thread_cpu_time);
}

static char *describe(struct inquiry *inquiry, const struct excess *excess,
                      const struct culprit *culprit)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Rank %" PRId32, excess->member->rank.id);
    struct quote quote;
    bool quotes_others = append_own_time(text, &quote, inquiry, excess, culprit);
    bool is_one = excess->role_size < 3, is_serial = culprit->finding.kind == &serial_kind;
    g_string_append_printf(text, "%s the other%s%s", is_serial ? " while" : ";",
                           is_one      ? " rank"
                           : is_serial ? " ranks"
                                       : "s",
                           inquiry->roles.count > 1 ? " of its role" : "");
    if (is_serial || !quotes_others)
        g_string_append(text, is_one ? " waits." : " wait.");
    else
        append_others(text, &quote, inquiry, is_one);
    if (!is_serial)
        append_company(text, inquiry, excess, culprit->column);
    const struct node *node = culprit->finding.before ? NULL : culprit->finding.node;
    if (inquiry->gpus->used && node && node->kind == NODE_CALL)
        g_string_append(text, " That may be no work to share: the view devices shows what its GPU "
                              "does meanwhile.");
    else if (may_be_blocked(inquiry, &culprit->finding))
        g_string_append(text, " The late rank is often blocked, so this may be no work to share: "
                              "pmpiprof --sample shows what it waits for.");
    else
        g_string_append(text, is_serial ? " Share that work out, or overlap it."
                                        : " Spread that work more evenly.");
    return g_string_free(text, FALSE);
}

/* Returns the gain, or 0 if it was too small to report. */
static double blame(struct inquiry *inquiry, const struct excess *excess, struct culprit culprit)
{
    struct finding *finding = &culprit.finding;
    double others = excess->role_size - 1;
    if (mean_of_others(excess, culprit.share) * others <=
        serial_share * culprit.share.own * MIN(others, 10))
        finding->kind = &serial_kind;
    finding->rank = excess->member->rank.id;
    if (excess->limit < limit_slack * finding->gain)
        finding->gain = excess->limit;
    if (finding->gain >= inquiry->least_gain)
        finding->text = describe(inquiry, excess, &culprit);
    g_autofree char *word = culprit.word ? text_quote(culprit.word) : NULL;
    finding->evidence =
        word ? g_strdup_printf("ranks --node=%s", word) : g_strdup("ranks --sort useful_time");
    g_free(culprit.phrase);
    g_free(culprit.word);
    return inquiry_add(inquiry, *finding) ? finding->gain : 0;
}

/* Goes down from `node` for as long as one child has much of its excess. */
static uint32_t narrow_down(const struct inquiry *inquiry, const struct excess *excess,
                            const struct children *children, uint32_t node)
{
    double least = MAX(inquiry->least_gain, child_share * excess_of_code(excess, inquiry, node));
    for (;;) {
        struct leader best = {0};
        for (uint32_t child = children->first[node]; child != NONE; child = children->next[child])
            leader_add(&best, child, excess_of_code(excess, inquiry, child));
        if (best.largest < least || inquiry->profile->nodes[best.index].kind == NODE_SYSTEM_CALL)
            return node;
        node = best.index;
    }
}

static char *short_name(const struct node *node)
{
    return text_shorten(*node->name ? node->name : "(unnamed)", WIDEST_NAME);
}

/* The innermost sampled function of the user's own, from `node` outwards; or NONE. */
static uint32_t own_function(const struct profile *profile, uint32_t node)
{
    for (; node != NONE && kind_is(profile->nodes[node].kind, KIND_SAMPLED);
         node = profile->nodes[node].parent) {
        uint32_t site = profile->nodes[node].site;
        if (site != NONE && profile->sites[site].is_own && *profile->sites[site].function)
            return node;
    }
    return NONE;
}

/* Nobody can balance sin(), an offset in a library, or the insides of NumPy. */
static uint32_t back_out(const struct profile *profile, uint32_t node)
{
    uint32_t own = own_function(profile, node);
    if (own == NONE)
        return node;
    if (site_is_in_script(profile, &profile->sites[profile->nodes[own].site]))
        return own;
    return MAX(stall_named_frame(profile, node), own);
}

static void append_node(GString *phrase, const struct profile *profile, uint32_t index)
{
    const struct node *node = &profile->nodes[index];
    g_autofree char *name = short_name(node);
    g_string_append(phrase, name);
    if (own_function(profile, index) != index || !profile->sites[node->site].line)
        return;
    g_autoptr(GString) place = g_string_new(" ");
    label_place(place, profile, node->site);
    text_append_safe(phrase, place->str);
}

/* The call in a region before which the rank spends most of that region's excess; or NONE. */
static uint32_t site_within(const struct inquiry *inquiry, const struct excess *excess,
                            const struct children *children, uint32_t node)
{
    for (uint32_t child = children->first[node]; child != NONE; child = children->next[child]) {
        uint32_t site = inquiry->callers.set_of[child];
        uint32_t column = site == NONE ? NONE : inquiry->panel->column_of[site];
        if (column != NONE && excess->gains[column] > share_excess(excess->code[node]) / 2)
            return site;
    }
    return NONE;
}

/* The one column whose code gains at least half as much as this; or NONE. */
static uint32_t only_column(const struct inquiry *inquiry, const struct excess *excess, double gain)
{
    struct shortlist columns = {.most = 2};
    for (uint32_t column = 0; column < inquiry->panel->column_count; column++)
        if (excess->gains[column] > gain / 2)
            shortlist_add(&columns, column, excess->gains[column]);
    return columns.count == 1 ? columns.indexes[0] : NONE;
}

static struct culprit culprit_node(const struct inquiry *inquiry, const struct excess *excess,
                                   const struct children *children, uint32_t index)
{
    const struct profile *profile = inquiry->profile;
    const struct node *node = &profile->nodes[index];
    bool sampled = kind_is(node->kind, KIND_SAMPLED);
    GString *phrase = g_string_new(NULL);
    g_string_printf(phrase, "the %s ", sampled ? "function" : node_kind_name(node->kind));
    append_node(phrase, profile, index);
    if (node->parent != NONE) {
        uint32_t own = own_function(profile, index);
        g_autofree char *parent = short_name(&profile->nodes[node->parent]);
        if (own == NONE || own == index)
            g_string_append_printf(phrase, " (in %s", parent);
        else
            append_node(g_string_append(phrase, " (under "), profile, own);
        g_string_append_c(phrase, ')');
    }
    uint32_t site = site_within(inquiry, excess, children, index);
    if (site != NONE) {
        g_autofree char *label = inquiry_site_label(inquiry, site, METRIC_TIME_BEFORE);
        g_string_append_printf(phrase, ", mostly before %s", label);
    }
    double gain = excess_of_code(excess, inquiry, index);
    /* Samples say where, but the clock says better how much. */
    if (sampled && gain >= sample_slack * excess->limit)
        gain = excess->limit;
    return (struct culprit){.finding = {.gain = gain, .where = g_strdup(node->name), .node = node},
                            .share = excess->code[index],
                            .phrase = g_string_free(phrase, FALSE),
                            .word = g_strdup(node->name),
                            .column = site == NONE ? only_column(inquiry, excess, gain)
                                                   : inquiry->panel->column_of[site],
                            .metrics = {sampled ? profile_frame_time(profile) : METRIC_TIME,
                                        sampled ? NONE : METRIC_SELF_TIME}};
}

static struct culprit culprit_site(const struct inquiry *inquiry, const struct excess *excess,
                                   uint32_t column)
{
    uint32_t site = inquiry->panel->sites[column];
    struct culprit culprit = {.finding = piece_finding(inquiry, site, excess->member->rank.id),
                              .share = excess->before[column],
                              .column = column,
                              .metrics = {METRIC_TIME_BEFORE, NONE}};
    culprit.finding.gain = excess->gains[column];
    culprit.phrase = g_strdup(culprit.finding.where);
    if (site != inquiry_finalize(inquiry))
        culprit.word = word_for_set(&inquiry->callers, site);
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

/* These return the sum of their gains. The first two are what earlier findings have. */
static double leave_out_stalls(const struct inquiry *inquiry, struct excess *excess)
{
    double gains = 0;
    for (unsigned i = 0; i < inquiry->stalled_calls->len; i++) {
        uint32_t node = g_array_index(inquiry->stalled_calls, uint32_t, i);
        gains += share_excess(excess->code[node]);
        take_out(excess, inquiry->profile, node);
    }
    gains = gains >= sample_slack * excess->limit ? fmax(gains, excess->limit) : gains;
    excess->limit -= fmax(gains, 0);
    return gains >= inquiry->least_gain && inquiry->stalled_calls->len ? gains : 0;
}

static double leave_out_gpus(const struct inquiry *inquiry, struct excess *excess)
{
    const struct profile *profile = inquiry->profile;
    /* A rank that comes last in the queue for a GPU has no more work than the first. */
    double queued = gpu_load_of(inquiry, excess->member->rank.id).queued;
    if (fmax(inquiry->uneven_gpu_gain, queued) < inquiry->least_gain / 2)
        return 0;
    double in_calls = 0;
    for (uint32_t node = 0; node < profile->node_count; node++) {
        if (profile->nodes[node].kind != NODE_CALL)
            continue;
        in_calls += share_excess(excess->code[node]);
        take_out(excess, profile, node);
    }
    double gains = fmax(in_calls, 0);
    excess->limit -= gains;
    return gains >= inquiry->least_gain ? gains : 0;
}

static double blame_nodes(struct inquiry *inquiry, struct excess *excess,
                          const struct children *children)
{
    double gains = 0;
    for (int i = 0; i < MOST_CULPRITS; i++) {
        struct leader code = {0};
        for (uint32_t node = 0; node < inquiry->profile->node_count; node++)
            leader_add(&code, node, excess_of_code(excess, inquiry, node));
        if (code.largest < inquiry->least_gain)
            break;
        uint32_t inner = narrow_down(inquiry, excess, children, code.index);
        uint32_t node = back_out(inquiry->profile, inner);
        /* The lines between two calls say more than "main" does. */
        if (node != inner && inquiry->profile->nodes[node].parent == NONE)
            break;
        double gain = blame(inquiry, excess, culprit_node(inquiry, excess, children, node));
        take_out(excess, inquiry->profile, node);
        excess->limit -= gain;
        gains += gain;
    }
    return gains;
}

static double blame_sites(struct inquiry *inquiry, struct excess *excess)
{
    struct shortlist columns = {.most = MOST_CULPRITS};
    for (uint32_t column = 0; column < inquiry->panel->column_count; column++)
        shortlist_add(&columns, column, excess->gains[column]);
    double gains = 0;
    for (uint32_t i = 0; i < columns.count; i++) {
        double gain = blame(inquiry, excess, culprit_site(inquiry, excess, columns.indexes[i]));
        excess->limit -= gain;
        gains += gain;
    }
    return gains;
}

static double blame_rank(struct inquiry *inquiry, struct excess *excess,
                         const struct children *children)
{
    double whole = inquiry->knows_path ? excess->limit : share_excess(excess->useful);
    double gains = leave_out_stalls(inquiry, excess) + leave_out_gpus(inquiry, excess);
    /* The history tells before which site a rank slowed down, but not in which node. */
    gains += excess->growth < inquiry->least_gain ? blame_nodes(inquiry, excess, children) : 0;
    /* Sites cover the same time as regions and samples do, so they add only what those miss. */
    if (gains == 0 || gains < whole / 2)
        gains += blame_sites(inquiry, excess);
    if (gains > 0)
        return gains;
    return blame(inquiry, excess,
                 (struct culprit){.finding = {.gain = MIN(whole, share_excess(excess->useful)),
                                              .where = g_strdup("the code between MPI calls")},
                                  .share = excess->useful,
                                  .column = NONE,
                                  .phrase = g_strdup("code between MPI calls, in many places"),
                                  .metrics = {METRIC_TIME, NONE}});
}

/* The members that stand out most from their roles. */
static struct shortlist list_suspects(const struct inquiry *inquiry)
{
    struct shortlist suspects = {.most = MOST_SUSPECTS};
    for (uint32_t i = 0; i < inquiry->panel->count; i++) {
        const struct panelist *member = &inquiry->panel->members[i];
        const struct rank_role *role = &inquiry->roles.roles[member->role];
        double gain = 0;
        for (uint32_t k = 0; k < inquiry->pieces->count; k++)
            gain += excess_gain(inquiry, member, &inquiry->pieces->all[k]);
        if (!inquiry->knows_path)
            gain = MAX(gain, member->work - role->work);
        if (role->size >= 2)
            shortlist_add(&suspects, i, gain);
    }
    return suspects;
}

static void find_slow_ranks(struct inquiry *inquiry)
{
    if (inquiry->host_is_slow)
        return;
    struct children children = children_of(inquiry->profile);
    struct shortlist suspects = list_suspects(inquiry);
    inquiry->waiting = 0;
    for (uint32_t i = 0; !inquiry->status && i < suspects.count; i++) {
        struct excess excess =
            excess_measure(inquiry, &inquiry->panel->members[suspects.indexes[i]]);
        double gains = inquiry->status ? 0 : blame_rank(inquiry, &excess, &children);
        inquiry->waiting = fmax(inquiry->waiting, fmax(gains, share_excess(excess.useful)));
        excess_clear(&excess);
    }
    children_clear(&children);
}

const struct finding_kind imbalance_kind = {.name = "imbalance",
                                            .title = "Load imbalance",
                                            .find = find_slow_ranks,
                                            .compares_ranks = true};

/* NOLINTEND(clang-analyzer-unix.Malloc) */
