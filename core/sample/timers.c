#include "core/sample/timers.h"

#include "core/clock.h"

#include <sys/syscall.h>
#include <unistd.h>

/* A signal's value is a mark, which no address has, above the microseconds of the timer's birth. */
enum { MARK = 0xa5c3, MARK_SHIFT = 48, MICROSECOND = 1000 };

/* What pthread_getcpuclockid() gives, for a thread that is known by its id alone. */
static clockid_t clock_of(pid_t thread)
{
    enum { PER_THREAD = 4, SCHEDULER_TIME = 2 };
    return (clockid_t)(~(unsigned)thread << 3 | PER_THREAD | SCHEDULER_TIME);
}

int timers_create(pid_t thread, int signal)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = signal};
    event._sigev_un._tid = thread;
    uint64_t birth = clock_nanoseconds(clock_of(thread)) / MICROSECOND;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the only member that holds 64 bits
    event.sigev_value.sival_ptr = (void *)((uintptr_t)MARK << MARK_SHIFT | birth);
    int timer = -1;
    return syscall(SYS_timer_create, clock_of(thread), &event, &timer) == 0 ? timer : -1;
}

bool timers_sent(const siginfo_t *info)
{
    return info->si_code == SI_TIMER && (uintptr_t)info->si_value.sival_ptr >> MARK_SHIFT == MARK;
}

uint64_t timers_birth(const siginfo_t *info)
{
    return ((uintptr_t)info->si_value.sival_ptr ^ (uintptr_t)MARK << MARK_SHIFT) * MICROSECOND;
}

void timers_set(int timer, uint64_t nanoseconds)
{
    enum { SECOND = 1000000000 };
    struct itimerspec time = {
        .it_value = {(time_t)(nanoseconds / SECOND), (long)(nanoseconds % SECOND)}};
    syscall(SYS_timer_settime, timer, 0, &time, NULL);
}

void timers_delete(int timer)
{
    syscall(SYS_timer_delete, timer);
}
