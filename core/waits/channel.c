#include "core/waits/channel.h"

#include <stdlib.h>

enum { LEAST_SKEWED = 3 };

/* The sends or the receives, and their numbers, which rise. */
struct ends {
    struct guest *guests;
    int64_t *numbers;
    size_t count;
};

struct channel {
    const struct meeting *meeting;
    struct ends sends, receives, probes;
    bool by_order;  /* no message is missing, so the nth send goes to the nth receive */
    bool is_skewed; /* the two clocks disagree by more than they were thought to */
};

static struct ends take_ends(const struct meeting *meeting, enum link_kind kind, size_t *next,
                             int64_t *numbers)
{
    size_t first = *next;
    while (*next < meeting->count && meeting->guests[*next].offer->kind == kind)
        ++*next;
    return (struct ends){meeting->guests + first, numbers + first, *next - first};
}

static int compare_numbers(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* Counters wrap around. Receives were counted as they completed, but match in the order in which
 * they were posted, so their numbers are dealt out again. */
static void number(const struct channel *channel, struct ends ends, uint32_t origin)
{
    int64_t unwrapped = 0;
    for (size_t i = 0; i < ends.count; i++) {
        unwrapped += (int32_t)(ends.guests[i].offer->number - origin);
        origin = ends.guests[i].offer->number;
        ends.numbers[i] = channel->by_order ? (int64_t)i : unwrapped;
    }
    qsort(ends.numbers, ends.count, sizeof *ends.numbers, compare_numbers);
}

/* A message that only one end counted, in a pause or after a cancellation, shifts all later ones.
 */
static bool counts_agree(const struct channel *channel)
{
    const struct offer *send = channel->sends.guests->offer,
                       *receive = channel->receives.guests->offer;
    if (channel->by_order && channel->sends.count == channel->receives.count)
        return true;
    if (channel->by_order)
        return channel->sends.count > channel->receives.count && !send->paused &&
               !receive->paused && analyst_knows(channel->meeting->analyst, SAID_UNFINISHED);
    if (send->total == NONE || receive->total == NONE)
        return !send->paused && !receive->paused;
    return send->total == receive->total;
}

/* The first end whose number is not below this one. */
static size_t first_from(struct ends ends, int64_t wanted)
{
    size_t low = 0, high = ends.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ends.numbers[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct guest *find(struct ends ends, int64_t wanted)
{
    size_t index = first_from(ends, wanted);
    return index < ends.count && ends.numbers[index] == wanted ? &ends.guests[index] : NULL;
}

/* How long before its send a receive or probe seems to have ended, beyond the clocks' error. */
static uint64_t reversal(const struct channel *channel, const struct guest *send,
                         const struct guest *receive)
{
    return receive->offer->end
               ? time_from(receive->offer->end + channel->meeting->tolerance, send->offer->posted)
               : 0;
}

/* On one clock, a reversed message was paired wrongly. False if many were. */
static bool check_clocks(struct channel *channel)
{
    size_t pairs = 0, reversed = 0;
    uint64_t most = 0;
    for (size_t i = 0; i < channel->receives.count; i++) {
        const struct guest *send = find(channel->sends, channel->receives.numbers[i]);
        uint64_t by = send ? reversal(channel, send, &channel->receives.guests[i]) : 0;
        pairs += send != NULL;
        reversed += by > 0;
        most = later_of(most, by);
    }
    bool is_common = reversed >= LEAST_SKEWED || reversed * 2 > pairs;
    channel->is_skewed = is_common && !channel->meeting->has_one_clock;
    if (channel->is_skewed)
        bulletin_say(channel->meeting->analyst->said, SAID_SKEW,
                     most + channel->meeting->tolerance);
    return channel->is_skewed || reversed * 8 <= pairs;
}

/* Even without the partner, those around it may show that it was posted outside the call. */
static bool is_ruled_out(const struct guest *guest, struct ends partners, int64_t wanted,
                         bool if_later)
{
    size_t after = first_from(partners, wanted);
    // NOLINTBEGIN(clang-analyzer-core.NullDereference): it takes a miss for a null array
    if (after < partners.count && partners.guests[after].offer->posted <= guest->offer->start)
        return true;
    return if_later && after > 0 && partners.guests[after - 1].offer->posted > guest->offer->end;
    // NOLINTEND(clang-analyzer-core.NullDereference)
}

static void answer_receive(const struct channel *channel, struct guest *receive, int64_t wanted)
{
    struct guest *send = find(channel->sends, wanted);
    if (!send || (!channel->is_skewed && reversal(channel, send, receive))) {
        receive->answer.unsure = send || !is_ruled_out(receive, channel->sends, wanted, false);
        return;
    }
    receive->answer.unsure = false;
    meeting_needs(receive, send);
    meeting_hold(channel->meeting, receive, meeting_gate(channel->meeting, send));
    if (offer_blocks_at(receive->offer, send->offer->posted))
        send->answer.awaited_since = receive->offer->start;
}

static void answer_send(const struct channel *channel, struct guest *send, int64_t wanted)
{
    struct guest *receive = find(channel->receives, wanted);
    if (!send->answer.unsure)
        return;
    if (!receive || (!channel->is_skewed && reversal(channel, send, receive))) {
        send->answer.unsure = receive || !is_ruled_out(send, channel->receives, wanted, true);
        return;
    }
    send->answer.unsure = false;
    if (!offer_blocks_at(send->offer, receive->offer->posted))
        return;
    meeting_needs(send, receive);
    meeting_hold(channel->meeting, send, meeting_gate(channel->meeting, receive));
    receive->answer.awaited_since = send->offer->start;
}

/* A probe finds the message that the next receive to be posted gets. */
static void answer_probes(const struct channel *channel)
{
    struct ends receives = channel->receives;
    uint32_t origin = channel->sends.guests->offer->number;
    for (size_t i = 0, next = 0; i < channel->probes.count; i++) {
        struct guest *probe = &channel->probes.guests[i];
        while (next < receives.count && receives.guests[next].offer->posted < probe->offer->posted)
            next++;
        answer_receive(channel, probe,
                       channel->by_order ? (int64_t)next
                                         : (int32_t)(probe->offer->number - origin));
    }
}

static void pair(struct channel *channel)
{
    const struct offer *first = channel->sends.guests->offer;
    channel->by_order =
        first->has_all_messages && channel->receives.guests->offer->has_all_messages;
    if (!counts_agree(channel))
        return;
    number(channel, channel->sends, first->number);
    number(channel, channel->receives, first->number);
    if (!check_clocks(channel))
        return;
    for (size_t i = 0; i < channel->sends.count; i++)
        answer_send(channel, &channel->sends.guests[i], channel->sends.numbers[i]);
    for (size_t i = 0; i < channel->receives.count; i++)
        answer_receive(channel, &channel->receives.guests[i], channel->receives.numbers[i]);
    answer_probes(channel);
}

void channel_meet(const struct meeting *meeting)
{
    for (size_t i = 0; i < meeting->count; i++) {
        const struct offer *offer = meeting->guests[i].offer;
        meeting->guests[i].answer.unsure =
            offer->kind != LINK_SEND || offer->end - offer->start >= SHORTEST_BLOCK;
        meeting->guests[i].answer.guess = offer->peer;
    }
    int64_t *numbers = analyst_create_array(meeting->analyst, meeting->count, sizeof *numbers);
    if (!numbers)
        return;
    size_t next = 0;
    struct channel channel = {.meeting = meeting};
    channel.sends = take_ends(meeting, LINK_SEND, &next, numbers);
    channel.receives = take_ends(meeting, LINK_RECEIVE, &next, numbers);
    channel.probes = take_ends(meeting, LINK_PROBE, &next, numbers);
    if (channel.sends.count && channel.receives.count)
        pair(&channel);
    free(numbers);
}
