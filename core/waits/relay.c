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

int32_t relay_of(const struct analyst *analyst, struct subject subject, bool collective)
{
    return collective
               ? analyst_rank_for(analyst, hash_add((uint64_t)subject.culprit, subject.posted))
               : subject.culprit;
}

static int compare_subjects(const void *left, const void *right)
{
    const struct subject *a = left, *b = right;
    if (a->culprit != b->culprit)
        return COMPARE(a->culprit, b->culprit);
    return a->posted != b->posted ? COMPARE(a->posted, b->posted)
                                  : COMPARE(a->magnitude, b->magnitude);
}

static int compare_claims(const void *left, const void *right)
{
    const struct claim *a = *(const struct claim *const *)left,
                       *b = *(const struct claim *const *)right;
    int order = compare_subjects(&a->subject, &b->subject);
    if (order || a->wait != b->wait)
        return order ? order : COMPARE(a->wait, b->wait);
    return COMPARE(a->sender, b->sender);
}

/* The waiter in the middle speaks for all. */
static void charge(struct analyst *analyst, struct relay *relay, const struct claim *const *claims,
                   uint32_t first, uint32_t count)
{
    struct claim charge = *claims[first + count / 2];
    charge.sender = analyst->id;
    charge.index = (uint32_t)relay->group_count;
    relay->groups[relay->group_count++] = (struct group){{charge.subject, 0}, first, count, count};
    analyst_send(analyst, charge.subject.culprit, NOTE_CHARGE, &charge, sizeof charge);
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
        if (i + 1 < count && !compare_subjects(&claims[i]->subject, &claims[i + 1]->subject))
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
    analyst_send(analyst, group->payment.subject.culprit, NOTE_DEBT, &settlement,
                 sizeof settlement);
}

void relay_take_debt(struct analyst *analyst, struct relay *relay, const struct payment *payment)
{
    struct group *group =
        bsearch(payment, relay->groups, relay->group_count, sizeof *group, compare_subjects);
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
