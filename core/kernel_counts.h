/* What Linux counts for this process, from /proc. These functions need little stack, keep no
 * descriptor open, and keep errno. Each gives NO_COUNT where the kernel does not tell. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define NO_COUNT UINT64_MAX

static inline uint64_t kernel_growth(uint64_t before, uint64_t now)
{
    if (before == NO_COUNT || now == NO_COUNT)
        return NO_COUNT;
    return now > before ? now - before : 0;
}

/* The nanoseconds for which the calling thread was ready to run, but had no core. */
uint64_t kernel_core_wait(void);

/* The same for any thread of this process. */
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

/* In bytes, on all threads. */
struct kernel_io {
    uint64_t read, written; /* through read(), write() and their kin, less what the profiler read */
    uint64_t storage;       /* fetched from a disk or a file server, or bound for one */
};

struct kernel_io kernel_io(void);

/* The profiler's thread, or 0, which kernel_each_thread() then leaves out. */
void kernel_note_own_thread(pid_t thread);

/* For what the profiler reads in other ways, which kernel_io() then leaves out. */
void kernel_note_own_read(uint64_t bytes);

enum { NO_SYSTEM_CALL = -1, SYSTEM_CALL_ARGUMENTS = 6, THREAD_PATH_SIZE = 64 };

/* Where a thread is blocked. */
struct kernel_call {
    long number; /* NO_SYSTEM_CALL in a page fault */
    uint64_t arguments[SYSTEM_CALL_ARGUMENTS];
    uintptr_t stack, address;
};

enum thread_state { THREAD_UNTOLD, THREAD_RUNS, THREAD_BLOCKED };

/* Of another thread of this process. Fills in `call` if it is blocked. */
enum thread_state kernel_thread_state(pid_t thread, struct kernel_call *call);

/* Whether it waits for the other end of a named pipe to be opened. */
bool kernel_thread_opens_pipe(pid_t thread);

/* These write a number, and the path of a thread's file in /proc. They return the text's end. */
char *kernel_put_number(char *text, unsigned number);
char *kernel_thread_path(char path[THREAD_PATH_SIZE], pid_t thread, const char *file);
