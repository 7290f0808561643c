#include "io/otf2/marks.h"

#include "io/otf2/requests.h"

#include <stdlib.h>

struct rank_marking {
    struct marking *job;
    uint32_t lane;
    const struct timeline *timeline;
    struct requests requests;
    GArray *marks;
    uint64_t request_count;
};

struct collective {
    struct communicator *communicator; /* null if the link is none that OTF2 can hold */
    uint32_t starter;
    OTF2_CollectiveOp operation;
};

static struct rank_marking enter_rank(struct marking *job, uint32_t lane, const struct rank *rank)
{
    communicators_enter(job->communicators, lane, rank);
    return (struct rank_marking){job, lane, &rank->timeline,
                                 .requests = requests_of(job->regions->profile, &rank->timeline)};
}

static struct collective collective_of(const struct rank_marking *rank, const struct link *link)
{
    const struct event *events = rank->timeline->events;
    const int8_t *operations = rank->job->regions->operations;
    if (link_is_message(link->kind))
        return (struct collective){0};
    uint32_t starter = link->posted < events[link->event].start
                           ? requests_starter(&rank->requests, link->posted)
                           : link->event;
    if (starter == NONE || operations[events[starter].node] == NO_OPERATION)
        return (struct collective){0};
    return (struct collective){communicators_of_link(rank->job->communicators, link), starter,
                               (OTF2_CollectiveOp)operations[events[starter].node]};
}

void marks_survey(struct marking *marking, uint32_t lane, const struct rank *rank)
{
    struct rank_marking own = enter_rank(marking, lane, rank);
    for (uint32_t i = 0; i < rank->timeline.link_count; i++) {
        const struct link *link = &rank->timeline.links[i];
        struct collective collective = collective_of(&own, link);
        if (collective.communicator)
            communicator_attend(collective.communicator, link->number);
    }
    requests_clear(&own.requests);
}

static void add(struct rank_marking *rank, struct mark mark, uint32_t event, enum mark_type type)
{
    mark.event = event;
    mark.type = type;
    g_array_append_val(rank->marks, mark);
}

/* No request stays open. The timeline has no completion for one that was freed, nor for most of
 * those that were complete at birth, since MPI gives them all one handle. */
static void add_send(struct rank_marking *rank, struct mark mark, uint32_t completer)
{
    uint32_t node = rank->timeline->events[mark.event].node;
    if (!(rank->job->regions->profile->nodes[node].classes & CALL_NONBLOCKING)) {
        add(rank, mark, mark.event, MARK_SEND);
        return;
    }
    mark.request = ++rank->request_count;
    add(rank, mark, mark.event, MARK_ISEND);
    add(rank, mark, completer == NONE ? mark.event : completer, MARK_ISEND_COMPLETE);
}

static void add_receive(struct rank_marking *rank, struct mark mark, uint64_t lead)
{
    if (!lead) {
        add(rank, mark, mark.event, MARK_RECV);
        return;
    }
    uint64_t posted = rank->timeline->events[mark.event].start - lead;
    uint32_t starter = requests_starter(&rank->requests, posted);
    mark.request = ++rank->request_count;
    add(rank, mark, starter == NONE ? mark.event : starter, MARK_IRECV_REQUEST);
    add(rank, mark, mark.event, MARK_IRECV);
}

static void add_message(struct rank_marking *rank, const struct transfer *transfer,
                        const struct message_end *other)
{
    const struct communicator *communicator =
        communicators_of_transfer(rank->job->communicators, transfer);
    const struct member *peer = other ? communicator_member(communicator, other->lane) : NULL;
    uint32_t completer =
        transfer->is_receive ? NONE : requests_take_completion(&rank->requests, transfer);
    if (!peer) {
        rank->job->unmatched++;
        return;
    }
    const struct mark mark = {.event = transfer->event,
                              .posted = transfer->posted,
                              .sent = transfer->bytes,
                              .received = transfer->bytes,
                              .communicator = communicator->id,
                              .peer = peer->rank,
                              .tag = (uint32_t)transfer->tag};
    if (transfer->is_receive)
        add_receive(rank, mark, transfer->lead);
    else
        add_send(rank, mark, completer);
}

static uint32_t root_of(const struct rank_marking *rank, const struct communicator *communicator,
                        const struct link *link)
{
    if (link->kind != LINK_FROM_ROOT && link->kind != LINK_TO_ROOT)
        return OTF2_COLLECTIVE_ROOT_NONE;
    if (link->side && link->peer == PEER_UNKNOWN)
        return OTF2_COLLECTIVE_ROOT_THIS_GROUP;
    const struct member *root =
        communicator_member(communicator, pairing_lane(rank->job->pairing, link->peer));
    if (!root)
        return OTF2_COLLECTIVE_ROOT_NONE;
    return link->side && root->lane == rank->lane ? OTF2_COLLECTIVE_ROOT_SELF : root->rank;
}

static int compare_payload(const void *event, const void *payload)
{
    return COMPARE(*(const uint32_t *)event, ((const struct payload *)payload)->event);
}

static struct payload payload_of(const struct timeline *timeline, uint32_t event)
{
    const struct payload *found = timeline->payload_count
                                      ? bsearch(&event, timeline->payloads, timeline->payload_count,
                                                sizeof *found, compare_payload)
                                      : NULL;
    return found ? *found : (struct payload){0};
}

static void add_collective(struct rank_marking *rank, const struct link *link)
{
    struct collective collective = collective_of(rank, link);
    if (!collective.communicator)
        return;
    if (!communicator_is_attended(collective.communicator, link->number)) {
        rank->job->incomplete++;
        return;
    }
    bool blocks = collective.starter == link->event;
    struct payload payload = payload_of(rank->timeline, collective.starter);
    const struct mark mark = {.request = blocks ? 0 : ++rank->request_count,
                              .sent = payload.sent,
                              .received = payload.received,
                              .communicator = collective.communicator->id,
                              .peer = root_of(rank, collective.communicator, link),
                              .operation = collective.operation};
    add(rank, mark, collective.starter, blocks ? MARK_COLLECTIVE_BEGIN : MARK_COLLECTIVE_REQUEST);
    add(rank, mark, link->event, blocks ? MARK_COLLECTIVE_END : MARK_COLLECTIVE_COMPLETE);
}

static int compare_marks(const void *left, const void *right)
{
    const struct mark *a = left, *b = right;
    if (a->event != b->event)
        return COMPARE(a->event, b->event);
    if (mark_is_at_end(a->type) != mark_is_at_end(b->type))
        return COMPARE(a->type, b->type);
    return COMPARE(a->posted, b->posted);
}

GArray *marks_of(struct marking *marking, uint32_t lane, const struct rank *rank)
{
    const struct timeline *timeline = &rank->timeline;
    const struct lane *ends = &marking->pairing->lanes[lane];
    struct rank_marking own = enter_rank(marking, lane, rank);
    own.marks = g_array_new(FALSE, FALSE, sizeof(struct mark));
    for (size_t i = 0; i < MIN(ends->count, timeline->transfer_count); i++)
        add_message(&own, &timeline->transfers[i], marking->pairing->ends[ends->first + i].partner);
    for (uint32_t i = 0; i < timeline->link_count; i++)
        add_collective(&own, &timeline->links[i]);
    requests_clear(&own.requests);
    g_array_sort(own.marks, compare_marks);
    return own.marks;
}
