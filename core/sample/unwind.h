/* Walks the stack of an interrupted or blocked thread, through libunwind. */
#pragma once

#include "core/sample/images.h"

#include <ucontext.h>

enum { MOST_FRAMES = 256 };

struct frame {
    uintptr_t address;         /* inside the instruction or call */
    const struct image *image; /* null for code that is in none */
};

struct walk {
    const ucontext_t *context;
    struct pages pages;   /* with copies for another thread, whose unknown registers are zeros */
    uintptr_t skip_below; /* frames with a lower stack pointer are left out */

    struct frame frames[MOST_FRAMES]; /* innermost first */
    unsigned count;
    bool skipped; /* some were left out for `skip_below` */
    bool ended;   /* libunwind found no further frame */
};

/* Loads libunwind, or says why it cannot. The functions below need it, and are safe in a signal
 * handler that blocks other signals. */
enum status unwind_load(void);

/* Fills in all of `walk` after its first three fields. */
void unwind_stack(struct walk *walk);

/* Where the frame's function starts, by the unwind tables; 0 if they do not say. */
uintptr_t unwind_function_start(struct walk *walk, struct frame frame);

/* Follows a walk of the calling thread's own stack. */
struct watcher {
    /* At each frame, from the innermost on: the image of its code, or null to stop there. */
    const struct image *(*see_frame)(void *context, uintptr_t address, uintptr_t stack);
    /* Before each word that is read to get from that frame to the next. Null for a register. */
    void (*see_word)(void *context, const uintptr_t *place);
    /* Whether the word is known to be readable, which spares asking the kernel. */
    bool (*vouches_for)(void *context, uintptr_t address);
    void *context;
};

/* True if it came to the outermost frame, and then it gives where that function starts. It stops at
 * a frame without unwind tables, where the sampler's walk would guess. Signals must be blocked. */
bool unwind_own_stack(const struct watcher *watcher, uintptr_t *outermost);

/* Call it when code may have been replaced by other code. */
void unwind_forget_rules(void);
