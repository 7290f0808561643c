/* A patched function returns into a thunk, which ends its visit and goes on to the true return
 * address. Each such address gets one thunk, for good. So a return needs nothing of the thread's, a
 * stack may be left, copied or resumed anywhere, and equal stacks still have equal words.
 *
 * The code is in instrument/. All of this is safe in a signal handler. */
#pragma once

#include "core/compiler.h"
#include "core/hash.h"

#include <stdbool.h>
#include <stdint.h>

enum { THUNK_BITS = 16, THUNK_COUNT = 1 << THUNK_BITS, THUNK_SIZE = 16 };
enum { THUNK_RETURN = 4 }; /* where in a thunk its call returns */
enum { THUNK_FRAMES = 2 }; /* that an unwinder finds between a function and its caller */

/* All zeros while nothing is patched. */
extern __attribute__((visibility("hidden"))) struct thunks {
    uintptr_t start;
    uintptr_t *returns; /* by thunk, the address that it stands for; 0 if it is free */
    uintptr_t entry;    /* the routine that stubs jump to */
} thunks;

/* Whether a call returns into a thunk. */
static ALWAYS_INLINE bool thunks_hold(uintptr_t address)
{
    return address - thunks.start < THUNK_COUNT * THUNK_SIZE &&
           address % THUNK_SIZE == THUNK_RETURN && thunks.start;
}

/* The return address as it would be with nothing patched. */
static inline uintptr_t thunks_resolve(uintptr_t address)
{
    if (!thunks_hold(address))
        return address;
    return __atomic_load_n(&thunks.returns[(address - thunks.start) / THUNK_SIZE],
                           __ATOMIC_RELAXED);
}

/* The start of the thunk for a return address, or 0 if it has none. With `may_add`, 0 means that
 * too few are free. */
static ALWAYS_INLINE uintptr_t thunks_find(uintptr_t address, bool may_add)
{
    enum { MOST_PROBES = 512 };
    uint64_t first = address * HASH_MULTIPLIER >> (64 - THUNK_BITS);
    for (uint64_t probe = 0; probe < MOST_PROBES; probe++) {
        uint64_t index = (first + probe) % THUNK_COUNT;
        uintptr_t held = __atomic_load_n(&thunks.returns[index], __ATOMIC_RELAXED);
        if (UNLIKELY(!held) && !may_add)
            break;
        if (LIKELY(held == address) ||
            (!held && (__atomic_compare_exchange_n(&thunks.returns[index], &held, address, false,
                                                   __ATOMIC_RELAXED, __ATOMIC_RELAXED) ||
                       held == address)))
            return thunks.start + index * THUNK_SIZE;
    }
    return 0;
}

/* What to do at a function's start; or else the start of the thunk that is to call it. */
enum { PATCHED_JUMP, PATCHED_ASK_SLOWLY };

enum { STUB_SIZE = 128 };

/* What the jump at the start of a patched function leads to. It is aligned to its size. */
struct stub {
    uint8_t code[16]; /* pushes `moved_at`, and jumps to `entry` */
    uintptr_t entry, moved_at;
    uintptr_t function;
    uint8_t covered[8]; /* the bytes that the jump took the place of */
    uint8_t moved[STUB_SIZE - 48];
};
