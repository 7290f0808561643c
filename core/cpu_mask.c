#include "core/cpu_mask.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

bool cpu_mask_read(struct cpu_mask *mask, pid_t thread)
{
    int saved_errno = errno;
    memset(mask, 0, sizeof *mask);
    long size = syscall(SYS_sched_getaffinity, thread, sizeof mask->words, mask->words);
    errno = saved_errno;
    return size > 0;
}

void cpu_mask_join(struct cpu_mask *into, const struct cpu_mask *other)
{
    for (int i = 0; i < MASK_WORDS; i++)
        into->words[i] |= other->words[i];
}

bool cpu_mask_is_within(const struct cpu_mask *part, const struct cpu_mask *whole)
{
    for (int i = 0; i < MASK_WORDS; i++)
        if (part->words[i] & ~whole->words[i])
            return false;
    return true;
}

uint32_t cpu_mask_count(const struct cpu_mask *mask)
{
    uint32_t count = 0;
    for (int i = 0; i < MASK_WORDS; i++)
        if (mask->words[i])
            count += (uint32_t)__builtin_popcountll(mask->words[i]);
    return count;
}

uint32_t cpu_mask_next(const struct cpu_mask *mask, uint32_t from)
{
    for (; from < CPU_LIMIT; from = (from / 64 + 1) * 64) {
        uint64_t rest = mask->words[from / 64] >> from % 64;
        if (rest)
            return from + (uint32_t)__builtin_ctzll(rest);
    }
    return CPU_LIMIT;
}
