/* The thread that samples blocked threads. The program should not notice it: it takes no signal,
 * has descriptors of its own, and never outlives the threads that it watches. Only watcher_start()
 * and watcher_remove_this_thread() change errno. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The calling thread is watched from the first until the second, which it must call before it ends.
 * Both may be repeated. */
void watcher_add_this_thread(void);
void watcher_remove_this_thread(void);

/* Starts it unless it runs. It looks every `period` nanoseconds on average, but at most 1,000
 * times a second, and ends with the recording. */
void watcher_start(uint64_t period);

/* Whether the thread that the caller is creating is the watcher. */
bool watcher_is_being_created(void);

/* In between it takes no sample; they nest. It reads the tables of libraries, which dlclose unmaps,
 * and it takes locks, which a forked child would find taken for ever. */
void watcher_hold(void);
void watcher_release(void);

/* In a forked child, which has no watcher. */
void watcher_forget(void);

/* Why blocked time is missing, or null. */
const char *watcher_problem(void);
