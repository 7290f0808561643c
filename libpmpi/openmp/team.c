#include "libpmpi/openmp/team.h"

#include "core/event/tokens.h"
#include "core/live/store.h"

#include <errno.h>
#include <stdlib.h>

/* Times are in ticks. */
struct member {
    _Alignas(LIVE_ALIGNMENT) struct team *team; /* null until it joins */
    uint64_t joined;
    bool at_barrier, in_task;
    /* One word, since it is read while it may change: the ticks waited, less the start of the wait
     * in progress if there is one. Only then is it negative. */
    _Atomic int64_t waited;
};

struct team {
    _Atomic unsigned users;
    unsigned size;
    visit_token token;
    struct heritage heritage;
    struct member members[];
};

struct tally {
    uint64_t threads, time, wait, most_work;
};

struct team *team_begin(uintptr_t site, unsigned size)
{
    visit_token token = token_begin_at(site, "omp parallel", NODE_PARALLEL);
    int saved_errno = errno;
    struct team *team =
        token ? aligned_alloc(LIVE_ALIGNMENT, sizeof *team + size * sizeof *team->members) : NULL;
    errno = saved_errno;
    if (!team) {
        token_end(token);
        return NULL;
    }
    *team = (struct team){.users = 1, .size = size, .token = token, .heritage = thread_heritage()};
    for (unsigned i = 0; i < size; i++)
        team->members[i] = (struct member){0};
    return team;
}

static void release(struct team *team)
{
    if (--team->users == 0)
        free(team);
}

static struct tally add_up(const struct team *team)
{
    struct tally tally = {0};
    uint64_t now = clock_ticks();
    for (const struct member *member = team->members; member < team->members + team->size;
         member++) {
        if (!member->team)
            continue;
        int64_t waited = member->waited;
        uint64_t time = ticks_between(member->joined, now);
        uint64_t wait = waited < 0 ? ticks_between((uint64_t)-waited, now) : (uint64_t)waited;
        uint64_t work = ticks_between(wait, time);
        tally.threads++;
        tally.time += time;
        tally.wait += time - work;
        tally.most_work = work > tally.most_work ? work : tally.most_work;
    }
    return tally;
}

static uint64_t nanoseconds(uint64_t ticks)
{
    return (uint64_t)((double)ticks * store_header->tick_length);
}

static void record(visit_token token, struct tally tally)
{
    uint64_t mean_work = (tally.time - tally.wait) / tally.threads;
    token_add(token, ROLE_TEAM_TIME, nanoseconds(tally.time));
    token_add(token, ROLE_BARRIER_WAIT, nanoseconds(tally.wait));
    token_add(token, ROLE_THREAD_IMBALANCE, nanoseconds(ticks_between(mean_work, tally.most_work)));
    token_add(token, ROLE_PEAK_THREADS, tally.threads);
}

void team_end(struct team *team)
{
    struct tally tally = add_up(team);
    token_end(team->token);
    if (tally.threads)
        record(team->token, tally);
    release(team);
}

struct member *team_join(struct team *team, unsigned index)
{
    if (index > 0)
        thread_adopt(team->heritage);
    if (index >= team->size)
        return NULL;
    team->users++;
    struct member *member = &team->members[index];
    member->joined = clock_ticks();
    member->team = team;
    return member;
}

void member_leave(struct member *member)
{
    release(member->team);
}

static void update(struct member *member)
{
    int64_t waited = atomic_load_explicit(&member->waited, memory_order_relaxed);
    bool waits = member->at_barrier && !member->in_task;
    if (waits != (waited < 0))
        atomic_store_explicit(&member->waited, waited + (waits ? -1 : 1) * (int64_t)clock_ticks(),
                              memory_order_relaxed);
}

void member_set_at_barrier(struct member *member, bool at_barrier)
{
    member->at_barrier = at_barrier;
    update(member);
}

void member_set_in_task(struct member *member, bool in_task)
{
    member->in_task = in_task;
    update(member);
}
