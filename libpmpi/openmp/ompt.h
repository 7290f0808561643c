/* The profiler as an OMPT tool, for runtimes that have that interface, such as LLVM's libomp. */
#pragma once

#include "core/compiler.h"

#include <stdbool.h>
#include <stdint.h>

/* Whether a runtime reports its parallel regions. */
bool ompt_is_active(void);

/* Where the program started the calling thread's next parallel region, if it went through one of
 * this library's wrappers: the runtime would name the wrapper. 0 otherwise. */
extern THREAD_LOCAL uintptr_t ompt_next_site;
