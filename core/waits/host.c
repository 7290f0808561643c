#include "core/waits/host.h"

#include "core/hash.h"
#include "core/waits/channel.h"
#include "core/waits/collective.h"

#include <stdlib.h>

/* Two readings of one clock can be this far out of order, as a processor runs ahead. */
enum { LEAST_TOLERANCE = 1000 };

/* What all guests of a meeting have in common. */
struct address {
    uint64_t ranks, name;
};

static struct address address_of(const struct offer *offer)
{
    uint64_t communicator = (uint64_t)offer->communicator << 32;
    if (!link_is_message(offer->kind))
        return (struct address){UINT64_MAX, communicator | offer->number};
    uint64_t from = (uint32_t)(offer->kind == LINK_SEND ? offer->rank : offer->peer);
    uint64_t to = (uint32_t)(offer->kind == LINK_SEND ? offer->peer : offer->rank);
    return (struct address){from << 32 | to, communicator | (uint32_t)offer->tag};
}

int32_t host_of(const struct analyst *analyst, const struct offer *offer)
{
    /* That saves the ideal run a round. With excerpts, a rank that has many peers would get far
     * more offers than it has calls in its own log. */
    if (link_is_message(offer->kind) && analyst_sees_all(analyst))
        return offer->kind == LINK_SEND ? offer->peer : offer->rank;
    struct address address = address_of(offer);
    return analyst_rank_for(analyst, hash_add(hash_add(0, address.ranks), address.name));
}

static int compare_addresses(const struct offer *left, const struct offer *right)
{
    struct address a = address_of(left), b = address_of(right);
    return a.ranks != b.ranks ? COMPARE(a.ranks, b.ranks) : COMPARE(a.name, b.name);
}

/* Ties are broken, so that the order in which notes came changes nothing. */
static int compare_offers(const void *left, const void *right)
{
    const struct offer *a = *(const struct offer *const *)left,
                       *b = *(const struct offer *const *)right;
    int order = compare_addresses(a, b);
    if (order || a->kind != b->kind)
        return order ? order : COMPARE(a->kind, b->kind);
    if (a->posted != b->posted)
        return COMPARE(a->posted, b->posted);
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a->link, b->link);
}

static void hold(struct meeting *meeting, const struct offer *const *offers)
{
    struct analyst *analyst = meeting->analyst;
    for (size_t i = 0; i < meeting->count; i++)
        meeting->guests[i] = (struct guest){offers[i],
                                            {.link = offers[i]->link,
                                             .peer = PEER_UNKNOWN,
                                             .guess = PEER_UNKNOWN,
                                             .host = analyst->id,
                                             .gate = NONE}};
    if (link_is_message(offers[0]->kind))
        channel_meet(meeting);
    else
        collective_meet(meeting);
    for (size_t i = 0; i < meeting->count; i++)
        analyst_send(analyst, offers[i]->rank, NOTE_ANSWER, &meeting->guests[i].answer,
                     sizeof(struct answer));
}

void host_meetings(struct analyst *analyst, const struct notes *offers, struct gates *gates)
{
    size_t count = 0, room = 0;
    const struct offer **sorted = analyst_create_array(
        analyst, offers->bytes.size / sizeof(struct offer), sizeof(struct offer *));
    if (!sorted)
        return;
    for (const struct note *note = NULL; (note = notes_next(offers, note));)
        sorted[count++] = note_content(note);
    qsort(sorted, count, sizeof(struct offer *), compare_offers);
    struct meeting meeting = {.analyst = analyst,
                              .gates = gates,
                              .tolerance =
                                  2 * analyst_knows(analyst, SAID_CLOCK_ERROR) + LEAST_TOLERANCE,
                              .has_one_clock = analyst_has_one_clock(analyst)};
    for (size_t first = 0; first < count && !analyst->failed; first += meeting.count) {
        meeting.count = 1;
        while (first + meeting.count < count &&
               !compare_addresses(sorted[first], sorted[first + meeting.count]))
            meeting.count++;
        struct guest *guests =
            analyst_grow_array(analyst, meeting.guests, &room, meeting.count, sizeof *guests);
        if (!guests)
            break;
        meeting.guests = guests;
        hold(&meeting, sorted + first);
    }
    free(meeting.guests);
    free(sorted);
}
