#include "libpmpi/openmp/gomp_waits.h"

#include "libpmpi/openmp/gomp_tasks.h"
#include "libpmpi/openmp/locks.h"
#include "libpmpi/openmp/team.h"

struct gomp_calls gomp_real[GOMP_COPIES];

/* A worker's part in its last team stays with it, as waiting. If it reaches a barrier all the same,
 * that is one of a team which is not recorded. */
static bool begin_wait(void)
{
    bool is_member = !member_waits();
    if (is_member)
        member_begin_wait();
    return is_member;
}

static void pass_barrier(void (*real)(void))
{
    bool waits = begin_wait();
    real();
    if (waits)
        member_end_wait(true);
}

/* A barrier that is cancelled does not wait for all. */
static bool pass_or_cancel(bool (*real)(void))
{
    bool waits = begin_wait(), cancelled = real();
    if (waits)
        member_end_wait(!cancelled);
    return cancelled;
}

static void *await_copy(void *(*real)(void))
{
    bool waits = begin_wait();
    void *data = real();
    if (waits)
        member_end_wait(false);
    return data;
}

static void await_reduction(void (*real)(bool), bool cancelled)
{
    bool waits = begin_wait();
    real(cancelled);
    if (waits)
        member_end_wait(false);
}

static void enter(void (*real)(void), enum lock_kind kind, const void *site)
{
    uint64_t start = member_has_company() ? clock_ticks() : 0;
    real();
    if (start)
        lock_acquired(kind, (uintptr_t)site, start);
}

static void acquire(void (*real)(void *), void *lock, enum lock_kind kind, const void *site)
{
    uint64_t start = member_has_company() ? clock_ticks() : 0;
    real(lock);
    if (start)
        lock_acquired(kind, (uintptr_t)site, start);
}

#define CALLER __builtin_return_address(0)

#define BARRIER(n, name)                 \
    static void name##n(void)            \
    {                                    \
        pass_barrier(gomp_real[n].name); \
    }

#define CANCELLABLE(n, name)                      \
    static bool name##n(void)                     \
    {                                             \
        return pass_or_cancel(gomp_real[n].name); \
    }

#define SECTION(n, name, kind)                  \
    static void name##n(void)                   \
    {                                           \
        enter(gomp_real[n].name, kind, CALLER); \
    }

/* A lock that is free costs no reading of the clock. */
#define LOCK(n, name, test)                                         \
    static void name##n(void *lock)                                 \
    {                                                               \
        if (!gomp_real[n].test(lock))                               \
            acquire(gomp_real[n].name, lock, LOCK_ROUTINE, CALLER); \
    }

#define TASKLOOP(n, name, type)                                                               \
    static void name##n GOMP_TASKLOOP(type)                                                   \
    {                                                                                         \
        gomp_real[n].name(gomp_task_watched(body), data, copy, size, alignment, flags, tasks, \
                          priority, from, to, step);                                          \
    }

/* That would write to parameters of GOMP_task that an older caller has no room for. */
#define NO_TAIL_CALL __asm__ volatile("")

#define STAND_IN(n, result, name, parameters) .name = name##n,

#define STAND_INS(n)                                                                             \
    BARRIER(n, GOMP_barrier)                                                                     \
    BARRIER(n, GOMP_loop_end)                                                                    \
    BARRIER(n, GOMP_sections_end)                                                                \
    CANCELLABLE(n, GOMP_barrier_cancel)                                                          \
    CANCELLABLE(n, GOMP_loop_end_cancel)                                                         \
    CANCELLABLE(n, GOMP_sections_end_cancel)                                                     \
    SECTION(n, GOMP_critical_start, LOCK_CRITICAL)                                               \
    SECTION(n, GOMP_atomic_start, LOCK_ATOMIC)                                                   \
    SECTION(n, GOMP_ordered_start, LOCK_ORDERED)                                                 \
    LOCK(n, omp_set_lock, omp_test_lock)                                                         \
    LOCK(n, omp_set_lock_, omp_test_lock_)                                                       \
    LOCK(n, omp_set_nest_lock, omp_test_nest_lock)                                               \
    LOCK(n, omp_set_nest_lock_, omp_test_nest_lock_)                                             \
    TASKLOOP(n, GOMP_taskloop, long)                                                             \
    TASKLOOP(n, GOMP_taskloop_ull, unsigned long long)                                           \
    static void *GOMP_single_copy_start##n(void)                                                 \
    {                                                                                            \
        return await_copy(gomp_real[n].GOMP_single_copy_start);                                  \
    }                                                                                            \
    static void GOMP_workshare_task_reduction_unregister##n(bool cancelled)                      \
    {                                                                                            \
        await_reduction(gomp_real[n].GOMP_workshare_task_reduction_unregister, cancelled);       \
    }                                                                                            \
    static void GOMP_critical_name_start##n(void *name)                                          \
    {                                                                                            \
        acquire(gomp_real[n].GOMP_critical_name_start, name, LOCK_CRITICAL, CALLER);             \
    }                                                                                            \
    static void GOMP_task##n(body_function body, void *data, copy_function copy, long size,      \
                             long alignment, bool is_deferrable, unsigned flags, void **depends, \
                             int priority, void *detach)                                         \
    {                                                                                            \
        gomp_real[n].GOMP_task(is_deferrable ? gomp_task_watched(body) : body, data, copy, size, \
                               alignment, is_deferrable, flags, depends, priority, detach);      \
        NO_TAIL_CALL;                                                                            \
    }                                                                                            \
    static const struct gomp_calls stand_ins##n = {GOMP_WAITS(STAND_IN, n)};

STAND_INS(0)
STAND_INS(1)
STAND_INS(2)
STAND_INS(3)

const struct gomp_calls *const gomp_stand_ins[GOMP_COPIES] = {&stand_ins0, &stand_ins1, &stand_ins2,
                                                              &stand_ins3};
