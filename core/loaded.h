/* The executable and libraries of this process. Unlike dladdr, nothing here waits for another
 * thread's dlopen to run its constructors, nor reads every symbol. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* Valid while the module stays loaded. All zero stands for none, and may be passed to anything. */
struct loaded {
    const char *path; /* empty for the executable */
    uintptr_t base;
    const ElfW(Phdr) * segments;
    unsigned segment_count;
    unsigned number; /* in the order of loading, from 0 */
};

/* The first module, in that order, that passes the test. None is unloaded meanwhile. */
struct loaded loaded_find(bool (*test)(struct loaded, void *context), void *context);

struct loaded loaded_at(uintptr_t address);
struct loaded loaded_executable(void);
struct loaded loaded_profiler(void);

/* Changes whenever a module is loaded or unloaded. Never 0. */
uint64_t loaded_generation(void);

/* The segment of the type PT_LOAD that holds the address, or null. */
const ElfW(Phdr) * loaded_segment_at(struct loaded module, uintptr_t address);

static inline bool loaded_holds(struct loaded module, uintptr_t address)
{
    return loaded_segment_at(module, address);
}

bool loaded_is_profiler(struct loaded module);
bool loaded_is_mpi(struct loaded module);

/* Whether it was loaded before the profiler first ran, and not by a later dlopen. */
bool loaded_at_start(struct loaded module);

/* The module's first segment of a type such as PT_DYNAMIC, or null. */
const ElfW(Phdr) * loaded_segment(struct loaded module, uint32_t type);

void *loaded_address(struct loaded module, uintptr_t offset);

/* For a tag of its dynamic section: the number or else 0, and the table or else null. */
uintptr_t loaded_value(struct loaded module, int tag);
void *loaded_table(struct loaded module, int tag);

/* The library's name for itself, or null. */
const char *loaded_soname(struct loaded module);

/* Gives `test` the name of each library that the module needs, until it returns true. Returns
 * whether it did. */
bool loaded_needs(struct loaded module, bool (*test)(const char *name, void *context),
                  void *context);
