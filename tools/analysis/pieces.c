#include "tools/analysis/pieces.h"

#include "tools/analysis/twins.h"

#include <math.h>

static const double bound_slack = 0.8;    /* noise may put a bound this far below a true gain */
static const double one_rank_share = 0.8; /* of the critical time, if the ranks work side by side */
static const double no_work_share = 0.1;  /* of the culprit's time, below which a rank has none */
static const double most_scale = 4;       /* see scale_of_causes() */
static const double alone_share = 0.95;   /* see is_run_alone() */

static const double most_chance_share = 0.25; /* see leads_by_chance() */
static const double side_by_side_ratio = 1.3; /* of the critical time to the mean, at most */

/* Of the waiting for a piece. Of two ranks that run it in turn, only one may be seen to. */
static const double turn_share = 1.0 / 3;

double piece_value(const struct inquiry *inquiry, const struct pieces *pieces,
                   const struct panelist *member, uint32_t lead, enum site_value value)
{
    double sum = 0;
    for (uint32_t column = 0; column < inquiry->panel->column_count; column++)
        if (pieces->leads[column] == lead)
            sum += member->values[column][value];
    return sum;
}

double role_idle(const struct panel *panel, uint32_t role)
{
    double sum = 0, size = 0;
    for (const struct panelist *m = panel->members; m < panel->members + panel->count; m++) {
        sum += m->role == role ? m->weight * m->idle : 0;
        size += m->role == role ? m->weight : 0;
    }
    return sum / MAX(size, 1);
}

static struct piece *piece_at(const struct inquiry *inquiry, const struct pieces *pieces,
                              uint32_t role, uint32_t column)
{
    return &pieces->all[role * inquiry->panel->column_count + pieces->leads[column]];
}

/* The sum over a role's ranks. In a large job, the panel says only what share of all that is. */
static double role_sum(const struct inquiry *inquiry, uint32_t role, uint32_t column,
                       enum site_value value, enum metric_role metric)
{
    const struct panel *panel = inquiry->panel;
    double own = 0, all = 0;
    for (const struct panelist *m = panel->members; m < panel->members + panel->count; m++) {
        all += m->weight * m->values[column][value];
        own += m->role == role ? m->weight * m->values[column][value] : 0;
    }
    if (panel->is_whole || all == 0 || column == panel->column_count - 1)
        return own;
    return own / all * inquiry_role_sum(inquiry, metric, panel->sites[column]);
}

static void add_column(struct piece *piece, const struct inquiry *inquiry, uint32_t column)
{
    uint32_t role = piece->role;
    piece->mean += role_sum(inquiry, role, column, SITE_BEFORE, ROLE_TIME_BEFORE) /
                   inquiry->roles.roles[role].size;
    if (!inquiry->knows_path)
        return;
    piece->critical += role_sum(inquiry, role, column, SITE_CRITICAL, ROLE_CRITICAL_BEFORE);
    piece->caused += role_sum(inquiry, role, column, SITE_CAUSED, ROLE_CAUSED_WAIT);
    piece->caused_in_turn += role_sum(inquiry, role, column, SITE_IN_TURN, ROLE_CAUSED_IN_TURN);
}

static void find_culprit(struct piece *piece, const struct inquiry *inquiry,
                         const struct pieces *pieces)
{
    const struct panel *panel = inquiry->panel;
    const struct panelist *end = panel->members + panel->count;
    double most = 0;
    for (const struct panelist *m = panel->members; m < end; m++)
        if (m->role == piece->role)
            most = fmax(most, piece_value(inquiry, pieces, m, piece->lead, SITE_CRITICAL));
    for (const struct panelist *m = panel->members; m < end; m++) {
        double own = piece_value(inquiry, pieces, m, piece->lead, SITE_BEFORE);
        if (m->role == piece->role && own > piece->own &&
            piece_value(inquiry, pieces, m, piece->lead, SITE_CRITICAL) >= most / 2) {
            piece->own = own;
            piece->culprit = m;
        }
    }
    for (uint32_t column = 0; piece->culprit && column < panel->column_count; column++)
        if (pieces->leads[column] == piece->lead &&
            (column == piece->lead ? piece->site == NONE
                                   : piece->culprit->values[column][SITE_BEFORE] > piece->own / 2))
            piece->site = panel->sites[column];
}

static uint32_t cause_site(const struct inquiry *inquiry, const struct wait *wait)
{
    return wait->cause_node == NONE
               ? inquiry_finalize(inquiry)
               : callers_set_of(&inquiry->callers, wait->cause_node, wait->cause_path);
}

/* The piece that caused a wait; or null. */
static struct piece *cause_of(const struct inquiry *inquiry, const struct pieces *pieces,
                              const struct wait *wait)
{
    const struct panel *panel = inquiry->panel;
    if (wait->cause_rank < 0 || wait->cause_is_transfer ||
        (wait->cause_node == NONE && wait->cause_key))
        return NULL;
    uint32_t site = cause_site(inquiry, wait);
    if (site == NONE || panel->column_of[site] == NONE)
        return NULL;
    const struct panelist *cause = panel_find(panel, wait->cause_rank);
    struct piece *piece =
        piece_at(inquiry, pieces, cause ? cause->role : 0, panel->column_of[site]);
    for (uint32_t role = 1; !cause && role < inquiry->roles.count; role++)
        if (piece_at(inquiry, pieces, role, panel->column_of[site])->caused > piece->caused)
            piece = piece_at(inquiry, pieces, role, panel->column_of[site]);
    return piece;
}

static void add_waits(struct pieces *pieces, const struct inquiry *inquiry,
                      const struct panelist *member)
{
    for (uint32_t i = 0; i < member->rank.wait_count; i++) {
        const struct wait *wait = &member->rank.waits[i];
        struct piece *piece = cause_of(inquiry, pieces, wait);
        if (!piece)
            continue;
        struct waiters *waiters = &piece->waiters;
        double time = member->weight * (double)wait->time;
        waiters->all += time;
        if (inquiry->roles.roles[member->role].is_idle)
            continue;
        *(member->role == piece->role ? &waiters->alike : &waiters->other) += time;
        const struct panelist *peer = panel_find(inquiry->panel, wait->peer);
        if (member->role == piece->role && peer && peer->role != piece->role)
            waiters->relayed += time;
        uint32_t site =
            wait->node == NONE ? NONE : callers_set_of(&inquiry->callers, wait->node, wait->path);
        if (!wait->late_receiver || site == NONE)
            continue;
        waiters->late_receiver += time;
        if (time > waiters->longest_send) {
            waiters->longest_send = time;
            waiters->send_site = site;
            waiters->receiver = wait->cause_rank;
            waiters->receiver_site = cause_site(inquiry, wait);
        }
    }
}

static double caused_alike(const struct piece *piece)
{
    const struct waiters *waiters = &piece->waiters;
    return piece->caused * (waiters->all > 0 ? waiters->alike / waiters->all : 1);
}

/* Whether most of the waiting for the piece falls to like ranks that never run it. The analysis
 * calls that uneven if they wait in the same call, as they do for the last stage of a pipeline. */
static bool is_left_to_some(const struct piece *piece, const struct inquiry *inquiry,
                            const struct pieces *pieces)
{
    const struct panel *panel = inquiry->panel;
    double shortfall = 0, of_outsiders = 0;
    for (const struct panelist *m = panel->members; m < panel->members + panel->count; m++) {
        double time = piece_value(inquiry, pieces, m, piece->lead, SITE_BEFORE);
        double missing = m->role == piece->role ? m->weight * fmax(piece->own - time, 0) : 0;
        shortfall += missing;
        of_outsiders += time < no_work_share * piece->own ? missing : 0;
    }
    return piece->own >= one_rank_share * piece->critical && of_outsiders > shortfall / 2;
}

/* Whether no two ranks ever run the piece at once, which shows in all of its time being on the
 * path. The analysis does not call that in turn if the waiters have other work in each step. Before
 * a collective, it is a moving imbalance: no rank hands anything to the next. */
static bool is_run_alone(const struct piece *piece, const struct inquiry *inquiry)
{
    return piece->site != inquiry_finalize(inquiry) &&
           !(inquiry_site(inquiry, piece->site)->classes & CALL_COLLECTIVE) &&
           piece->critical >= alone_share * piece->mean * inquiry->roles.roles[piece->role].size &&
           inquiry->roles.roles[piece->role].size >= 2;
}

/* Whether ranks run the piece side by side, and the sends of whichever is ahead block. To post the
 * receives earlier would only move that waiting to the next call. */
static bool blocks_whoever_is_ahead(const struct piece *piece)
{
    return piece->waiters.late_receiver > piece->waiters.all / 2 &&
           piece->critical < side_by_side_ratio * piece->mean &&
           piece->critical - piece->own > piece->own - piece->mean;
}

static void classify(struct piece *piece, const struct inquiry *inquiry,
                     const struct pieces *pieces)
{
    if (blocks_whoever_is_ahead(piece))
        return;
    double alike = caused_alike(piece);
    /* Another role has no such work at any time, so its waiting tells nothing. Nor does the waiting
     * that it passes on, as a manager does to its other workers. */
    double relayed = piece->caused * piece->waiters.relayed / fmax(piece->waiters.all, 1);
    double telling = fmin(piece->caused_in_turn, piece->caused) - (piece->caused - alike) - relayed;
    piece->is_in_turn = telling > turn_share * alike || is_left_to_some(piece, inquiry, pieces) ||
                        is_run_alone(piece, inquiry);
    piece->is_late_receiver = piece->caused_in_turn > turn_share * piece->caused &&
                              piece->waiters.late_receiver > turn_share * piece->waiters.all;
}

/* How far the run can shorten through this piece before another rank holds it up. */
static double room_of(const struct piece *piece, const struct inquiry *inquiry,
                      const struct pieces *pieces)
{
    const struct panel *panel = inquiry->panel;
    double room = role_idle(panel, piece->role);
    for (const struct panelist *m = panel->members; m < panel->members + panel->count; m++) {
        bool shares = m->role == piece->role;
        room =
            fmin(room, m->idle + (shares ? piece_value(inquiry, pieces, m, piece->lead, SITE_BEFORE)
                                         : 0));
    }
    return room;
}

/* Whether a piece that is done in turn is one rank's extra work. It is not if the others do their
 * turns before other calls, as the ends of a pipeline do, or have as much before calls that this
 * rank skips. What it does off the path is no extra turn. */
static bool is_extra_work(const struct piece *piece, const struct inquiry *inquiry,
                          const struct pieces *pieces)
{
    double size = inquiry->roles.roles[piece->role].size, in_turn = 0, skipped = 0;
    if (piece->own < one_rank_share * piece->critical || size < 2)
        return false;
    for (const struct piece *other = pieces->all; other < pieces->all + pieces->count; other++) {
        if (other->role != piece->role || !(other->is_in_turn || other->is_skipped))
            continue;
        double own = piece_value(inquiry, pieces, piece->culprit, other->lead, SITE_BEFORE);
        bool is_turn = other->is_in_turn && other->critical >= other->own / 2;
        *(is_turn ? &in_turn : &skipped) += own - (other->mean * size - own) / (size - 1);
    }
    return in_turn + fmin(skipped, 0) >= (piece->own - piece->mean) / 2;
}

/* Where the late rank changes at random, one has the most in the end. Its lead grows as the root of
 * the number of steps, and the loss as that number. */
static bool leads_by_chance(const struct piece *piece, const struct inquiry *inquiry,
                            const struct pieces *pieces)
{
    double steps = piece_value(inquiry, pieces, piece->culprit, piece->lead, SITE_CALLS);
    return piece->uneven < piece->moving * fmin(most_chance_share, 2 / sqrt(fmax(steps, 1)));
}

static void split_loss(struct piece *piece, const struct inquiry *inquiry,
                       const struct pieces *pieces)
{
    double size = inquiry->roles.roles[piece->role].size;
    double error = (double)inquiry->job.path_error, loss = piece->critical - piece->mean;
    double bound = fmin(room_of(piece, inquiry, pieces), piece->caused / size + error);
    /* The times of the ranks are exact, so the error of the path does not count against them. */
    if (!piece->is_in_turn || is_extra_work(piece, inquiry, pieces)) {
        double excess = piece->own - piece->mean, most = fmin(bound, loss + error);
        piece->uneven = fmax(most >= bound_slack * excess ? excess : most, 0);
    }
    if (piece->is_in_turn)
        piece->in_turn = fmax(caused_alike(piece) / size - piece->uneven, 0);
    else if (size >= 2)
        piece->moving =
            fmax(fmin(piece->critical - fmax(piece->own, piece->mean), bound - piece->uneven), 0);
    if (leads_by_chance(piece, inquiry, pieces)) {
        piece->moving += piece->uneven;
        piece->uneven = 0;
    }
}

/* Some waiting has no known cause. It is taken to have the same causes as the rest. */
static double scale_of_causes(const struct panel *panel)
{
    double waited = 0, explained = 0;
    for (const struct panelist *m = panel->members; m < panel->members + panel->count; m++) {
        if (!m->rank.wait_total_count)
            continue;
        const struct wait_total *total = m->rank.wait_total;
        double gaps = (double)m->rank.totals[TOTAL_USEFUL] - m->work;
        double in_mpi = fmax((double)m->rank.totals[TOTAL_MPI], 1);
        waited +=
            m->weight * ((double)total->wait * (1 + gaps / in_mpi) + (double)total->final_wait);
        explained += m->weight * ((double)total->caused + (double)total->caused_by_transfer);
    }
    return CLAMP(waited / fmax(explained, 1), 1, most_scale);
}

static bool is_skipped_by_some(const struct piece *piece, const struct inquiry *inquiry,
                               const struct pieces *pieces)
{
    const struct panel *panel = inquiry->panel;
    for (const struct panelist *m = panel->members; m < panel->members + panel->count; m++)
        if (m->role == piece->role && piece_value(inquiry, pieces, m, piece->lead, SITE_CALLS) == 0)
            return true;
    return false;
}

static void weigh_pieces(struct pieces *pieces, const struct inquiry *inquiry)
{
    struct piece *end = pieces->all + pieces->count;
    double scale = scale_of_causes(inquiry->panel);
    for (struct piece *piece = pieces->all; piece < end; piece++) {
        piece->caused *= scale;
        piece->caused_in_turn *= scale;
        piece->is_skipped = piece->mean > 0 && is_skipped_by_some(piece, inquiry, pieces);
        if (piece->critical > 0)
            find_culprit(piece, inquiry, pieces);
    }
    for (uint32_t i = 0; i < inquiry->panel->count; i++)
        add_waits(pieces, inquiry, &inquiry->panel->members[i]);
    for (struct piece *piece = pieces->all; piece < end; piece++)
        if (piece->culprit)
            classify(piece, inquiry, pieces);
    for (struct piece *piece = pieces->all; piece < end; piece++)
        if (piece->culprit)
            split_loss(piece, inquiry, pieces);
}

struct pieces *pieces_make(const struct inquiry *inquiry)
{
    uint32_t columns = inquiry->panel->column_count;
    struct pieces *pieces = g_new0(struct pieces, 1);
    pieces->count = inquiry->roles.count * columns;
    pieces->all = g_new0(struct piece, pieces->count);
    twins_find(inquiry, pieces->leads);
    for (uint32_t i = 0; i < pieces->count; i++)
        pieces->all[i] = (struct piece){.role = i / columns, .lead = i % columns, .site = NONE};
    for (uint32_t i = 0; i < pieces->count; i++)
        add_column(piece_at(inquiry, pieces, i / columns, i % columns), inquiry, i % columns);
    if (inquiry->knows_path)
        weigh_pieces(pieces, inquiry);
    return pieces;
}

void pieces_destroy(struct pieces *pieces)
{
    if (pieces)
        g_free(pieces->all);
    g_free(pieces);
}

struct finding piece_finding(const struct inquiry *inquiry, uint32_t site, int32_t rank)
{
    if (site == inquiry_finalize(inquiry))
        return (struct finding){
            .rank = rank, .where = g_strdup("the code before MPI_Finalize"), .before = true};
    char *label = inquiry_site_label(inquiry, site, METRIC_TIME_BEFORE);
    struct finding finding = {.rank = rank,
                              .where = g_strdup_printf("the code before %s", label),
                              .node = inquiry_site_node(inquiry, site, METRIC_TIME_BEFORE),
                              .before = true};
    g_free(label);
    return finding;
}
