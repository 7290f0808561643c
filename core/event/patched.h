/* Records the visits of the functions that instrument/ has patched. A visit is known by its
 * `place`: where on the stack its return address is. Nothing here changes errno. */
#pragma once

#include "core/thunks.h"

/* What the module needs from the library that loads it. The quick functions use no registers but
 * the general ones, and say when the slow ones must be called. */
struct patched_host {
    uintptr_t (*enter_quickly)(uintptr_t function, const uintptr_t *place);
    uintptr_t (*enter_slowly)(uintptr_t function, const uintptr_t *place);
    bool (*leave_quickly)(const uintptr_t *place);
    void (*leave_slowly)(const uintptr_t *place);
    void (*unwind)(void); /* an exception leaves the innermost visit */
    struct thunks *thunks;
};

extern const struct patched_host patched_host;

/* Before a longjmp, while anything is patched: ends the visits that it leaves. */
void patched_jump(uintptr_t stack_pointer);
