#include "core/paths/callers.h"

#include "core/live/modules.h"
#include "core/live/permanent.h"
#include "core/sample/signed_returns.h"
#include "core/sample/unwind.h"
#include "core/static_code.h"
#include "core/thread_stack.h"
#include "core/thunks.h"

#include <gnu/libc-version.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/auxv.h>

/* Between here and the wrapper; and what they may take of the program's stack. */
enum { MOST_OWN_FRAMES = 32, MOST_OWN_BYTES = 4096 };

enum { LARGEST_SURE_FRAME = 8192 }; /* no stack on which MPI can run is smaller */

struct climb {
    struct callers *callers;
    uintptr_t site, frame;
    uintptr_t wrapper_stack;
    unsigned word_counts[MOST_PATH_FRAMES]; /* how many words lead to each frame */
    bool is_outside;                        /* it has come to the wrapper's caller */
    unsigned steps;
    unsigned runtime_frames; /* how many of the latest frames are the C runtime's */
    uintptr_t code;          /* of the frame in hand */
    struct loaded module;
    struct image image;
};

/* Unlike the sampler's images, these are there even while another thread has the store's lock. The
 * module stays loaded, since this thread is to return into it. */
static void find_module(struct climb *climb)
{
    if (loaded_holds(climb->module, climb->code))
        return;
    struct loaded module = climb->module = loaded_at(climb->code);
    const ElfW(Phdr) *tables = loaded_segment(module, PT_GNU_EH_FRAME);
    /* It has no bounds, so that all memory is read in place. */
    climb->image = (struct image){.end = UINTPTR_MAX,
                                  .frame_header = tables ? module.base + tables->p_vaddr : 0};
}

static bool is_c_runtime(struct loaded module)
{
    return loaded_holds(module, (uintptr_t)gnu_get_libc_version()) ||
           loaded_holds(module, (uintptr_t)pthread_getattr_np) ||
           (module.base && module.base == getauxval(AT_BASE));
}

static bool add_frame(struct climb *climb, uintptr_t address)
{
    struct callers *callers = climb->callers;
    if (!climb->module.path || modules_name_is_profiler(basename(climb->module.path)) ||
        static_code_holds(address - 1))
        return true;
    if (callers->frame_count == MOST_PATH_FRAMES) {
        callers->end = CALLERS_TOO_DEEP;
        return false;
    }
    climb->word_counts[callers->frame_count] = callers->word_count;
    callers->frames[callers->frame_count++] = address;
    climb->runtime_frames = is_c_runtime(climb->module) ? climb->runtime_frames + 1 : 0;
    return true;
}

static const struct image *see_frame(void *context, uintptr_t address, uintptr_t stack)
{
    struct climb *climb = context;
    climb->code = address - 1;
    find_module(climb);
    bool goes_on;
    if (climb->is_outside) {
        goes_on = add_frame(climb, address) && ++climb->steps < MOST_PATH_WORDS;
    } else {
        climb->is_outside = address == climb->site && stack == climb->frame;
        climb->wrapper_stack = climb->is_outside ? climb->wrapper_stack : stack;
        goes_on = ++climb->steps < MOST_OWN_FRAMES;
    }
    climb->callers->passes_plugins |= climb->is_outside && !permanent_contains(climb->code);
    return goes_on ? &climb->image : NULL;
}

/* Code and its unwind tables do not change. A coroutine's stack may lie in the same module. */
static void see_word(void *context, const uintptr_t *place)
{
    struct climb *climb = context;
    struct callers *callers = climb->callers;
    if (!climb->is_outside)
        return;
    const ElfW(Phdr) *segment = loaded_segment_at(climb->module, (uintptr_t)place);
    if (segment && !(segment->p_flags & PF_W))
        return;
    /* A register that the wrapper did not save is not there at the next call. */
    bool lasts = place && climb->wrapper_stack - (uintptr_t)place - 1 >= MOST_OWN_BYTES;
    if (!lasts || callers->word_count == MOST_PATH_WORDS)
        callers->has_trail = false;
    else
        callers->words[callers->word_count++] = (struct stack_word){place, *place};
}

static bool vouches_for(void *context, uintptr_t address)
{
    const struct climb *climb = context;
    const ElfW(Phdr) *segment = loaded_segment_at(climb->module, address + sizeof address - 1);
    if (segment)
        return segment->p_flags & PF_R && segment == loaded_segment_at(climb->module, address);
    return !climb->is_outside || thread_stack_spans(climb->wrapper_stack, address + sizeof address);
}

/* The program's entry point is in the executable, but is the runtime's too. */
static void drop_runtime_frames(const struct climb *climb, uintptr_t outermost)
{
    struct callers *callers = climb->callers;
    if (climb->runtime_frames) {
        callers->frame_count -= climb->runtime_frames;
        callers->end = CALLERS_WHOLE; /* not all of its first frames have unwind tables */
    } else if (callers->frame_count && outermost == getauxval(AT_ENTRY)) {
        callers->frame_count--;
        while (callers->frame_count &&
               is_c_runtime(loaded_at(callers->frames[callers->frame_count - 1] - 1)))
            callers->frame_count--;
    }
}

static uintptr_t distance(uintptr_t a, uintptr_t b)
{
    return a > b ? a - b : b - a;
}

/* Code that switches stacks may have unwind tables that do not say so. They lead past the top of a
 * coroutine's stack, to a word that is no return address; or by a frame pointer to the stack that
 * started it. Such memory may be gone at the next call. */
static bool may_stray(struct stack_word previous, struct stack_word word, bool is_last)
{
    uintptr_t from = (uintptr_t)previous.place, to = (uintptr_t)word.place;
    if (from / MEMORY_PAGE == to / MEMORY_PAGE || !thread_stack_excludes(to))
        return false;
    return (distance(from, to) > LARGEST_SURE_FRAME &&
            distance(previous.value, to) < MEMORY_PAGE) ||
           (is_last && !loaded_at(signed_return_strip(word.value)).path);
}

static bool stays_on_stack(const struct callers *callers, uintptr_t frame)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    struct stack_word previous = {(const uintptr_t *)frame - 1, 0};
    for (unsigned i = 0; i < callers->word_count; previous = callers->words[i++])
        if (may_stray(previous, callers->words[i], i + 1 == callers->word_count))
            return false;
    return true;
}

/* libunwind keeps the rules for each address, and other code may have come to lie there. */
static void forget_rules_of_unloaded_code(void)
{
    static _Atomic uint64_t known;
    uint64_t generation = loaded_generation();
    if (known != generation) {
        unwind_forget_rules();
        known = generation;
    }
}

void callers_unwind(struct callers *callers, uintptr_t site, uintptr_t frame)
{
    struct climb climb = {.callers = callers, .site = thunks_resolve(site), .frame = frame};
    callers->frame_count = callers->word_count = 0;
    callers->end = CALLERS_UNREADABLE;
    callers->has_trail = true;
    callers->passes_plugins = false;
    forget_rules_of_unloaded_code();
    uintptr_t outermost = 0;
    if (unwind_own_stack(&(struct watcher){see_frame, see_word, vouches_for, &climb}, &outermost) &&
        climb.is_outside)
        callers->end = CALLERS_WHOLE;
    unsigned count = callers->frame_count;
    if (callers->end != CALLERS_TOO_DEEP)
        drop_runtime_frames(&climb, outermost);
    /* At one place on the stack, the runtime's innermost frame has no other callers. */
    if (callers->frame_count < count)
        callers->word_count = climb.word_counts[callers->frame_count];
    callers->has_trail = callers->has_trail && stays_on_stack(callers, frame);
}
