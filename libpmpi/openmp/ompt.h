/* The profiler as an OMPT tool, for runtimes that have that interface, such as LLVM's libomp. */
#pragma once

#include "core/compiler.h"

#include <stdbool.h>
#include <stdint.h>

struct ompt_notice {
    bool seen;      /* set, before any worker starts, if the runtime reports the region */
    uintptr_t site; /* where the program starts the region; the runtime would name the wrapper */
};

/* Null unless the calling thread is starting a parallel region through one of the wrappers. */
extern THREAD_LOCAL struct ompt_notice *ompt_next_region;
