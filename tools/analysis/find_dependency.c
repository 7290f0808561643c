/* Ranks that work in turn: a pipeline, a sweep, or a send that blocks on a late receiver. */
#include "io/text/units.h"
#include "tools/analysis/pieces.h"
#include "tools/analysis/transfer.h"

#include <inttypes.h>
#include <math.h>

/* Of the run. A few ranks that are a little ahead of their neighbours are no pipeline. */
static const double least_share = 0.05;

static const double on_path_share = 0.9; /* of the mean rank's time in a piece */

/* The pieces that ranks wait for in turn, each with the waiting of the mean rank. */
struct turns {
    struct leader all, late_receivers;
    struct leader awaited; /* like `all`, but also with the roles whose work cannot be hidden */
    double uneven;         /* what the late receivers' extra work costs */
    double transfer;       /* of the mean rank, in their messages */
    bool *is_part;         /* by piece */
};

static double waited_by_other_roles(const struct piece *piece)
{
    return piece->waiters.all > 0 ? piece->caused * piece->waiters.other / piece->waiters.all : 0;
}

/* Roles that work side by side wait for each other too, if they take turns at being late. Then the
 * waiters have work of their own meanwhile, and much of the piece is off the path. */
static double waited_in_turn(const struct piece *piece)
{
    bool is_in_turn =
        piece->caused_in_turn > piece->caused / 3 || piece->critical >= on_path_share * piece->mean;
    return is_in_turn ? waited_by_other_roles(piece) : 0;
}

/* For the mean rank of the other roles. */
static double mean_wait_of_others(const struct inquiry *inquiry, const struct piece *piece)
{
    const struct rank_role *role = &inquiry->roles.roles[piece->role];
    return (role->is_idle ? waited_by_other_roles(piece) : waited_in_turn(piece)) /
           MAX(inquiry->profile->rank_count - role->size, 1);
}

/* For the working roles: how long the others wait for each. Roles work in turn only as far as each
 * waits for another, so the work of all but the leader could be hidden. */
static struct leader awaited_roles(const struct inquiry *inquiry)
{
    struct leader roles = {0};
    for (uint32_t role = 0; role < inquiry->roles.count; role++) {
        double waited = 0;
        for (uint32_t i = 0; i < inquiry->pieces->count; i++)
            if (inquiry->pieces->all[i].role == role)
                waited += mean_wait_of_others(inquiry, &inquiry->pieces->all[i]);
        leader_add(&roles, role, inquiry->roles.roles[role].is_idle ? 0 : waited);
    }
    return roles;
}

static double transfer_of_message(const struct inquiry *inquiry, const struct waiters *waiters)
{
    double time = transfer_at(inquiry, waiters->send_site).time;
    uint32_t receive = waiters->receiver_site;
    if (receive != inquiry_finalize(inquiry) && receive != waiters->send_site)
        time += transfer_at(inquiry, receive).time;
    return time;
}

static struct turns list_turns(const struct inquiry *inquiry)
{
    const struct pieces *pieces = inquiry->pieces;
    struct turns turns = {.is_part = g_new0(bool, pieces->count)};
    struct leader roles = awaited_roles(inquiry);
    bool roles_take_turns = roles.sum - roles.largest >= inquiry->least_gain;
    double ranks = inquiry->profile->rank_count;
    for (uint32_t i = 0; i < pieces->count; i++) {
        const struct piece *piece = &pieces->all[i];
        if (!piece->culprit)
            continue;
        double waited = piece->in_turn;
        if (piece->role != roles.index || inquiry->roles.roles[piece->role].is_idle)
            waited += mean_wait_of_others(inquiry, piece);
        if (piece->is_late_receiver) {
            waited = fmax(waited, piece->caused / ranks);
            leader_add(&turns.late_receivers, i, waited);
            turns.uneven += piece->uneven;
            turns.transfer += transfer_of_message(inquiry, &piece->waiters) / ranks;
        }
        leader_add(&turns.all, i, waited);
        if (roles_take_turns)
            waited = fmax(waited, mean_wait_of_others(inquiry, piece));
        leader_add(&turns.awaited, i, waited);
        turns.is_part[i] = waited >= inquiry->least_gain / 10;
    }
    return turns;
}

static int32_t most_critical_rank(const struct inquiry *inquiry, const struct turns *turns)
{
    const struct panel *panel = inquiry->panel;
    struct leader critical = {0};
    for (uint32_t i = 0; i < panel->count; i++) {
        double time = 0;
        for (uint32_t k = 0; k < inquiry->pieces->count; k++)
            if (turns->is_part[k] && inquiry->pieces->all[k].role == panel->members[i].role)
                time += piece_value(inquiry, inquiry->pieces, &panel->members[i],
                                    inquiry->pieces->all[k].lead, SITE_CRITICAL);
        leader_add(&critical, i, time);
    }
    return panel->members[critical.index].rank.id;
}

/* With everything overlapped, the run is as long as the rank with the least time to spare needs. */
static double least_idle(const struct inquiry *inquiry, bool hides_transfer)
{
    const struct panel *panel = inquiry->panel;
    double least = INFINITY;
    for (const struct panelist *m = panel->members; m < panel->members + panel->count; m++)
        least = fmin(least, hides_transfer ? inquiry->run - m->work : m->idle);
    return least;
}

static struct finding late_receiver(struct inquiry *inquiry, const struct turns *turns)
{
    const struct piece *piece = &inquiry->pieces->all[turns->late_receivers.index];
    struct finding finding =
        piece_finding(inquiry, piece->waiters.receiver_site, piece->waiters.receiver);
    double overlap = fmin(turns->all.sum, least_idle(inquiry, false)) + turns->transfer;
    overlap = fmin(overlap, least_idle(inquiry, true));
    finding.gain = fmax(overlap, turns->uneven);
    char *send = inquiry_site_label(inquiry, piece->waiters.send_site, METRIC_TIME);
    finding.text = g_strdup_printf(
        "%s blocks until its receiver is ready, and rank %" PRId32 " is late because of %s. Post "
        "the receive before that code, with MPI_Irecv, or send without blocking.%s",
        send, finding.rank, finding.where,
        turns->uneven > overlap ? " The senders have little else to do, so most of the gain "
                                  "needs that work to be shared out as well."
                                : "");
    g_free(send);
    finding.evidence = g_strdup("waits");
    return finding;
}

static struct finding pipeline(struct inquiry *inquiry, const struct turns *turns)
{
    const struct piece *piece = &inquiry->pieces->all[turns->awaited.index];
    struct finding finding =
        piece_finding(inquiry, piece->site, most_critical_rank(inquiry, turns));
    finding.gain = fmin(turns->all.sum, least_idle(inquiry, false));
    finding.text = g_strdup_printf(
        "Ranks have nothing to do while others run %s. Rank %" PRId32
        " has the most of such work on "
        "the critical path. Pass results on sooner and in smaller blocks, or give waiting ranks "
        "other work to do.",
        finding.where, finding.rank);
    finding.evidence = g_strdup("critical-path");
    return finding;
}

static void find_dependency(struct inquiry *inquiry)
{
    struct turns turns = list_turns(inquiry);
    double error = (double)inquiry->job.path_error;
    if (turns.all.sum > error) {
        bool is_late = turns.late_receivers.sum >= turns.all.sum / 3;
        struct finding finding = (is_late ? late_receiver : pipeline)(inquiry, &turns);
        finding.uncertain = inquiry_doubts(turns.all.sum, error);
        if (finding.gain < least_share * inquiry->run) {
            finding_clear(&finding);
        } else if (inquiry_add(inquiry, finding)) {
            inquiry->receivers_are_late = is_late;
            inquiry->chain_gain = is_late ? 0 : finding.gain;
        }
    }
    g_free(turns.is_part);
}

const struct finding_kind dependency_kind = {.name = "dependency",
                                             .title = "Ranks work in turn",
                                             .find = find_dependency,
                                             .sought = "ranks that work in turn",
                                             .needs = NEED_PATH,
                                             .is_of_turns = true,
                                             .compares_ranks = true,
                                             .is_bound = true};
