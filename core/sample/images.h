/* The loaded executable and libraries, as a signal handler may know them. The dynamic linker's own
 * list is behind a lock, which the interrupted thread may hold or block. */
#pragma once

#include "core/live/format.h"
#include "core/sample/memory.h"

/* The profiler calls the C library, which also starts threads, and the helpers, such as PAPI. */
enum image_role { IMAGE_PROGRAM, IMAGE_STARTUP, IMAGE_HELPER, IMAGE_MPI, IMAGE_PROFILER };

struct image {
    uintptr_t start, end;
    uintptr_t bias;         /* an address in memory less the same one in the file */
    uintptr_t frame_header; /* of its unwind tables; 0 if it has none */
    uint64_t fingerprint;
    live_ref module;
    enum image_role role;
    bool is_runtime; /* see library_is_runtime() */
    _Atomic bool unloaded;
};

/* The image that holds `address` now, or null. It never moves. `*replaced` is set if another one
 * that held the address is gone. */
const struct image *images_find(struct pages *pages, uintptr_t address, bool *replaced);
