/* Waits for OpenMP's locks, by the place that asks for one. Nothing here changes errno. */
#pragma once

#include "core/compiler.h"

#include <stdint.h>

enum lock_kind { LOCK_ROUTINE, LOCK_CRITICAL, LOCK_ATOMIC, LOCK_ORDERED };

/* All of the calling thread's waits so far, in ticks. */
extern THREAD_LOCAL uint64_t lock_ticks;

/* The thread has got the lock that it asked for at `start`, from the return address `site`. */
void lock_acquired(enum lock_kind kind, uintptr_t site, uint64_t start);
