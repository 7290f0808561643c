/* A path keeps what its long calls had. The rest of the node's amount goes by each path's exact
 * total, times the share that its own calls in the windows show, or else those of the node. */
#include "core/waits/split.h"

#include "core/waits/estimate.h"

#include <stdlib.h>

/* One path's claim to an amount. */
struct stake {
    double long_part, long_whole;
    double part, whole; /* weighted, of its other calls in the log */
    double total;       /* what the amount is a part of */
    double room;        /* it gets more only if no other path has room */
    double weight, amount;
};

struct split {
    const struct analyst *analyst;
    const struct tally *tally;
    struct stake *stakes;
    struct node_waits whole, *paths;
};

static struct portion late_receiver_of(const struct logged_call *call, const struct insight *found)
{
    struct portion portion = estimate_wait_of(call, found);
    portion.part *= found->late_receiver;
    return portion;
}

static void survey(const struct split *split, portion_of *of)
{
    const struct analyst *analyst = split->analyst;
    for (uint32_t i = 0; i < split->tally->count; i++) {
        uint32_t index = analyst->by_tally[split->tally->first + i];
        const struct logged_call *call = &analyst->log.calls[index];
        struct stake *stake = &split->stakes[call->node - split->tally->first_way];
        struct portion portion = of(call, &analyst->found[index]);
        if (call->is_long) {
            stake->long_part += portion.part;
            stake->long_whole += portion.whole;
        } else if (portion.is_known) {
            stake->part += estimate_weight(analyst, index) * portion.part;
            stake->whole += estimate_weight(analyst, index) * portion.whole;
        }
    }
}

static void weigh(struct stake *stakes, uint32_t count, double amount)
{
    double part = 0, whole = 0, expected = 0;
    for (uint32_t i = 0; i < count; i++) {
        amount -= stakes[i].long_part;
        part += stakes[i].part;
        whole += stakes[i].whole;
    }
    double usual = part > 0 ? part / whole : 1;
    for (struct stake *stake = stakes; stake < stakes + count; stake++) {
        double share = part > 0 && stake->whole > 0 ? stake->part / stake->whole : usual;
        expected += stake->weight = share * most_of(stake->total - stake->long_whole, 0);
    }
    for (struct stake *stake = stakes; stake < stakes + count; stake++)
        stake->weight = stake->long_part + most_of(amount, 0) * share_of(stake->weight, expected);
}

/* By weight as far as there is room, and then by the room that is left. */
static void deal(struct stake *stakes, uint32_t count, double amount)
{
    double weights = 0, dealt = 0, spare = 0;
    for (uint32_t i = 0; i < count; i++)
        weights += stakes[i].weight;
    for (struct stake *stake = stakes; stake < stakes + count; stake++) {
        dealt += stake->amount = least_of(amount * share_of(stake->weight, weights), stake->room);
        spare += stake->room - stake->amount;
    }
    for (struct stake *stake = stakes; stake < stakes + count; stake++)
        stake->amount += most_of(amount - dealt, 0) *
                         (spare > 0 ? (stake->room - stake->amount) / spare : 1.0 / count);
}

static uint64_t *member_of(struct node_waits *values, size_t offset)
{
    return (uint64_t *)(void *)((char *)values + offset);
}

/* Splits one member of the values, once the stakes have their totals and room. With no `of`, it
 * goes by those alone. */
static void split_member(struct split *split, size_t offset, portion_of *of)
{
    uint32_t count = split->tally->way_count;
    uint64_t amount = *member_of(&split->whole, offset), given = 0;
    if (of)
        survey(split, of);
    weigh(split->stakes, count, (double)amount);
    deal(split->stakes, count, (double)amount);
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum += split->stakes[i].amount;
        uint64_t end = i + 1 == count ? amount : later_of(earlier_of(rounded(sum), amount), given);
        *member_of(&split->paths[i], offset) = end - given;
        given = end;
    }
}

static struct stake stake_in(double total, double room)
{
    return (struct stake){.total = total, .room = most_of(room, 0)};
}

static void split_estimates(struct split *split)
{
    const struct way *ways = &split->analyst->ways[split->tally->first_way];
    uint32_t count = split->tally->way_count;
    for (uint32_t i = 0; i < count; i++)
        split->stakes[i] = stake_in(ways[i].time, ways[i].time);
    split_member(split, offsetof(struct node_waits, wait), estimate_wait_of);
    for (uint32_t i = 0; i < count; i++)
        split->stakes[i] = stake_in(ways[i].time, ways[i].time);
    split_member(split, offsetof(struct node_waits, wait_error), NULL);
    for (uint32_t i = 0; i < count; i++)
        split->stakes[i] = stake_in(ways[i].time, (double)split->paths[i].wait);
    split_member(split, offsetof(struct node_waits, late_receiver), late_receiver_of);
    for (uint32_t i = 0; i < count; i++)
        split->stakes[i] = stake_in(ways[i].time, ways[i].time - (double)split->paths[i].wait);
    split_member(split, offsetof(struct node_waits, critical), estimate_critical_of);
    for (uint32_t i = 0; i < count; i++)
        split->stakes[i] = stake_in(ways[i].before, ways[i].before);
    split_member(split, offsetof(struct node_waits, critical_before), estimate_before_of);
}

uint32_t split_by_path(struct analyst *analyst, const struct tally *tally, struct node_waits whole,
                       struct node_waits *paths)
{
    const struct way *ways = &analyst->ways[tally->first_way];
    if (ways->path == NONE)
        return 0;
    struct stake *stakes = analyst_create_array(analyst, tally->way_count, sizeof *stakes);
    if (!stakes)
        return 0;
    for (uint32_t i = 0; i < tally->way_count; i++)
        paths[i] = (struct node_waits){.node = ways[i].path,
                                       .caused = rounded(ways[i].caused),
                                       .caused_in_turn = rounded(ways[i].caused_in_turn)};
    split_estimates(&(struct split){analyst, tally, stakes, whole, paths});
    free(stakes);
    return tally->way_count;
}
