#include "core/waits/collective.h"

#include <stdlib.h>

enum { SIDES = 3, MOST_LOOKED_AT = 64 };

struct collective {
    const struct meeting *meeting;
    struct guest *members; /* in order of posting */
    struct guest **sorted; /* by rank; for a scan, by place */
    size_t count;
    bool is_complete;
    struct guest *last[SIDES];
    uint32_t gates[SIDES]; /* each opens when all of that side have entered */
};

static int compare_ranks(const void *left, const void *right)
{
    const struct guest *const *a = left, *const *b = right;
    return COMPARE((*a)->offer->rank, (*b)->offer->rank);
}

static int compare_places(const void *left, const void *right)
{
    const struct guest *const *a = left, *const *b = right;
    return COMPARE((*a)->offer->tag, (*b)->offer->tag);
}

static struct guest *member_of_rank(const struct collective *collective, int32_t rank)
{
    const struct guest wanted = {.offer = &(struct offer){.rank = rank}}, *key = &wanted;
    struct guest **found =
        bsearch(&key, collective->sorted, collective->count, sizeof(struct guest *), compare_ranks);
    return found ? *found : NULL;
}

/* Different calls with one number show that the ranks counted differently. */
static bool members_agree(const struct collective *collective)
{
    const struct offer *first = collective->members->offer;
    for (size_t i = 0; i < collective->count; i++) {
        const struct offer *offer = collective->sorted[i]->offer;
        if (offer->kind != first->kind || offer->total != first->total || offer->side >= SIDES ||
            (i > 0 && offer->rank == collective->sorted[i - 1]->offer->rank))
            return false;
    }
    return collective->count <= first->total;
}

/* The one rank that is not here, where all ranks are members. Of several, any may be the last. */
static int32_t absent_rank(const struct collective *collective)
{
    uint32_t total = collective->members->offer->total;
    if (total != (uint32_t)collective->meeting->analyst->job_size || collective->count + 1 != total)
        return PEER_UNKNOWN;
    size_t rank = 0;
    while (rank < collective->count && collective->sorted[rank]->offer->rank == (int32_t)rank)
        rank++;
    return (int32_t)rank;
}

static bool came_in_time(const struct collective *collective, const struct guest *guest,
                         const struct guest *partner)
{
    return !guest->offer->end ||
           partner->offer->posted <= guest->offer->end + collective->meeting->tolerance;
}

static size_t entered_by(const struct collective *collective, uint64_t time)
{
    size_t low = 0, high = collective->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (collective->members[middle].offer->posted <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void needs_one(const struct collective *collective, struct guest *guest,
                      struct guest *partner)
{
    meeting_needs(guest, partner);
    if (partner != guest)
        meeting_hold(collective->meeting, guest, meeting_gate(collective->meeting, partner));
}

/* MPI passes data through other members, and may block until a receiver has come. That shows as a
 * call that ends soon after an entry, before which no one had come for longer. */
static void notice_late_entry(const struct collective *collective, struct guest *guest)
{
    const struct offer *offer = guest->offer;
    uint64_t since = later_of(offer->start, guest->answer.ready);
    if (time_from(since, offer->end) < SHORTEST_BLOCK)
        return;
    size_t count = entered_by(collective, offer->end);
    for (size_t i = count; i-- > 0 && count - i <= MOST_LOOKED_AT;) {
        uint64_t entry = collective->members[i].offer->posted;
        uint64_t previous = later_of(since, i ? collective->members[i - 1].offer->posted : 0);
        if (entry <= since)
            return;
        if (entry - previous > offer->end - entry) {
            needs_one(collective, guest, &collective->members[count - 1]);
            return;
        }
    }
}

static uint32_t gate_of_side(struct collective *collective, unsigned side, bool ends_epoch)
{
    const struct meeting *meeting = collective->meeting;
    for (size_t i = 0, is_new = collective->gates[side] == NONE; is_new && i < collective->count;
         i++) {
        struct guest *member = &collective->members[i];
        if (member->offer->side != side || meeting_gate(meeting, member) == NONE)
            continue;
        if (collective->gates[side] == NONE)
            collective->gates[side] = gates_add(meeting->analyst, meeting->gates, 0, ends_epoch);
        gates_join(meeting->analyst, meeting->gates, member->answer.gate, collective->gates[side]);
    }
    return collective->gates[side];
}

/* False if the call ended before they had all come, as one with no data for it may. */
static bool needs_others(struct collective *collective, struct guest *guest)
{
    unsigned side = guest->offer->side ? SIDES - guest->offer->side : 0;
    const struct guest *last = collective->last[side];
    guest->answer.unsure = !collective->is_complete;
    if (!last || !came_in_time(collective, guest, last))
        return false;
    meeting_needs(guest, last);
    if (collective->meeting->gates && !guest->answer.is_cut)
        meeting_hold(collective->meeting, guest, gate_of_side(collective, side, false));
    return true;
}

static bool all_block(const struct collective *collective)
{
    for (size_t i = 0; i < collective->count; i++) {
        const struct offer *offer = collective->members[i].offer;
        if (offer->side || !offer->end || offer->posted < offer->start)
            return false;
    }
    return collective->is_complete;
}

static bool all_overlap(const struct collective *collective)
{
    for (size_t i = 0; i < collective->count; i++)
        if (!came_in_time(collective, &collective->members[i], collective->last[0]))
            return false;
    return true;
}

/* The shortest visit is that of the last to enter, on any clocks. */
static struct guest *go_by_shortest(const struct collective *collective)
{
    struct guest *last = collective->members;
    for (size_t i = 1; i < collective->count; i++) {
        const struct offer *offer = collective->members[i].offer;
        if (offer->end - offer->posted < last->offer->end - last->offer->posted)
            last = &collective->members[i];
    }
    for (size_t i = 0; i < collective->count; i++) {
        struct guest *member = &collective->members[i];
        member->answer.ready =
            member == last ? 0 : member->offer->end - (last->offer->end - last->offer->posted);
        member->answer.posted = last->offer->posted;
        member->answer.peer = last->offer->rank;
    }
    return last;
}

static void meet_all(struct collective *collective)
{
    const struct meeting *meeting = collective->meeting;
    bool blocks = all_block(collective), overlaps = blocks && all_overlap(collective);
    bool is_skewed =
        blocks && (overlaps ? analyst_doubts_clocks(meeting->analyst) : !meeting->has_one_clock);
    bool is_cut =
        (overlaps || is_skewed) && collective->count == (size_t)meeting->analyst->job_size;
    for (size_t i = 0; i < collective->count; i++) {
        struct guest *member = &collective->members[i];
        member->answer.all_met = overlaps || is_skewed;
        member->answer.is_cut = is_cut;
        if (!needs_others(collective, member) && !is_skewed)
            notice_late_entry(collective, member);
    }
    struct guest *last = is_skewed ? go_by_shortest(collective) : collective->last[0];
    if (collective->count > 1 && collective->count == (size_t)meeting->analyst->job_size && last &&
        !is_skewed) {
        const struct offer *before_last = collective->members[collective->count - 2].offer;
        if (offer_blocks_at(before_last, last->offer->posted))
            last->answer.awaited_since = before_last->start;
    }
    if (!is_cut)
        return;
    last->answer.came_last = true;
    if (meeting->gates)
        gate_of_side(collective, 0, true);
}

/* For a member that needs only some of the others, and has those. */
static void look_further(const struct collective *collective, struct guest *guest)
{
    if (collective->is_complete)
        notice_late_entry(collective, guest);
    else
        guest->answer.unsure = time_from(later_of(guest->offer->start, guest->answer.ready),
                                         guest->offer->end) >= SHORTEST_BLOCK;
}

static void meet_root(struct collective *collective, struct guest *guest)
{
    const struct offer *offer = guest->offer;
    bool is_root = offer->peer == offer->rank;
    if (offer->kind == LINK_TO_ROOT && is_root) {
        if (!needs_others(collective, guest))
            notice_late_entry(collective, guest);
        return;
    }
    if (offer->kind == LINK_FROM_ROOT && !is_root && offer->peer >= 0) {
        struct guest *root = member_of_rank(collective, offer->peer);
        guest->answer.guess = root ? guest->answer.guess : offer->peer;
        if (!root)
            return;
        if (came_in_time(collective, guest, root))
            needs_one(collective, guest, root);
    }
    guest->answer.unsure = false;
    look_further(collective, guest);
}

static void meet_prefix(struct collective *collective)
{
    const struct meeting *meeting = collective->meeting;
    qsort(collective->sorted, collective->count, sizeof(struct guest *), compare_places);
    const struct guest *latest = NULL;
    uint32_t before = NONE;
    for (size_t i = 0; i < collective->count; i++) {
        struct guest *member = collective->sorted[i];
        if (latest && came_in_time(collective, member, latest)) {
            meeting_needs(member, latest);
            meeting_hold(meeting, member, before);
        }
        member->answer.unsure = member->offer->tag != (int32_t)i;
        if (!member->answer.unsure)
            look_further(collective, member);
        if (!latest || member->offer->posted > latest->offer->posted)
            latest = member;
        if (meeting_gate(meeting, member) == NONE)
            continue;
        uint32_t with_this = gates_add(meeting->analyst, meeting->gates, 0, false);
        gates_join(meeting->analyst, meeting->gates, before, with_this);
        gates_join(meeting->analyst, meeting->gates, member->answer.gate, with_this);
        before = with_this;
    }
}

static void meet_neighbours(const struct collective *collective)
{
    for (size_t i = 0; i < collective->meeting->count; i++) {
        struct guest *guest = &collective->meeting->guests[i];
        bool names_one = i >= collective->count;
        struct guest *source = names_one ? member_of_rank(collective, guest->offer->peer) : NULL;
        guest->answer.unsure = names_one && !source;
        guest->answer.guess = guest->offer->peer;
        if (source && source->offer->rank != guest->offer->rank &&
            came_in_time(collective, guest, source))
            needs_one(collective, guest, source);
    }
}

static void meet(struct collective *collective)
{
    enum link_kind kind = collective->members->offer->kind;
    collective->is_complete = collective->count == collective->members->offer->total;
    int32_t absent = collective->is_complete ? PEER_UNKNOWN : absent_rank(collective);
    for (size_t i = 0; i < collective->count; i++) {
        collective->last[collective->members[i].offer->side] = &collective->members[i];
        collective->members[i].answer.guess = absent;
    }
    if (kind == LINK_ALL)
        meet_all(collective);
    else if (kind == LINK_PREFIX)
        meet_prefix(collective);
    else if (kind == LINK_NEIGHBOURS)
        meet_neighbours(collective);
    else
        for (size_t i = 0; i < collective->count; i++)
            meet_root(collective, &collective->members[i]);
}

void collective_meet(const struct meeting *meeting)
{
    struct collective collective = {
        .meeting = meeting, .members = meeting->guests, .gates = {NONE, NONE, NONE}};
    for (size_t i = 0; i < meeting->count; i++) {
        meeting->guests[i].answer.unsure = true;
        collective.count += meeting->guests[i].offer->kind != LINK_NEIGHBOUR;
    }
    collective.sorted =
        analyst_create_array(meeting->analyst, collective.count, sizeof(struct guest *));
    if (!collective.sorted)
        return;
    for (size_t i = 0; i < collective.count; i++)
        collective.sorted[i] = &collective.members[i];
    qsort(collective.sorted, collective.count, sizeof(struct guest *), compare_ranks);
    if (collective.count && members_agree(&collective))
        meet(&collective);
    free(collective.sorted);
}
