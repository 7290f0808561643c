#include "libpmpi/openmp/team.h"

#include "core/event/tokens.h"
#include "core/live/store.h"
#include "core/record/recorder.h"
#include "core/run/run.h"
#include "libpmpi/openmp/effort.h"
#include "libpmpi/openmp/locks.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 4096, CACHE_LINE = 64 };

/* In nanoseconds. To judge a phase reads a cache line of each thread, so a shorter one is joined to
 * the next. */
static const double shortest_phase = 100e3;

/* What a member shows to the first. Times are in ticks. */
struct seat {
    _Alignas(CACHE_LINE) uint64_t joined;
    struct effort efforts[2]; /* since then. Phases alternate, so the last one can be read. */
};

/* For its own thread alone. */
struct member {
    struct team *team;
    struct seat *seat; /* null in a team of one */
    uint64_t busy, busy_since, lock_ticks_before, mpi_ticks_before;
    unsigned phase;
    unsigned hidden; /* open regions of its own that are not recorded */
    bool has_company, at_barrier, in_task;
};

struct team {
    /* Workers read these, which seldom change. */
    unsigned capacity;
    atomic_bool lost_task;

    _Alignas(CACHE_LINE) struct member first;
    struct member *outer;
    uint64_t began;
    struct heritage heritage;
    enum node_kind kind;
    visit_token token;
    uint64_t entered; /* on the thread's clock */
    unsigned size;
    bool leads; /* it is the main thread's outermost team of several, in the run */
    uint64_t judged_at;
    struct effort *judged; /* by seat */
    struct seat seats[];
};

static THREAD_LOCAL struct member *this_member, as_worker;
static struct team *_Atomic spare;

/* The main thread's useful time, up to which serial_before and parallel_time are recorded. */
static uint64_t useful_recorded;

static struct team *take_team(unsigned capacity)
{
    struct team *team = atomic_exchange(&spare, NULL);
    if (team && team->capacity >= capacity)
        return team;
    int saved_errno = errno;
    free(team);
    size_t size = sizeof *team + 2 * sizeof *team->seats * capacity;
    team = aligned_alloc(CACHE_LINE, size);
    errno = saved_errno;
    if (team) {
        memset(team, 0, size);
        team->capacity = capacity;
        team->judged = (struct effort *)(void *)(team->seats + capacity);
    }
    return team;
}

static void give_back(struct team *team)
{
    int saved_errno = errno;
    free(atomic_exchange(&spare, team));
    errno = saved_errno;
}

/* What the thread's clock showed, just now, when the process's showed `now`. */
static uint64_t on_own_clock(uint64_t now)
{
    const struct thread *thread = this_thread;
    return thread->paused ? thread->time : now - thread->live.lost_ticks;
}

static visit_token open_node(uintptr_t site, enum node_kind kind)
{
    return node_kind_in_tree(kind) ? token_begin_at(site, "omp parallel", kind)
                                   : token_of_row(site, "omp parallel", kind);
}

struct team *team_begin(uintptr_t site, unsigned size, enum node_kind kind)
{
    struct team *team = site && size > 0 && size <= MOST_THREADS ? take_team(size) : NULL;
    visit_token token = team ? open_node(site, kind) : 0;
    if (!token) {
        if (team)
            give_back(team);
        if (this_member)
            this_member->hidden++;
        return NULL;
    }
    team->began = team->judged_at = clock_ticks();
    team->entered = on_own_clock(team->began);
    team->heritage = thread_heritage();
    if (team->lost_task)
        team->lost_task = false;
    team->outer = this_member;
    team->kind = kind;
    team->token = token;
    team->size = 1;
    team->leads = false;
    return team;
}

struct heritage team_heritage(const struct team *team)
{
    return team->heritage;
}

static void record(const struct team *team, enum metric_role role, uint64_t ticks)
{
    token_add(team->token, role, (uint64_t)((double)ticks * store_header->tick_length));
}

static void record_any(const struct team *team, enum metric_role role, uint64_t ticks)
{
    if (ticks)
        record(team, role, ticks);
}

static uint64_t take_useful_ticks(uint64_t time)
{
    uint64_t ticks = ticks_between(useful_recorded, run_useful_ticks(time));
    useful_recorded += ticks;
    return ticks;
}

static void join_as_first(struct team *team, unsigned size)
{
    team->size = size < team->capacity ? size : team->capacity;
    memset(team->judged, 0, team->size * sizeof *team->judged);
    team->leads =
        size > 1 && !(team->outer && team->outer->has_company) && run_useful_ticks(team->entered);
    if (team->leads)
        record(team, ROLE_SERIAL_BEFORE, take_useful_ticks(team->entered));
}

void team_join(struct team *team, unsigned index, unsigned size)
{
    if (!team || index >= team->capacity) {
        if (index > 0)
            this_member = NULL;
        return;
    }
    if (index == 0)
        join_as_first(team, size);
    struct member *member = this_member = index ? &as_worker : &team->first;
    *member = (struct member){.team = team,
                              .lock_ticks_before = lock_ticks,
                              .mpi_ticks_before = this_thread->live.mpi_ticks,
                              .has_company = size > 1 || (team->outer && team->outer->has_company)};
    if (size == 1)
        return;
    member->busy_since = clock_ticks();
    member->seat = &team->seats[index];
    *member->seat = (struct seat){.joined = member->busy_since};
}

static void record_phase(const struct team *team, const struct efforts *phase)
{
    bool knows_work = !team->lost_task;
    record(team, ROLE_IMBALANCE_DELAY, knows_work ? efforts_imbalance(phase) : 0);
    record_any(team, ROLE_LOCK_WAIT, phase->in_locks.sum);
    record_any(team, ROLE_LOCK_DELAY, efforts_lock_delay(phase));
    token_add(team->token, ROLE_PEAK_THREADS, phase->threads);
    if (!team->leads)
        return;
    uint64_t time = take_useful_ticks(on_own_clock(team->judged_at));
    uint64_t work = efforts_mean_work(phase);
    record(team, ROLE_PARALLEL_TIME, time);
    record(team, ROLE_PARALLEL_WORK, knows_work && work < time ? work : time);
}

static void judge_seat(struct team *team, unsigned index, struct effort effort,
                       struct efforts *phase)
{
    efforts_add(phase, team->judged[index], effort);
    if (effort.busy > team->judged[index].busy)
        team->judged[index] = effort;
}

/* By any barrier, all members have joined. */
static void judge_phase(struct team *team, unsigned number)
{
    struct efforts phase = {0};
    for (unsigned i = 0; i < team->size; i++)
        judge_seat(team, i, team->seats[i].efforts[number % 2], &phase);
    record_phase(team, &phase);
}

static void judge_whole(struct team *team, uint64_t now)
{
    struct efforts phase = {0}, whole = {0};
    uint64_t time = 0;
    team->judged_at = now;
    for (unsigned i = 0; i < team->size; i++) {
        const struct seat *seat = &team->seats[i];
        struct effort last = seat->efforts[seat->efforts[1].busy > seat->efforts[0].busy];
        judge_seat(team, i, last, &phase);
        efforts_add(&whole, (struct effort){0}, last);
        time += ticks_between(seat->joined, now);
    }
    record_phase(team, &phase);
    record(team, ROLE_TEAM_TIME, time);
    record(team, ROLE_BARRIER_WAIT, team->lost_task ? 0 : ticks_between(whole.busy.sum, time));
    record(team, ROLE_THREAD_IMBALANCE, team->lost_task ? 0 : efforts_imbalance(&whole));
}

static void record_alone(const struct team *team, uint64_t now)
{
    record(team, ROLE_TEAM_TIME, ticks_between(team->began, now));
    record(team, ROLE_BARRIER_WAIT, 0);
    record(team, ROLE_THREAD_IMBALANCE, 0);
    token_add(team->token, ROLE_PEAK_THREADS, 1);
}

void team_end(struct team *team)
{
    if (!team) {
        if (this_member && this_member->hidden)
            this_member->hidden--;
        return;
    }
    uint64_t now = clock_ticks();
    if (team->size > 1) {
        member_begin_wait();
        judge_whole(team, now);
    } else {
        record_alone(team, now);
    }
    if (node_kind_in_tree(team->kind))
        token_end(team->token);
    else
        token_end_row(team->token, team->entered, team->began);
    this_member = team->outer;
    give_back(team);
}

static struct member *seated(void)
{
    struct member *member = this_member;
    return member && member->seat && !member->hidden ? member : NULL;
}

static bool waits(const struct member *member)
{
    return member->at_barrier && !member->in_task;
}

bool member_waits(void)
{
    return seated() && waits(this_member);
}

bool member_has_company(void)
{
    return this_member && this_member->has_company && !waits(this_member);
}

static void set_state(struct member *member, bool at_barrier, bool in_task)
{
    bool waited = waits(member);
    member->at_barrier = at_barrier;
    member->in_task = in_task;
    if (waits(member) == waited)
        return;
    if (waited) {
        member->busy_since = clock_ticks();
        return;
    }
    member->busy += ticks_between(member->busy_since, clock_ticks());
    member->seat->efforts[member->phase % 2] =
        (struct effort){member->busy, lock_ticks - member->lock_ticks_before,
                        this_thread->live.mpi_ticks - member->mpi_ticks_before};
}

void member_begin_wait(void)
{
    struct member *member = seated();
    if (member)
        set_state(member, true, member->in_task);
}

void member_end_wait(bool ends_phase)
{
    struct member *member = seated();
    if (!member)
        return;
    set_state(member, false, member->in_task);
    member->phase += ends_phase;
    if (!ends_phase || member == &as_worker)
        return;
    struct team *team = member->team;
    uint64_t length = ticks_between(team->judged_at, member->busy_since);
    if ((double)length * store_header->tick_length >= shortest_phase) {
        team->judged_at = member->busy_since;
        judge_phase(team, member->phase - 1);
    }
}

void member_set_in_task(bool in_task)
{
    struct member *member = seated();
    if (member)
        set_state(member, member->at_barrier, in_task);
}

void member_lose_task(void)
{
    if (!seated() || this_member->team->lost_task)
        return;
    this_member->team->lost_task = true;
    recorder_warn("the program has too many OpenMP task constructs, so the barrier waits of some "
                  "parallel regions are not recorded");
}
