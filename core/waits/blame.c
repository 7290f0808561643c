#include "core/waits/blame.h"

#include "core/waits/estimate.h"
#include "core/waits/relay.h"
#include "core/waits/spins.h"

#include <stdlib.h>

/* That some ranks waited for a call of this one. */
struct charge {
    int32_t relay;
    uint32_t group;
    uint32_t first_part, part_count;
    uint32_t next; /* that waits for the same label */
    struct part turn;
    bool in_circle;
};

/* A spin's wait belongs to the call that ended it. */
static bool ends_wait(const struct analyst *analyst, uint32_t call)
{
    const struct insight *found = &analyst->found[call];
    bool is_last = found->has_links || call == analyst->log.call_count;
    return is_last && !found->unmatched && found->peer >= 0 &&
           analyst->found[spin_first(analyst, call)].blocked;
}

static uint64_t length_of(const struct analyst *analyst, uint32_t call)
{
    return analyst->found[call].ready - analyst->log.calls[spin_first(analyst, call)].start;
}

static struct subject subject_of(const struct analyst *analyst, uint32_t call)
{
    const struct insight *found = &analyst->found[call];
    return (struct subject){found->posted, found->peer,
                            (uint32_t)__builtin_clzll(length_of(analyst, call))};
}

static void claim(struct analyst *analyst, struct blame *blame, uint32_t last)
{
    const struct insight *found = &analyst->found[last];
    uint32_t first = spin_first(analyst, last), index = (uint32_t)blame->debt_count++;
    for (uint32_t i = first; i <= last; i++)
        analyst->found[i].debt = index;
    struct claim claim = {.subject = subject_of(analyst, last),
                          .wait = length_of(analyst, last),
                          .sender = analyst->id,
                          .index = index};
    claim.span = interval_outline(analyst, last, &claim.outline);
    double scale = estimate_weight(analyst, first) *
                   analyst_tally(analyst, first)->scales[analyst->log.calls[first].is_long];
    blame->debts[index] =
        (struct debt){scale * (double)claim.wait, NO_LABEL, last, .first_charge = NONE};
    analyst_send(analyst, relay_of(analyst, claim.subject, found->collective), NOTE_CLAIM, &claim,
                 sizeof claim);
}

void blame_claim(struct analyst *analyst, struct blame *blame)
{
    size_t count = 0;
    for (uint32_t i = 0; i <= analyst->log.call_count; i++)
        count += ends_wait(analyst, i);
    blame->debts = analyst_create_array(analyst, count, sizeof *blame->debts);
    for (uint32_t i = 0; blame->debts && i <= analyst->log.call_count; i++)
        if (ends_wait(analyst, i))
            claim(analyst, blame, i);
}

/* The late call may be known only as the sequel of a long one, which then has the reasons. */
static struct reasons explain(const struct analyst *analyst, const struct claim *claim)
{
    uint64_t posted = claim->subject.posted;
    uint32_t count = analyst->has_data ? analyst_calls_before(analyst, posted + 1) : 0;
    if (!count)
        return (struct reasons){0};
    const struct logged_call *call = &analyst->log.calls[count - 1];
    if (posted <= call->end)
        return interval_explain(analyst, count - 1, call->start, claim->span, claim->wait,
                                &claim->outline);
    if (count > analyst->log.call_count || call[1].follows)
        return (struct reasons){0}; /* it was another thread's */
    return interval_explain(analyst, count, posted, claim->span, claim->wait, &claim->outline);
}

static void add_charge(struct analyst *analyst, struct blame *blame, const struct claim *claim)
{
    struct reasons reasons = explain(analyst, claim);
    struct part *parts = analyst_grow_array(analyst, blame->parts, &blame->part_room,
                                            blame->part_count + MOST_PARTS, sizeof *parts);
    if (!parts)
        return;
    blame->parts = parts;
    blame->charges[blame->charge_count++] = (struct charge){
        claim->sender, claim->index, (uint32_t)blame->part_count, reasons.count, NONE,
        reasons.turn,  false};
    for (uint32_t i = 0; i < reasons.count; i++) {
        parts[blame->part_count++] = reasons.parts[i];
        if (reasons.parts[i].kind == PART_WAIT)
            blame->debts[reasons.parts[i].index].missing++;
    }
}

static int compare_charges(const void *left, const void *right)
{
    const struct charge *a = left, *b = right;
    return a->relay != b->relay ? COMPARE(a->relay, b->relay) : COMPARE(a->group, b->group);
}

static void send_label(struct analyst *analyst, const struct charge *charge, struct label label)
{
    struct labelling labelling = {label, charge->group};
    analyst_send(analyst, charge->relay, NOTE_LABEL_TO_RELAY, &labelling, sizeof labelling);
}

static struct label label_of(const struct analyst *analyst, struct part part)
{
    return (struct label){.rank = analyst->id,
                          .key = analyst->ways[part.index].key,
                          .landmark = analyst->id,
                          .is_transfer = part.kind == PART_TRANSFER};
}

/* The charge is labelled by its largest part, or like the wait that is that part. */
static void label(struct analyst *analyst, struct blame *blame, uint32_t index)
{
    struct charge *charge = &blame->charges[index];
    struct part largest = {0};
    float sum = 0;
    for (uint32_t i = 0; i < charge->part_count; i++) {
        struct part part = blame->parts[charge->first_part + i];
        largest = part.share > largest.share ? part : largest;
        sum += part.share;
    }
    if (largest.share <= 1 - sum) {
        send_label(analyst, charge, NO_LABEL);
    } else if (largest.kind != PART_WAIT) {
        send_label(analyst, charge, label_of(analyst, largest));
    } else {
        charge->next = blame->debts[largest.index].first_charge;
        blame->debts[largest.index].first_charge = index;
    }
}

void blame_take_charges(struct analyst *analyst, struct blame *blame, const struct notes *notes)
{
    size_t count = 0;
    for (const struct note *note = NULL; (note = notes_next(notes, note));)
        count += note->type == NOTE_CHARGE;
    blame->charges = analyst_create_array(analyst, count, sizeof *blame->charges);
    for (const struct note *note = NULL; !analyst->failed && (note = notes_next(notes, note));)
        if (note->type == NOTE_CHARGE)
            add_charge(analyst, blame, note_content(note));
    if (analyst->failed)
        return;
    qsort(blame->charges, blame->charge_count, sizeof *blame->charges, compare_charges);
    for (uint32_t i = 0; i < blame->charge_count; i++)
        label(analyst, blame, i);
}

/* In a ring that passes a token, each rank is late only because it waited, back to the start of the
 * run. Brent's method finds such a circle: the landmark moves whenever the length has doubled. */
static struct label lengthen(const struct analyst *analyst, struct label label)
{
    label.is_circle |= label.landmark == analyst->id;
    label.length++;
    if ((label.length & (label.length - 1)) == 0)
        label.landmark = analyst->id;
    return label;
}

void blame_take_label(struct analyst *analyst, struct blame *blame,
                      const struct labelling *labelling)
{
    struct debt *debt = &blame->debts[labelling->index];
    debt->label = labelling->label;
    for (uint32_t i = debt->first_charge; i != NONE; i = blame->charges[i].next) {
        struct charge *charge = &blame->charges[i];
        struct label label = lengthen(analyst, debt->label);
        charge->in_circle = label.is_circle;
        if (charge->in_circle && charge->turn.share > 0) {
            label = label_of(analyst, charge->turn);
            label.is_circle = true;
        }
        send_label(analyst, charge, label);
    }
}

static void pay(struct analyst *analyst, struct debt *debt)
{
    const struct insight *found = &analyst->found[debt->call];
    struct payment payment = {subject_of(analyst, debt->call), debt->amount};
    debt->is_paid = true;
    analyst_send(analyst, relay_of(analyst, payment.subject, found->collective), NOTE_DEBT_TO_RELAY,
                 &payment, sizeof payment);
}

void blame_pay(struct analyst *analyst, struct blame *blame)
{
    for (size_t i = 0; i < blame->debt_count; i++)
        if (!blame->debts[i].missing)
            pay(analyst, &blame->debts[i]);
}

static void book(struct analyst *analyst, struct blame *blame, struct part part, double whole)
{
    double amount = whole * part.share;
    if (part.kind == PART_WAIT) {
        struct debt *debt = &blame->debts[part.index];
        debt->amount += amount;
        if (--debt->missing == 0 && !debt->is_paid)
            pay(analyst, debt);
    } else if (part.kind == PART_TRANSFER) {
        analyst->caused_by_transfer += amount;
    } else {
        analyst->ways[part.index].caused += amount;
        analyst->ways[part.index].caused_in_turn += part.kind == PART_IN_TURN ? amount : 0;
    }
}

void blame_take_debt(struct analyst *analyst, struct blame *blame,
                     const struct settlement *settlement)
{
    const struct charge wanted = {.relay = settlement->relay, .group = settlement->group};
    const struct charge *charge =
        bsearch(&wanted, blame->charges, blame->charge_count, sizeof wanted, compare_charges);
    if (!charge)
        return;
    double amount = settlement->amount;
    if (charge->in_circle) {
        book(analyst, blame, charge->turn, amount);
        amount *= 1 - charge->turn.share;
    }
    for (uint32_t i = 0; i < charge->part_count; i++)
        book(analyst, blame, blame->parts[charge->first_part + i], amount);
}

bool blame_flush(struct analyst *analyst, struct blame *blame)
{
    bool any = false;
    for (size_t i = 0; i < blame->debt_count; i++) {
        if (!blame->debts[i].is_paid) {
            pay(analyst, &blame->debts[i]);
            any = true;
        }
    }
    return any;
}

void blame_clear(struct blame *blame)
{
    free(blame->debts);
    free(blame->charges);
    free(blame->parts);
    *blame = (struct blame){0};
}
