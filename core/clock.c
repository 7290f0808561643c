#include "core/clock.h"

#include <stdio.h>
#include <string.h>

bool clock_uses_counter;

#if defined(__x86_64__)
#include <cpuid.h>

static bool processor_has_invariant_counter(void)
{
    enum { POWER_LEAF = 7, INVARIANT_BIT = 1 << 8 };
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(0x80000000U + POWER_LEAF, &eax, &ebx, &ecx, &edx) && (edx & INVARIANT_BIT);
}

/* Hypervisors often hide the processor's flag, but the kernel tests the counter before using it. */
static bool kernel_trusts_counter(void)
{
    char source[16] = "";
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
    if (!file)
        return false;
    bool trusted = fgets(source, sizeof source, file) && strcmp(source, "tsc\n") == 0;
    fclose(file);
    return trusted;
}
#endif

void clock_choose(void)
{
#if defined(__x86_64__)
    clock_uses_counter = processor_has_invariant_counter() || kernel_trusts_counter();
#elif defined(__aarch64__)
    clock_uses_counter = true;
#endif
}

uint64_t clock_nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return timespec_nanoseconds(now);
}
