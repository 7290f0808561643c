/* What the sampler must know of the stubs of patched functions. Safe in a signal handler. */
#pragma once

#include "core/sample/memory.h"

#include <ucontext.h>

/* Whether the thread is in a stub, which has no unwind entry. */
bool stubs_are_interrupted(struct pages *pages, const ucontext_t *context);

/* As memory_copy(), for at least 9 bytes from a function's start, as they were before any patch. */
bool stubs_copy_unpatched(struct pages *pages, uintptr_t function, uint8_t *code, size_t size);
