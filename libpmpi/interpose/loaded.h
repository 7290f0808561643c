/* The executable and libraries of this process. Unlike dladdr, nothing here waits for another
 * thread's dlopen to run its constructors, nor reads every symbol. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* Valid while the module stays loaded. All zero stands for none. */
struct loaded {
    const char *path; /* empty for the executable */
    uintptr_t base;
    const ElfW(Phdr) * segments;
    unsigned segment_count;
    unsigned number; /* in the order of loading, from 0 */
};

struct loaded loaded_at(uintptr_t address);
bool loaded_holds(struct loaded module, uintptr_t address);
bool loaded_is_profiler(struct loaded module);

/* Whether it was loaded before the profiler first ran, and not by a later dlopen. */
bool loaded_at_start(struct loaded module);

/* None past the last. */
struct loaded loaded_by_number(unsigned number);

/* The module's first segment of a type such as PT_DYNAMIC, or null. */
const ElfW(Phdr) * loaded_segment(struct loaded module, uint32_t type);
