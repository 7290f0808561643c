#include "core/python/frames.h"

#include "core/hash.h"
#include "core/python/code.h"

struct walker {
    struct python_memory *memory;
    uintptr_t frame;
    uint32_t evaluation;
    unsigned steps; /* a chain that is half made can be endless */
};

uintptr_t python_this_thread(void)
{
    return (uintptr_t)python->this_thread();
}

uintptr_t python_other_thread(struct python_memory *memory, pthread_t thread)
{
    enum { MOST_THREADS = 1024 };
    void *interpreter = python->is_finalizing() ? NULL : python->main_interpreter();
    uintptr_t state = interpreter ? (uintptr_t)python->first_thread(interpreter) : 0;
    for (unsigned i = 0; state && i < MOST_THREADS; i++) {
        if (python_word(memory, state + python->layout->thread_id) == (uintptr_t)thread)
            return state;
        state = python_word(memory, state + python->layout->thread_next);
    }
    return 0;
}

/* As Python shuts down, it frees the states of threads that still run, but leaves their frames. */
static struct walker start_walk(struct python_memory *memory, uintptr_t thread)
{
    const struct python_layout *layout = python->layout;
    struct walker walker = {.memory = memory};
    if (!thread || python->is_finalizing())
        return walker;
    uintptr_t frame = python_word(memory, thread + layout->thread_frame);
    if (python->is_finalizing())
        return walker;
    bool has_record = layout->minor == 11 || layout->minor == 12;
    walker.frame = frame && has_record ? python_word(memory, frame + layout->record_frame) : frame;
    return walker;
}

/* False for a frame that has yet to start its code, which Python's own tracebacks leave out. */
static bool read_frame(struct python_memory *memory, uintptr_t frame, struct python_frame *found)
{
    const struct python_layout *layout = python->layout;
    uintptr_t code = python_object(memory, frame + layout->frame_code, python->code_type);
    found->code = code;
    if (!layout->code_instructions) {
        int64_t position = python_int(memory, frame + layout->frame_position);
        found->offset = (int32_t)(layout->minor == 9 ? position : 2 * position);
        return true;
    }
    uintptr_t position = python_word(memory, frame + layout->frame_position);
    found->offset = (int32_t)(position - code - layout->code_instructions);
    return found->offset >= 2 * (int64_t)python_int(memory, code + layout->code_first_traceable);
}

/* Before 3.11 each frame has a call of the evaluator. In 3.11 the first frame of each call is
 * marked, and later a shim lies outside it. */
static bool next_frame(struct walker *walker, struct python_frame *found)
{
    const struct python_layout *layout = python->layout;
    struct python_memory *memory = walker->memory;
    while (walker->frame && !memory->failed) {
        uintptr_t frame = walker->frame;
        walker->frame = python_word(memory, frame + layout->frame_previous);
        memory->failed |= ++walker->steps > 4 * MOST_PYTHON_FRAMES;
        found->evaluation = walker->evaluation;
        bool is_shim = layout->frame_owner &&
                       python_byte(memory, frame + layout->frame_owner) >= layout->first_shim_owner;
        walker->evaluation += layout->frame_is_entry
                                  ? python_byte(memory, frame + layout->frame_is_entry) != 0
                                  : is_shim || !layout->frame_owner;
        if (!is_shim && read_frame(memory, frame, found))
            return !memory->failed;
    }
    return false;
}

void python_read_stack(struct python_memory *memory, uintptr_t thread, struct python_stack *stack)
{
    struct walker walker = start_walk(memory, thread);
    stack->count = 0;
    while (stack->count < MOST_PYTHON_FRAMES && next_frame(&walker, &stack->frames[stack->count]))
        stack->count++;
    struct python_frame further;
    stack->is_cut = next_frame(&walker, &further);
    if (memory->failed)
        stack->count = 0;
}

uint64_t python_stack_hash(struct python_memory *memory, uintptr_t thread)
{
    struct walker walker = start_walk(memory, thread);
    struct python_frame frame;
    uint64_t hash = 0;
    for (unsigned i = 0; i <= MOST_PYTHON_FRAMES && next_frame(&walker, &frame); i++)
        hash =
            hash_add(hash_add(hash, python_code_hash(memory, frame.code)), (uint32_t)frame.offset);
    return memory->failed ? 0 : hash;
}

/* The compiler may move rare parts of the evaluator away from the rest. A call from there is not
 * recognized, and some native frames then stand too far in. No frame is lost. */
unsigned python_mix(const uintptr_t *addresses, unsigned count, const struct python_stack *stack,
                    struct mixed_frame *mixed)
{
    unsigned outermost = count, length = 0, next = 0;
    for (unsigned i = 0; i < count; i++)
        if (code_range_holds(python->module, addresses[i]))
            outermost = i;
    for (unsigned i = 0, evaluations = 0; i <= count; i++) {
        if (i < count && !code_range_holds(python->module, addresses[i]))
            mixed[length++] = (struct mixed_frame){(uint16_t)i, false};
        else if (i < count)
            evaluations += code_range_holds(python->evaluator, addresses[i]);
        while (next < stack->count &&
               (i >= outermost || stack->frames[next].evaluation < evaluations))
            mixed[length++] = (struct mixed_frame){(uint16_t)next++, true};
        if (next == stack->count && stack->is_cut)
            break;
    }
    return length;
}
