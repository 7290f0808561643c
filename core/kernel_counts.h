/* What Linux counts for this process, from /proc. These functions need little stack, keep no
 * descriptor open, and keep errno. Each gives NO_COUNT where the kernel does not tell. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#define NO_COUNT UINT64_MAX

/* The nanoseconds for which the calling thread was ready to run, but had no core. */
uint64_t kernel_core_wait(void);

/* The same for any thread of this process. This one formats text, and so needs more stack. */
uint64_t kernel_core_wait_of(pid_t thread);

/* In bytes. */
uint64_t kernel_resident(void);

/* Bytes through read(), write() and their kin, on all threads, less what these functions read. */
void kernel_io(uint64_t *read, uint64_t *written);
