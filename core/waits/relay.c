#include "core/waits/relay.h"

#include "core/hash.h"

#include <stdlib.h>

struct group {
    struct payment payment; /* its debts so far */
    uint32_t first, count, missing;
};

struct claimant {
    int32_t rank;
    uint32_t debt;
};

int32_t relay_of(const struct analyst *analyst, int32_t culprit, uint64_t posted, bool collective)
{
    return collective ? analyst_rank_for(analyst, hash_add((uint64_t)culprit, posted)) : culprit;
}

static int compare_calls(int32_t culprit, uint64_t posted, int32_t other, uint64_t other_posted)
{
    return culprit != other ? COMPARE(culprit, other) : COMPARE(posted, other_posted);
}

static int compare_claims(const void *left, const void *right)
{
    const struct claim *a = *(const struct claim *const *)left,
                       *b = *(const struct claim *const *)right;
    int order = compare_calls(a->culprit, a->posted, b->culprit, b->posted);
    if (order || a->wait != b->wait)
        return order ? order : COMPARE(a->wait, b->wait);
    return COMPARE(a->sender, b->sender);
}

static int compare_payments(const void *left, const void *right)
{
    const struct payment *a = left, *b = right;
    return compare_calls(a->culprit, a->posted, b->culprit, b->posted);
}

/* The waiter in the middle speaks for all: the one that waits longest may have another role. */
static void charge(struct analyst *analyst, struct relay *relay, const struct claim *const *claims,
                   uint32_t first, uint32_t count)
{
    struct claim charge = *claims[first + count / 2];
    charge.sender = analyst->id;
    charge.index = (uint32_t)relay->group_count;
    relay->groups[relay->group_count++] =
        (struct group){{0, charge.posted, charge.culprit}, first, count, count};
    analyst_send(analyst, charge.culprit, NOTE_CHARGE, &charge, sizeof charge);
}

void relay_take_claims(struct analyst *analyst, struct relay *relay, const struct notes *notes)
{
    uint32_t count = 0;
    for (const struct note *note = NULL; (note = notes_next(notes, note));)
        count += note->type == NOTE_CLAIM;
    const struct claim **claims = analyst_create_array(analyst, count, sizeof(struct claim *));
    relay->groups = analyst_create_array(analyst, count, sizeof *relay->groups);
    relay->claimants = analyst_create_array(analyst, count, sizeof *relay->claimants);
    count = 0;
    for (const struct note *note = NULL; !analyst->failed && (note = notes_next(notes, note));)
        if (note->type == NOTE_CLAIM)
            claims[count++] = note_content(note);
    if (count)
        qsort(claims, count, sizeof(struct claim *), compare_claims);
    for (uint32_t i = 0, first = 0; i < count; i++) {
        relay->claimants[i] = (struct claimant){claims[i]->sender, claims[i]->index};
        if (i + 1 < count && !compare_calls(claims[i]->culprit, claims[i]->posted,
                                            claims[i + 1]->culprit, claims[i + 1]->posted))
            continue;
        charge(analyst, relay, claims, first, i + 1 - first);
        first = i + 1;
    }
    free(claims);
}

void relay_take_label(struct analyst *analyst, const struct relay *relay,
                      const struct labelling *labelling)
{
    const struct group *group = &relay->groups[labelling->index];
    for (uint32_t i = 0; i < group->count; i++) {
        const struct claimant *claimant = &relay->claimants[group->first + i];
        struct labelling onward = {labelling->label, claimant->debt};
        analyst_send(analyst, claimant->rank, NOTE_LABEL, &onward, sizeof onward);
    }
}

static void pass_on(struct analyst *analyst, struct relay *relay, struct group *group)
{
    struct settlement settlement = {group->payment.amount, analyst->id,
                                    (uint32_t)(group - relay->groups)};
    group->missing = 0;
    analyst_send(analyst, group->payment.culprit, NOTE_DEBT, &settlement, sizeof settlement);
}

void relay_take_debt(struct analyst *analyst, struct relay *relay, const struct payment *payment)
{
    struct group *group =
        bsearch(payment, relay->groups, relay->group_count, sizeof *group, compare_payments);
    if (!group || !group->missing)
        return;
    group->payment.amount += payment->amount;
    if (--group->missing == 0)
        pass_on(analyst, relay, group);
}

void relay_flush(struct analyst *analyst, struct relay *relay)
{
    for (size_t i = 0; i < relay->group_count; i++)
        if (relay->groups[i].missing)
            pass_on(analyst, relay, &relay->groups[i]);
}

void relay_clear(struct relay *relay)
{
    free(relay->groups);
    free(relay->claimants);
    *relay = (struct relay){0};
}
