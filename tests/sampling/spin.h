#pragma once

#include "tests/recorder/scenario.h"

#define OWN_FRAME __attribute__((noinline))

/* Uses CPU time in the caller's own frame. */
__attribute__((always_inline)) static inline void spin(double seconds)
{
    double end = cpu_seconds() + seconds;
    while (cpu_seconds() < end)
        for (volatile int i = 0; i < 50000; i++) { /* the hot line */
        }
}
