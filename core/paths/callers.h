/* Unwinds the calling thread's own stack, and notes which of its words that took. */
#pragma once

#include "core/record/trails.h"
#include "core/status.h"

enum { MOST_PATH_FRAMES = 256, MOST_PATH_WORDS = 4 * MOST_PATH_FRAMES };

enum callers_end { CALLERS_WHOLE, CALLERS_UNREADABLE, CALLERS_TOO_DEEP };

struct callers {
    /* Return addresses, innermost first. The profiler's own frames are left out, and so are those
     * of the C runtime outside all others. */
    uintptr_t frames[MOST_PATH_FRAMES];
    unsigned frame_count;
    enum callers_end end;

    struct stack_word words[MOST_PATH_WORDS]; /* in the order in which they were read */
    unsigned word_count;
    bool has_trail;      /* nothing but those words decided the frames */
    bool passes_plugins; /* some frame's code may be unloaded */
};

/* The callers of the function that called a wrapper, from `site` and with the stack pointer
 * `frame`. Needs unwind_load(), and is work for own_stack_run(). */
void callers_unwind(struct callers *callers, uintptr_t site, uintptr_t frame);
