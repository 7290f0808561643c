#include "core/waits/interval.h"

#include "core/waits/spins.h"

#include <stdlib.h>

enum { MOST_CALLS = 1024, MOST_SITES = 32, SITES_BLAMED = 4, WAITS_BLAMED = 3 };

/* Of the other's wait: after a wait this long, earlier work did not make the rank late. */
static const double decisive_wait = 0.25;
/* Of the late rank's work: a waiter that had less had none. */
static const double no_work = 0.1;

struct amount {
    uint32_t index;
    double time;
    double recent; /* the part of it after the last decisive wait */
};

/* Where more do not fit, the smallest gives way. */
struct amounts {
    struct amount all[MOST_SITES];
    uint32_t count;
    double sum;
};

struct interval {
    struct amounts work, transfer, waits; /* the first two by way, the third by debt */
    uint64_t decisive;
    bool is_recent; /* no decisive wait was met yet */
    bool is_capped;
};

static void add(struct amounts *amounts, uint32_t index, uint64_t time, bool is_recent)
{
    amounts->sum += (double)time;
    uint32_t at = 0, smallest = 0;
    for (; at < amounts->count && amounts->all[at].index != index; at++)
        smallest = amounts->all[at].time < amounts->all[smallest].time ? at : smallest;
    if (at == MOST_SITES && amounts->all[smallest].time > (double)time)
        return;
    if (at == amounts->count) {
        at = at == MOST_SITES ? smallest : amounts->count++;
        amounts->all[at] = (struct amount){.index = index};
    }
    amounts->all[at].time += (double)time;
    amounts->all[at].recent += is_recent ? (double)time : 0;
}

/* Waits stay in order of time. Where more do not fit, the two smallest neighbours become one. */
static void add_wait(struct amounts *waits, uint32_t debt, uint64_t time)
{
    struct amount *all = waits->all;
    waits->sum += (double)time;
    if (waits->count && all[waits->count - 1].index == debt) {
        all[waits->count - 1].time += (double)time;
        return;
    }
    if (waits->count == MOST_SITES) {
        uint32_t at = 0;
        for (uint32_t i = 1; i + 1 < MOST_SITES; i++)
            at = all[i].time + all[i + 1].time < all[at].time + all[at + 1].time ? i : at;
        all[at].index = all[at + (all[at + 1].time > all[at].time)].index;
        all[at].time += all[at + 1].time;
        memmove(&all[at + 1], &all[at + 2], (--waits->count - at - 1) * sizeof *all);
    }
    all[waits->count++] = (struct amount){.index = debt, .time = (double)time};
}

/* The largest few of many waits are no fair sample: the first, while a pipeline fills, has other
 * causes than the rest. So those are kept that lie at even steps through all the waiting. */
static void sample_waits(struct amounts *waits)
{
    double step = waits->sum / WAITS_BLAMED, next = step / 2;
    for (uint32_t i = 0; waits->count > WAITS_BLAMED && i < waits->count; i++) {
        struct amount *wait = &waits->all[i];
        next -= wait->time;
        wait->time = 0;
        while (next < 0) {
            next += step;
            wait->time += step;
        }
    }
}

static int by_falling_time(const void *left, const void *right)
{
    const struct amount *a = left, *b = right;
    return a->time != b->time ? COMPARE(b->time, a->time) : COMPARE(a->index, b->index);
}

static void sort(struct amounts *amounts)
{
    qsort(amounts->all, amounts->count, sizeof *amounts->all, by_falling_time);
}

static void add_gap(const struct analyst *analyst, struct interval *interval, uint32_t index,
                    uint64_t since)
{
    const struct logged_call *call = &analyst->log.calls[index];
    uint64_t time = earlier_of(call->before, time_from(since, call->start));
    if (analyst->found[index].idle_before && analyst->found[index - 1].blocked)
        add_wait(&interval->waits, analyst->found[index - 1].debt, time);
    else
        add(&interval->work, call->node, time, interval->is_recent);
}

static void add_call(const struct analyst *analyst, struct interval *interval, uint32_t index,
                     uint64_t since)
{
    const struct logged_call *call = &analyst->log.calls[index];
    const struct insight *found = &analyst->found[index];
    uint64_t start = later_of(since, call->start);
    uint64_t idle = found->blocked ? time_from(start, earlier_of(found->ready, call->end)) : 0;
    add(&interval->transfer, call->node, time_from(start + idle, call->end), interval->is_recent);
    if (idle)
        add_wait(&interval->waits, found->debt, idle);
    interval->is_recent &= idle < interval->decisive;
}

static void measure(const struct analyst *analyst, struct interval *interval, uint32_t last,
                    uint64_t since, bool has_last)
{
    const struct logged_call *calls = analyst->log.calls;
    interval->work.count = interval->transfer.count = interval->waits.count = 0;
    interval->work.sum = interval->transfer.sum = interval->waits.sum = 0;
    interval->is_recent = true;
    interval->is_capped = false;
    for (uint32_t i = last; !interval->is_capped; i--) {
        bool is_logged = has_last || i < last;
        if (is_logged)
            add_gap(analyst, interval, i, since);
        if (i == 0 || (is_logged && !calls[i].follows) || calls[i - 1].end <= since)
            return;
        add_call(analyst, interval, i - 1, since);
        if (calls[i - 1].start <= since)
            return;
        interval->is_capped = last - i == MOST_CALLS;
    }
}

/* When the rank last waited for its partner, or was waited for; or as far back as can be seen. */
static uint64_t last_in_step(const struct analyst *analyst, uint32_t first, uint32_t last)
{
    const struct logged_call *calls = analyst->log.calls;
    const struct insight *waiter = &analyst->found[last];
    uint32_t i = first;
    for (; i > 0 && calls[i].follows && first - i < MOST_CALLS; i--) {
        const struct insight *found = &analyst->found[i - 1];
        bool met = found->is_cut || (found->meeting && found->meeting == waiter->meeting);
        if (found->blocked && (met || found->peer == waiter->peer))
            return earlier_of(found->ready, calls[i - 1].end);
        if (met || found->awaited_by == waiter->peer)
            return calls[i - 1].start;
    }
    return time_from(calls[i].before, calls[i].start);
}

uint64_t interval_outline(const struct analyst *analyst, uint32_t call, struct outline *outline)
{
    uint32_t first = spin_first(analyst, call), own = analyst->log.calls[first].node;
    uint64_t since = last_in_step(analyst, first, call);
    struct interval interval;
    interval.decisive = UINT64_MAX;
    measure(analyst, &interval, first, since, true);
    sort(&interval.work);
    *outline = (struct outline){(float)interval.work.sum, (float)interval.transfer.sum,
                                (float)interval.waits.sum, .sites[0].key = analyst->ways[own].key,
                                .site_count = 1};
    for (uint32_t i = 0; i < interval.work.count; i++) {
        const struct amount *work = &interval.work.all[i];
        if (work->index != own && outline->site_count == SITES_TOLD)
            continue;
        uint32_t at = work->index == own ? 0 : outline->site_count++;
        outline->sites[at].key = analyst->ways[work->index].key;
        outline->sites[at].work = (float)work->time;
    }
    return time_from(since, analyst->found[call].ready);
}

/* Negative if the waiter did not run that code. */
static double work_of_waiter(const struct analyst *analyst, const struct outline *outline,
                             uint32_t way)
{
    for (uint32_t i = 0; i < outline->site_count; i++)
        if (outline->sites[i].key == analyst->ways[way].key)
            return outline->sites[i].work;
    return -1;
}

/* Leaves of each piece of work what the waiter did not have too. Ranks that make other calls book
 * the same work before those, so what only one of the two has is set against the other's. */
static void subtract_work(const struct analyst *analyst, struct amounts *work,
                          const struct outline *outline)
{
    double only_ours = 0, only_theirs = outline->work;
    for (uint32_t i = 0; i < work->count; i++) {
        double theirs = work_of_waiter(analyst, outline, work->all[i].index);
        only_ours += theirs < 0 ? work->all[i].time : 0;
        only_theirs -= most_of(theirs, 0);
    }
    double offset = least_of(share_of(most_of(only_theirs, 0), only_ours), 1);
    work->sum = 0;
    for (uint32_t i = 0; i < work->count; i++) {
        struct amount *amount = &work->all[i];
        double theirs = work_of_waiter(analyst, outline, amount->index);
        amount->time = most_of(amount->time - (theirs < 0 ? offset * amount->time : theirs), 0);
        work->sum += amount->time;
    }
}

static void keep_recent(struct amounts *amounts)
{
    double sum = 0;
    for (uint32_t i = 0; i < amounts->count; i++)
        sum += amounts->all[i].time = least_of(amounts->all[i].time, amounts->all[i].recent);
    amounts->sum = least_of(amounts->sum, sum);
}

/* Divides a share among the largest amounts. Waits that have no debt lead nowhere. */
static void add_parts(struct reasons *reasons, struct amounts *amounts, uint32_t most,
                      enum part_kind kind, double share)
{
    sort(amounts);
    double sum = 0;
    for (uint32_t i = 0; i < amounts->count && i < most; i++)
        sum += amounts->all[i].time;
    for (uint32_t i = 0; share > 0 && i < amounts->count && i < most; i++)
        if (amounts->all[i].time > 0 && amounts->all[i].index != NONE)
            reasons->parts[reasons->count++] = (struct part){
                (float)(share * amounts->all[i].time / sum), amounts->all[i].index, kind};
}

static struct part turn_of(const struct amounts *work, uint64_t wait)
{
    struct amount largest = {0};
    double sum = 0;
    for (uint32_t i = 0; i < work->count; i++) {
        sum += work->all[i].recent;
        largest = work->all[i].recent > largest.recent ? work->all[i] : largest;
    }
    return (struct part){(float)least_of(sum / (double)wait, 1), largest.index, PART_IN_TURN};
}

struct reasons interval_explain(const struct analyst *analyst, uint32_t call, uint64_t posted,
                                uint64_t span, uint64_t wait, const struct outline *outline)
{
    struct interval interval;
    interval.decisive = rounded(decisive_wait * (double)wait) + 1;
    measure(analyst, &interval, call, time_from(span, posted),
            posted == analyst->log.calls[call].start);
    struct reasons reasons = {.turn = turn_of(&interval.work, wait)};
    bool takes_turn = outline->work < no_work * interval.work.sum;
    subtract_work(analyst, &interval.work, outline);
    interval.transfer.sum = most_of(interval.transfer.sum - outline->transfer, 0);

    double length = (double)wait;
    double passed = least_of(most_of(interval.waits.sum - outline->idle, 0), length);
    double explained = least_of(passed + interval.work.sum + interval.transfer.sum, length);
    if (!interval.is_recent && passed >= decisive_wait * length) {
        keep_recent(&interval.work);
        keep_recent(&interval.transfer);
        passed = most_of(passed, explained - interval.work.sum - interval.transfer.sum);
    }
    double whole = interval.is_capped && explained > 0 ? explained : length;
    double own = (explained - passed) / whole;
    double of_work = share_of(interval.work.sum, interval.work.sum + interval.transfer.sum);
    add_parts(&reasons, &interval.work, SITES_BLAMED, PART_UNEVEN, own * of_work);
    for (uint32_t i = 0; takes_turn && i < reasons.count; i++)
        if (work_of_waiter(analyst, outline, reasons.parts[i].index) < 0)
            reasons.parts[i].kind = PART_IN_TURN;
    add_parts(&reasons, &interval.transfer, 1, PART_TRANSFER, own * (1 - of_work));
    sample_waits(&interval.waits);
    add_parts(&reasons, &interval.waits, WAITS_BLAMED, PART_WAIT, passed / whole);
    return reasons;
}
