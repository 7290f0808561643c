/* A thread's stack of Python functions, and its place among the native frames. These functions need
 * `python` to be set. */
#pragma once

#include "core/python/interpreter.h"

#include <pthread.h>

enum { MOST_PYTHON_FRAMES = 256 };

struct python_frame {
    uintptr_t code;
    int32_t offset;      /* of its current instruction, in bytes */
    uint32_t evaluation; /* which native call of the evaluator runs it; the innermost is 0 */
};

struct python_stack {
    unsigned count;
    bool is_cut;                                    /* there are more frames further out */
    struct python_frame frames[MOST_PYTHON_FRAMES]; /* innermost first */
};

/* Python's state for a thread; 0 if that has never run Python. */
uintptr_t python_this_thread(void);
uintptr_t python_other_thread(struct python_memory *memory, pthread_t thread);

/* The stack is empty if it cannot be read, and while Python shuts down. */
void python_read_stack(struct python_memory *memory, uintptr_t thread, struct python_stack *stack);

/* A hash that tells such stacks apart, or 0 for an empty one. It needs little room on the stack. */
uint64_t python_stack_hash(struct python_memory *memory, uintptr_t thread);

/* One frame of a stack that has both kinds. */
struct mixed_frame {
    uint16_t index;
    bool is_python;
};

/* Lists `count` native frames, innermost first, with the interpreter's own replaced by Python's.
 * `stack` is not empty, and `mixed` has room for both. Returns how many it has. */
unsigned python_mix(const uintptr_t *addresses, unsigned count, const struct python_stack *stack,
                    struct mixed_frame *mixed);
