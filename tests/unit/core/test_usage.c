/* The reader of a thread's usage, against a kernel whose clocks and counts the test moves. */
#include "core/meter/usage.h"

#include <setjmp.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <time.h>

#include <cmocka.h>

static struct kernel {
    uint64_t now, cpu, system;
    uint64_t call_cost; /* of getrusage(), on the wall clock alone */
    long faults, calls;
} kernel;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved
int clock_gettime(clockid_t clock, struct timespec *time)
{
    uint64_t value = clock == CLOCK_THREAD_CPUTIME_ID ? kernel.cpu : kernel.now;
    *time = (struct timespec){(time_t)(value / 1000000000), (long)(value % 1000000000)};
    return 0;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): likewise
int getrusage(__rusage_who_t who, struct rusage *usage)
{
    (void)who;
    *usage = (struct rusage){.ru_stime.tv_usec = (long)(kernel.system / 1000)};
    usage->ru_minflt = kernel.faults;
    kernel.now += kernel.call_cost;
    kernel.calls++;
    return 0;
}

static struct usage_reader reader;
static uint64_t readings[USAGE_COUNT];

static void read_after(uint64_t elapsed, uint64_t on_cpu)
{
    kernel.now += elapsed;
    kernel.cpu += on_cpu;
    usage_read(&reader, readings);
}

/* The thread has run for 1 ms so far, a quarter of it in the kernel. */
static void start(bool times, bool memory, uint64_t call_cost)
{
    kernel = (struct kernel){.now = 5000000, .system = 250000, .call_cost = call_cost};
    reader = (struct usage_reader){.times = times, .memory = memory};
    read_after(0, 1000000);
    kernel.calls = 0;
}

static void expect_times(uint64_t user, uint64_t system, long calls)
{
    assert_int_equal(readings[USAGE_CPU_TIME], user + system);
    assert_int_equal(readings[USAGE_USER_TIME], user);
    assert_int_equal(readings[USAGE_SYSTEM_TIME], system);
    assert_int_equal(kernel.calls, calls);
}

static void a_brief_stretch_is_cpu_time_and_a_longer_one_is_asked_about(void **state)
{
    (void)state;
    start(true, false, 400);
    read_after(800, 800);
    expect_times(750600, 250200, 0);
    read_after(1000, 0);
    expect_times(750600, 250200, 1);
}

static void what_was_assumed_wrongly_comes_out_of_later_readings(void **state)
{
    (void)state;
    start(true, false, 400);
    read_after(800, 0);
    read_after(5000, 100);
    expect_times(750600, 250200, 1);
    kernel.system += 1000;
    read_after(5000, 3900);
    expect_times(753000, 251000, 2);
}

static void brief_stretches_are_checked_every_100_microseconds(void **state)
{
    (void)state;
    start(true, true, 400);
    kernel.faults = 7;
    for (int i = 0; i < 1000; i++)
        read_after(100, 100);
    assert_int_equal(kernel.calls, 0);
    read_after(100, 100);
    assert_int_equal(kernel.calls, 1);
    assert_int_equal(readings[USAGE_PAGE_FAULTS], 7);
    assert_int_equal(readings[USAGE_CPU_TIME], kernel.cpu);
}

static void a_stretch_as_long_as_the_call_or_500_nanoseconds_may_hold_a_fault(void **state)
{
    (void)state;
    static const uint64_t costs_and_limits[][2] = {{150, 150}, {20000, 500}};
    for (int i = 0; i < 4; i++) {
        const uint64_t *row = costs_and_limits[i % 2];
        start(i / 2, true, row[0]);
        read_after(row[1] - 1, 0);
        assert_int_equal(kernel.calls, 0);
        kernel.faults++;
        read_after(row[1], 0);
        assert_int_equal(readings[USAGE_PAGE_FAULTS], 1);
    }
}

static void the_child_of_a_fork_counts_from_nothing(void **state)
{
    (void)state;
    start(true, false, 400);
    kernel.cpu = 0;
    kernel.system = 2000;
    read_after(50000, 3000);
    expect_times(1000, 2000, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_brief_stretch_is_cpu_time_and_a_longer_one_is_asked_about),
        cmocka_unit_test(what_was_assumed_wrongly_comes_out_of_later_readings),
        cmocka_unit_test(brief_stretches_are_checked_every_100_microseconds),
        cmocka_unit_test(a_stretch_as_long_as_the_call_or_500_nanoseconds_may_hold_a_fault),
        cmocka_unit_test(the_child_of_a_fork_counts_from_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
