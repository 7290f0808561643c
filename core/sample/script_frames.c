#include "core/sample/script_frames.h"

static bool copy(void *pages, void *into, uintptr_t from, size_t size)
{
    return memory_copy(pages, from, into, size);
}

static bool passes_interpreter(const uintptr_t *addresses, unsigned count)
{
    for (unsigned i = 0; python && i < count; i++)
        if (code_range_holds(python->module, addresses[i]))
            return true;
    return false;
}

void script_frames_mix(struct mixed_stack *mixed, struct pages *pages, pthread_t thread,
                       const uintptr_t *addresses, unsigned count)
{
    struct python_memory *memory = &mixed->memory;
    *memory = (struct python_memory){.copy = copy, .context = pages};
    mixed->scripts.count = 0;
    if (passes_interpreter(addresses, count)) {
        bool is_own = pthread_equal(thread, pthread_self());
        python_read_stack(memory,
                          is_own ? python_this_thread() : python_other_thread(memory, thread),
                          &mixed->scripts);
    }
    if (mixed->scripts.count) {
        mixed->count = python_mix(addresses, count, &mixed->scripts, mixed->frames);
        return;
    }
    for (mixed->count = 0; mixed->count < count; mixed->count++)
        mixed->frames[mixed->count] = (struct mixed_frame){.index = (uint16_t)mixed->count};
}
