/* What is known of the stack that the calling thread started on. Safe in a signal handler unless
 * noted; errno may change. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether the caller is on that stack, with room for any work of the profiler's. False in doubt. */
bool thread_stack_has_room(void);

/* Learns its bounds, once. That takes a few KiB of stack, and is for where the second is true or
 * the caller is in no handler. */
void thread_stack_learn(void);
bool thread_stack_may_learn(void);

/* Whether all from `start` up to `end` lies on that stack. False in doubt. */
bool thread_stack_spans(uintptr_t start, uintptr_t end);

/* Whether that stack can never reach `address`. False in doubt. */
bool thread_stack_excludes(uintptr_t address);

/* Says that a coroutine's stack starts at `start`. It may be a local array, inside the bounds. */
void thread_stack_note_coroutine(const void *start);

bool thread_stack_is_signal_stack(void);

/* Call it when the thread's signal stack has changed. */
void thread_stack_forget_signal_stack(void);
