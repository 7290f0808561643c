#include "core/live/cpu_sets.h"

#include "core/live/resources.h"
#include "core/live/store.h"

static live_ref sets[CPU_SET_LIMIT];
static uint32_t set_count;

static size_t words_in_use(const struct cpu_mask *mask)
{
    size_t words = MASK_WORDS;
    while (words && !mask->words[words - 1])
        words--;
    return words;
}

uint32_t cpu_sets_add(const struct cpu_mask *mask)
{
    size_t size = words_in_use(mask) * sizeof *mask->words;
    struct live_cpu_set *set =
        set_count < CPU_SET_LIMIT ? store_new_record(LIVE_CPU_SET, sizeof *set + size) : NULL;
    if (!set)
        return NONE;
    memcpy(set->bits, mask->words, size);
    sets[set_count] = store_publish(set);
    return set_count++;
}

uint32_t cpu_sets_find(const struct cpu_mask *mask)
{
    size_t needed = words_in_use(mask);
    for (uint32_t i = FIRST_THREAD_CPUS; i < set_count; i++) {
        const struct live_cpu_set *set = store_at(sets[i]);
        size_t words = live_cpu_set_words(set) < MASK_WORDS ? live_cpu_set_words(set) : MASK_WORDS;
        if (words >= needed && memcmp(set->bits, mask->words, words * sizeof *set->bits) == 0)
            return i;
    }
    return set_count < FIRST_THREAD_CPUS ? NONE : cpu_sets_add(mask);
}
