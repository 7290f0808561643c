/* Keeps the program's functions from being recorded in the middle of the profiler's own work. They
 * get there as its allocator, or as a signal's handler. */
#pragma once

#include "core/compiler.h"

#include <stdint.h>

/* Where on the stack that work began, so that a longjmp out of it can be told; or 0. */
extern __attribute__((visibility("hidden"))) THREAD_LOCAL uintptr_t busy_frame;
