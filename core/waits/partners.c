#include "core/waits/partners.h"

#include "core/waits/host.h"
#include "core/waits/spins.h"

/* A call counts as matched if unknown partners can have added no more than this part of it. */
static const double negligible_doubt = 0.1;

/* Below this, a call with no link has not waited for anything. */
enum { SHORTEST_UNEXPLAINED = 20000 };

enum { CALLS_ACQUITTED = 4 };

static bool can_meet(const struct analyst *analyst, const struct logged_link *link)
{
    if (link_is_message(link->kind))
        return link->peer >= 0 && link->peer < analyst->job_size && link->tag >= 0;
    return link->communicator != 0;
}

static void offer_link(struct analyst *analyst, uint32_t index, uint64_t start)
{
    const struct call_log *log = &analyst->log;
    const struct logged_link *link = &log->links[index];
    struct offer offer = {.posted = link->posted,
                          .start = start,
                          .end = link->call == NONE ? 0 : log->calls[link->call].end,
                          .link = index,
                          .call = link->call,
                          .rank = analyst->id,
                          .peer = link->peer,
                          .tag = link->tag,
                          .communicator = link->communicator,
                          .number = link->number,
                          .total = link->total,
                          .kind = link->kind,
                          .side = link->side,
                          .on_main = analyst_call_at(analyst, link->posted) < log->call_count,
                          .has_all_messages = log->has_all_messages,
                          .paused = log->paused};
    analyst_send(analyst, host_of(analyst, &offer), NOTE_OFFER, &offer, sizeof offer);
}

void partners_offer(struct analyst *analyst)
{
    const struct call_log *log = &analyst->log;
    for (uint32_t i = 0; i < log->link_count && log->links[i].call != NONE; i++) {
        analyst->found[log->links[i].call].has_links = true;
        analyst_tally(analyst, log->links[i].call)->has_links = true;
    }
    spins_mark(analyst);
    uint64_t start = 0;
    for (uint32_t i = 0; i < log->link_count; i++) {
        uint32_t call = log->links[i].call;
        if (i == 0 || call != log->links[i - 1].call)
            start = call == NONE ? 0 : log->calls[spin_first(analyst, call)].start;
        if (can_meet(analyst, &log->links[i]))
            offer_link(analyst, i, start);
        else if (call != NONE && (link_is_message(log->links[i].kind) || log->links[i].total != 1))
            analyst->found[call].unmatched = true;
    }
}

/* A call that completes whatever is done needed only the first of its partners. A partner whose one
 * call both sends and receives is a late sender: no earlier receive would have helped. */
static bool decides(const struct analyst *analyst, uint32_t call, const struct answer *answer)
{
    const struct insight *found = &analyst->found[call];
    if (answer->ready == found->ready)
        return found->late_receiver;
    if (analyst_tally(analyst, call)->classes & CALL_PARTIAL && found->ready)
        return answer->ready && answer->ready < found->ready;
    return answer->ready > found->ready;
}

/* A rank that waited for this one from `since` posted nothing meanwhile. So a long call here in
 * that time cannot have waited for it any longer: the call itself was slow. */
static void note_awaited(struct analyst *analyst, const struct logged_link *link, uint64_t since)
{
    bool by_one = link_is_message(link->kind);
    uint32_t posting = by_one ? analyst_call_at(analyst, link->posted) : NONE;
    if (posting != NONE)
        analyst->found[posting].awaited_by = link->peer;
    uint32_t before = analyst_calls_before(analyst, link->posted);
    for (uint32_t i = before;
         i-- > 0 && before - i <= CALLS_ACQUITTED && analyst->log.calls[i].end > since;) {
        struct insight *found = &analyst->found[i];
        if (!found->idle_from || since < found->idle_from) {
            found->idle_from = since;
            found->idler = by_one ? link->peer : PEER_ANY;
        }
    }
}

void partners_take_answer(struct analyst *analyst, const struct answer *answer)
{
    const struct logged_link *link = &analyst->log.links[answer->link];
    if (answer->awaited_since)
        note_awaited(analyst, link, answer->awaited_since);
    if (link->call == NONE)
        return;
    struct insight *found = &analyst->found[link->call];
    found->is_cut |= answer->is_cut;
    found->came_last |= answer->came_last;
    found->meeting = answer->all_met ? link->communicator : found->meeting;
    found->guesses_differ |= answer->unsure && found->unmatched && found->guess != answer->guess;
    /* Of the partners that are not known, a sender is the likeliest to have been late. */
    if (answer->unsure && (found->guess == PEER_UNKNOWN || link->kind != LINK_SEND)) {
        found->guess = answer->guess;
        found->guess_receives = link->kind == LINK_SEND;
    }
    found->unmatched |= answer->unsure;
    if (!decides(analyst, link->call, answer))
        return;
    found->ready = answer->ready;
    found->posted = answer->posted;
    found->peer = answer->peer;
    found->late_receiver = link->kind == LINK_SEND;
    found->collective = !link_is_message(link->kind);
}

/* The latest that a partner which is not known can have been ready. */
static uint64_t latest_ready(const struct insight *found, uint64_t end)
{
    bool is_bounded =
        found->idle_from &&
        (found->idler == PEER_ANY || (found->idler == found->guess && !found->guesses_differ));
    return is_bounded ? earlier_of(found->idle_from, end) : end;
}

/* `whole` is what was found for the call that ended the spin, or for this one. */
static void settle_call(struct analyst *analyst, uint32_t index, const struct insight *whole)
{
    const struct logged_call *call = &analyst->log.calls[index];
    struct insight *found = &analyst->found[index];
    found->ready = whole->ready;
    found->posted = whole->posted;
    found->peer = whole->peer;
    found->guess = whole->guess;
    found->late_receiver = whole->late_receiver;
    found->unmatched = whole->unmatched;
    found->blocked = whole->ready > call->start;
    found->wait = call_time_between(call, 0, whole->ready);
    uint64_t skew = earlier_of(analyst_knows(analyst, SAID_SKEW), call->inside);
    found->doubt = (float)(found->unmatched ? call_time_between(call, whole->ready,
                                                                latest_ready(whole, call->end))
                           : whole->is_cut  ? 0
                                            : skew);
}

/* Polls with work between them wait too, though the rank is not held up by them. */
static void settle_earlier_polls(struct analyst *analyst, uint32_t first,
                                 const struct insight *whole)
{
    for (uint32_t i = first; i > 0 && analyst->log.calls[i].follows && spin_failed(analyst, i - 1);
         i--) {
        settle_call(analyst, i - 1, whole);
        analyst->found[i - 1].blocked = false;
    }
}

static void settle_linked(struct analyst *analyst, uint32_t last)
{
    const struct logged_call *calls = analyst->log.calls;
    uint32_t first = spin_first(analyst, last);
    struct insight whole = analyst->found[last];
    whole.ready = earlier_of(whole.ready, calls[last].end);
    uint64_t length = calls[last].end - calls[first].start;
    uint64_t unknown =
        time_from(later_of(whole.ready, calls[first].start), latest_ready(&whole, calls[last].end));
    bool is_near = whole.unmatched && (double)unknown <= negligible_doubt * (double)length;
    for (uint32_t i = first; i <= last; i++) {
        settle_call(analyst, i, &whole);
        analyst->found[i].unmatched &= !is_near;
    }
    if (analyst_tally(analyst, last)->classes & CALL_POLL)
        settle_earlier_polls(analyst, first, &whole);
}

/* Such as MPI_Win_wait, whose partners are not followed. Where a node's other calls have links, it
 * takes less to suspect that one was lost. */
static bool may_hide_wait(const struct analyst *analyst, uint32_t call)
{
    const struct tally *tally = analyst_tally(analyst, call);
    uint64_t inside = analyst->log.calls[call].inside;
    if (tally->classes & (CALL_NONBLOCKING | CALL_LOCAL) || analyst->job_size == 1)
        return false;
    if (tally->has_links)
        return inside >= SHORTEST_BLOCK;
    return tally->classes & (CALL_WAIT | CALL_COLLECTIVE | CALL_POLL) &&
           inside >= SHORTEST_UNEXPLAINED;
}

static void settle_finalize(struct analyst *analyst)
{
    struct logged_call *call = &analyst->log.calls[analyst->log.call_count];
    struct insight *found = &analyst->found[analyst->log.call_count];
    found->peer = (int32_t)analyst_knows(analyst, SAID_LAST_RANK) - 1;
    found->came_last = found->peer == analyst->id;
    if (analyst_knows(analyst, SAID_UNFINISHED) || analyst_knows(analyst, SAID_MISSING))
        return;
    found->ready = found->posted = call->end = analyst_knows(analyst, SAID_LAST_END);
    found->wait = call->inside = call->end - call->start;
    found->blocked = found->wait > 0;
    found->collective = true;
}

void partners_settle(struct analyst *analyst)
{
    for (uint32_t i = 0; i < analyst->log.call_count; i++) {
        if (analyst->found[i].has_links)
            settle_linked(analyst, i);
        else if (may_hide_wait(analyst, i))
            analyst->found[i].doubt = (float)analyst->log.calls[i].inside;
    }
    settle_finalize(analyst);
}
