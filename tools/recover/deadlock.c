#include "tools/recover/deadlock.h"

#include "core/clock.h"

/* After a crash the other ranks live on, and wait, for a few seconds. That is no deadlock. */
#define LAUNCHER_DELAY UINT64_C(5000000000)

/* The main threads, ascending by rank. */
struct waits {
    const struct profile *profile;
    GPtrArray *ranks;
    uint64_t patience;
};

/* The time in which some ranks were all waiting. Copies are taken at different moments. */
struct overlap {
    uint64_t from, to;
};

static const struct overlap always = {0, INT64_MAX};

static void narrow(struct overlap *overlap, const struct sighting *sighting)
{
    overlap->from =
        MAX(overlap->from, ticks_between(sighting->position.nanoseconds, sighting->date));
    overlap->to = MIN(overlap->to, sighting->date - MIN(sighting->assumed, LAUNCHER_DELAY));
}

/* Of the MPI call in progress. */
static unsigned classes_of(const struct waits *waits, const struct sighting *sighting)
{
    bool in_call = sighting->activity == ACTIVITY_CALL;
    return in_call ? waits->profile->nodes[sighting->position.node].classes : 0;
}

/* File I/O takes long without waiting for any rank. */
static bool is_waiting(const struct waits *waits, const struct sighting *sighting)
{
    return sighting->activity == ACTIVITY_CALL &&
           sighting->position.nanoseconds >= waits->patience &&
           !(classes_of(waits, sighting) & CALL_FILE);
}

static int compare_with_rank(const void *rank, const void *sighting)
{
    return *(const int32_t *)rank - (*(struct sighting *const *)sighting)->rank;
}

/* The index of the rank that this one has long been waiting for, or NONE. A root is no such rank:
 * a collective may wait for any of its members. */
static uint32_t awaited_by(const struct waits *waits, uint32_t index)
{
    const struct sighting *sighting = waits->ranks->pdata[index];
    if (!is_waiting(waits, sighting) || (classes_of(waits, sighting) & CALL_COLLECTIVE))
        return NONE;
    void **found = bsearch(&sighting->position.peer, waits->ranks->pdata, waits->ranks->len,
                           sizeof(void *), compare_with_rank);
    return found ? (uint32_t)(found - waits->ranks->pdata) : NONE;
}

/* Accepts the links as a knot if the first `waiting` of them waited together for long enough. */
static bool tie(const struct waits *waits, struct knot *knot, enum knot_kind kind, unsigned waiting)
{
    struct overlap overlap = always;
    bool receives = true, sends = true, doubtful = false;
    for (unsigned i = 0; i < waiting; i++) {
        const struct sighting *link = knot->links->pdata[i];
        narrow(&overlap, link);
        /* A call with any further class may end without its peer. */
        receives &= classes_of(waits, link) == CALL_RECEIVE;
        sends &= classes_of(waits, link) == CALL_SEND;
        doubtful |= link->threaded || link->assumed;
    }
    uint64_t waited = ticks_between(overlap.from, overlap.to);
    if (waited < waits->patience) {
        g_ptr_array_set_size(knot->links, 0);
        return false;
    }
    *knot = (struct knot){.kind = kind,
                          .certain = (receives || sends) && !doubtful,
                          .nanoseconds = waited,
                          .links = knot->links};
    return true;
}

/* Each rank waits for at most one other, so one walk from each unvisited rank finds all cycles. */
static bool find_cycle(const struct waits *waits, struct knot *knot)
{
    uint32_t *walk_of = g_new0(uint32_t, waits->ranks->len);
    for (uint32_t start = 0; !knot->kind && start < waits->ranks->len; start++) {
        uint32_t at = start;
        for (; at != NONE && !walk_of[at]; at = awaited_by(waits, at))
            walk_of[at] = start + 1;
        if (at == NONE || walk_of[at] != start + 1)
            continue;
        uint32_t link = at;
        do
            g_ptr_array_add(knot->links, waits->ranks->pdata[link]);
        while ((link = awaited_by(waits, link)) != at);
        tie(waits, knot, KNOT_CYCLE, knot->links->len);
    }
    g_free(walk_of);
    return knot->kind != KNOT_NONE;
}

/* A collective's members are not recorded, so it is taken to wait for a rank only when no rank is
 * left that could release it. */
static bool find_pair(const struct waits *waits, struct knot *knot, bool standstill)
{
    for (uint32_t i = 0; i < waits->ranks->len; i++) {
        uint32_t awaited = awaited_by(waits, i);
        if (awaited == NONE)
            continue;
        struct sighting *first = waits->ranks->pdata[i], *second = waits->ranks->pdata[awaited];
        bool gone = second->activity == ACTIVITY_FINALIZE ||
                    (second->life == LIFE_ENDED && first->life == LIFE_RUNNING);
        if (!gone && !(standstill && (classes_of(waits, second) & CALL_COLLECTIVE)))
            continue;
        g_ptr_array_add(knot->links, first);
        g_ptr_array_add(knot->links, second);
        if (tie(waits, knot, gone ? KNOT_DEAD_END : KNOT_CYCLE, gone ? 1 : 2))
            return true;
    }
    return false;
}

/* How long all ranks have been waiting, apart from the `others`, which this adds to; 0 if that is
 * not known, or one is in a call that may yet end. */
static uint64_t time_all_waited(const struct waits *waits, GPtrArray *others)
{
    struct overlap overlap = always;
    unsigned waiting = 0;
    for (unsigned i = 0; i < waits->ranks->len; i++) {
        struct sighting *sighting = waits->ranks->pdata[i];
        if (is_waiting(waits, sighting)) {
            narrow(&overlap, sighting);
            waiting++;
        } else if (sighting->activity == ACTIVITY_CALL) {
            return 0;
        } else if (sighting->activity == ACTIVITY_OUTSIDE) {
            g_ptr_array_add(others, sighting);
        }
    }
    bool all_seen = waits->ranks->len == waits->profile->job_size;
    return waiting && all_seen ? ticks_between(overlap.from, overlap.to) : 0;
}

struct knot deadlock_find(const struct survey *survey, uint64_t patience)
{
    g_autoptr(GPtrArray) ranks = g_ptr_array_new();
    for (unsigned i = 0; i < survey->sightings->len; i++) {
        struct sighting *sighting = &g_array_index(survey->sightings, struct sighting, i);
        if (sighting->position.thread == 0)
            g_ptr_array_add(ranks, sighting);
    }
    struct waits waits = {survey->profile, ranks, MAX(patience, 1)};
    g_autoptr(GPtrArray) outside = g_ptr_array_new();
    uint64_t waited = time_all_waited(&waits, outside);
    bool all_wait = waited >= waits.patience;

    struct knot knot = {.links = g_ptr_array_new()};
    if (find_cycle(&waits, &knot) || find_pair(&waits, &knot, all_wait && !outside->len) ||
        !all_wait)
        return knot;
    knot.kind = outside->len ? KNOT_LAGGARD : KNOT_STANDSTILL;
    knot.nanoseconds = waited;
    for (unsigned i = 0; i < outside->len; i++)
        g_ptr_array_add(knot.links, outside->pdata[i]);
    return knot;
}
