/* Code that was loaded after the start may be unloaded, and other code put at its address. So what
 * a thread knows by such an address, it forgets when anything is unloaded. The hot path has no part
 * in this: a close sets every thread's gate. */
#pragma once

#include "core/record/thread.h"

/* Around each call that may unload a library. They keep errno, and make no system call. */
void plugins_before_close(void);
void plugins_after_close(void);

/* As thread_reserve_slot() and thread_remember() in one, for a key that is made from the address of
 * a plugin's code. False if memory is short. */
bool plugins_remember(struct thread *thread, live_ref parent, uint64_t key, live_ref value);

/* For a thread that takes news. False while a close is under way: it must then look again. */
bool plugins_follow(struct thread *thread);

/* Changes with each unload that some thread has heard of. */
uint64_t plugins_unloads(void);
