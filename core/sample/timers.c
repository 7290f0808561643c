#include "core/sample/timers.h"

#include "core/clock.h"
#include "core/compiler.h"
#include "core/hash.h"

#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A signal's value is a mark, which no address has, above the microseconds of the timer's birth. */
enum { MARK = 0xa5c3, MARK_SHIFT = 48, MICROSECOND = 1000 };

static THREAD_LOCAL volatile struct {
    bool is_known, is_paused;
    int timer;
    uint64_t left, pause_start, time_paused; /* in nanoseconds */
} own;

static atomic_int paused_threads;
static _Atomic uint64_t longest_pause;

/* What pthread_getcpuclockid() gives, for a thread that is known by its id alone. */
static clockid_t clock_of(pid_t thread)
{
    enum { PER_THREAD = 4, SCHEDULER_TIME = 2 };
    return (clockid_t)(~(unsigned)thread << 3 | PER_THREAD | SCHEDULER_TIME);
}

int timers_create(pid_t thread)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
    event._sigev_un._tid = thread;
    uint64_t birth = timers_time_of(thread) / MICROSECOND;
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

uint64_t timers_set(int timer, uint64_t nanoseconds)
{
    struct itimerspec before = {0};
    struct itimerspec time = {.it_value = timespec_of(nanoseconds)};
    syscall(SYS_timer_settime, timer, 0, &time, &before);
    return timespec_nanoseconds(before.it_value);
}

void timers_set_own(int timer, uint64_t nanoseconds)
{
    own.timer = timer;
    own.is_known = true;
    if (own.is_paused)
        own.left = nanoseconds;
    else
        timers_set(timer, nanoseconds);
}

/* Under qemu the signal has the emulator's own number for the timer, which is of no use here. */
void timers_set_again(const siginfo_t *info, uint64_t nanoseconds)
{
    timers_set_own(own.is_known ? own.timer : info->si_timerid, nanoseconds);
}

void timers_pause(void)
{
    if (own.is_paused)
        return;
    own.left = 1;
    own.pause_start = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    own.is_paused = true;
    paused_threads++;
    uint64_t left = own.is_known ? timers_set(own.timer, 0) : 0;
    if (left)
        own.left = left;
}

void timers_resume(void)
{
    if (!own.is_paused)
        return;
    uint64_t pause = ticks_between(own.pause_start, clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID));
    own.time_paused += pause;
    own.is_paused = false;
    uint64_t longest = longest_pause;
    while (pause > longest && !atomic_compare_exchange_weak(&longest_pause, &longest, pause)) {
    }
    paused_threads--;
    if (own.is_known)
        timers_set(own.timer, own.left);
}

uint64_t timers_own_time(void)
{
    return clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - own.time_paused;
}

uint64_t timers_time_of(pid_t thread)
{
    return clock_nanoseconds(clock_of(thread));
}

uint64_t timers_random_below(uint64_t limit)
{
    return hash_add(hash_add(0, clock_ticks()), (uintptr_t)&own) % limit;
}

uint64_t timers_random_period(uint64_t mean)
{
    return mean / 2 + timers_random_below(mean);
}

bool timers_were_paused_for(uint64_t nanoseconds)
{
    return paused_threads > 0 || longest_pause >= nanoseconds;
}

void timers_forget_own(void)
{
    own.is_known = false;
    timers_resume();
    own.time_paused = 0;
}

void timers_delete(int timer)
{
    syscall(SYS_timer_delete, timer);
}
