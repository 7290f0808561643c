/* A set of CPUs, on a host of any size. glibc's cpu_set_t ends at 1,024. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { CPU_LIMIT = 8192 /* the most that Linux can be built for */, MASK_WORDS = CPU_LIMIT / 64 };

struct cpu_mask {
    uint64_t words[MASK_WORDS];
};

/* Those that a thread of any process may use; 0 is the caller. False, with an empty mask, if there
 * is no such thread. Keeps errno. */
bool cpu_mask_read(struct cpu_mask *mask, pid_t thread);

static inline bool cpu_mask_has(const struct cpu_mask *mask, uint32_t cpu)
{
    return cpu < CPU_LIMIT && mask->words[cpu / 64] >> cpu % 64 & 1;
}

/* Ignores a number past the limit. */
static inline void cpu_mask_add(struct cpu_mask *mask, uint32_t cpu)
{
    if (cpu < CPU_LIMIT)
        mask->words[cpu / 64] |= UINT64_C(1) << cpu % 64;
}

void cpu_mask_join(struct cpu_mask *into, const struct cpu_mask *other);
bool cpu_mask_is_within(const struct cpu_mask *part, const struct cpu_mask *whole);
uint32_t cpu_mask_count(const struct cpu_mask *mask);

/* The lowest CPU from `from` on, or CPU_LIMIT. */
uint32_t cpu_mask_next(const struct cpu_mask *mask, uint32_t from);
