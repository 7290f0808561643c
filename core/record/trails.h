/* Finds the call path of a stack that was unwound before, without unwinding it again.
 *
 * An unwinder reads some words of the stack: return addresses, and saved registers where a frame's
 * size varies. The place of each follows from the stack pointer and the words before it. A trail is
 * those places with their values, so a stack that matches a trail would unwind as that one did.
 * Comparing stops at the first difference, and so reads only what an unwinder would read too.
 *
 * The trails of a thread form a tree. One starts at an MPI node and a stack pointer, or branches
 * off another at the word where the two differ. Nothing here changes errno. */
#pragma once

#include "core/live/table.h"

struct stack_word {
    const uintptr_t *place;
    uintptr_t value;
};

/* Starts zeroed. */
struct trails {
    struct stack_word *words; /* null while the thread records no paths */
    struct slot_table starts; /* the index of each trail's first word */
    uint32_t used;
    bool pass_plugins;
};

/* The place of a trail's last word. That never matches, and its value is the trail's ending. */
extern __attribute__((visibility("hidden"))) const uintptr_t trail_end;

/* As a slot's parent. It is odd, unlike a node. */
static ALWAYS_INLINE live_ref trails_fork_at(const struct trails *trails,
                                             const struct stack_word *word)
{
    return (live_ref)(word - trails->words) * 2 + 1;
}

/* Whether the stack matches a trail from `*node`, which then becomes the trail's ending. `frame` is
 * the stack pointer of the caller of the wrapper. */
static ALWAYS_INLINE bool trails_lead_on(const struct trails *trails, live_ref *node,
                                         uintptr_t frame)
{
    live_ref first;
    if (UNLIKELY(!table_has(&trails->starts, *node, frame, &first)))
        return false;
    for (;;) {
        const struct stack_word *word = &trails->words[first];
        while (*word->place == word->value)
            word++;
        /* Or else the loop would keep each word in registers, for what follows. */
        atomic_signal_fence(memory_order_seq_cst);
        if (LIKELY(word->place == &trail_end)) {
            *node = (live_ref)word->value;
            return true;
        }
        if (!table_has(&trails->starts, trails_fork_at(trails, word), ~*word->place, &first))
            return false;
    }
}

/* That ending, or 0. */
static ALWAYS_INLINE live_ref trails_follow(const struct trails *trails, live_ref node,
                                            uintptr_t frame)
{
    return trails_lead_on(trails, &node, frame) ? node : 0;
}

/* False if memory is short. */
bool trails_open(struct trails *trails);
void trails_close(struct trails *trails);

bool trails_have_room(const struct trails *trails, unsigned count);
void trails_forget(struct trails *trails);

/* Adds the trail of a stack that matches none, if there is room. `ending` is not 0. */
void trails_add(struct trails *trails, live_ref node, uintptr_t frame,
                const struct stack_word *words, unsigned count, live_ref ending);

/* One native stack of an interpreter stands for many of its scripts' stacks. Its trail starts from
 * this in place of the stack pointer, so that the hot path never finds it. */
static inline uintptr_t trails_script_frame(uintptr_t frame)
{
    return frame | 1;
}

/* An ending for such a trail, that no other has. It is odd, unlike a node. */
static inline live_ref trails_new_junction(const struct trails *trails)
{
    return trails->used * 2 + 1;
}

/* The ending past a junction for a hash of the script's stack, or 0. */
live_ref trails_follow_script(const struct trails *trails, live_ref junction, uint64_t hash);
void trails_add_script(struct trails *trails, live_ref junction, uint64_t hash, live_ref ending);

/* Gives the ending to all stacks that leave the known trails where the present one does. */
void trails_add_dead_end(struct trails *trails, live_ref node, uintptr_t frame, live_ref ending);
