/* What Linux counts for this process, from /proc. These functions need little stack, keep no
 * descriptor open, and keep errno. Each gives NO_COUNT where the kernel does not tell. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define NO_COUNT UINT64_MAX

/* The nanoseconds for which the calling thread was ready to run, but had no core. */
uint64_t kernel_core_wait(void);

/* The same for any thread of this process. This one formats text, and so needs more stack. */
uint64_t kernel_core_wait_of(pid_t thread);

/* That thread's time on a core, and its wait for one. */
void kernel_thread_times(pid_t thread, uint64_t *on_core, uint64_t *core_wait);

/* Calls `visit` with each thread of this process. False if they could not all be listed. This one
 * needs a few KiB of stack. */
bool kernel_each_thread(void (*visit)(pid_t thread, void *context), void *context);

/* In bytes. `anonymous` is the part that is neither a file's nor shared. */
void kernel_memory(uint64_t *resident, uint64_t *anonymous);

/* The most that was resident since the program began. getrusage() would count what the process
 * held before, as a copy of its launcher. */
uint64_t kernel_peak_resident(void);

/* Bytes through read(), write() and their kin, on all threads, less what these functions read. */
void kernel_io(uint64_t *read, uint64_t *written);
