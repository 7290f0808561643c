/* How the static profiler and the C library's start meet. */
#include "libpmpi/job/process.h"

/* A program's constructors are too late for this, unlike a shared library's. */
__attribute__((used,
               section(".preinit_array"))) static void (*const early)(void) = process_watch_exit;

/* With -static there would be no definitions of the C library's to pass calls on to. Only such a
 * link has this name already, so it fails, and the linker's message shows the section. */
__attribute__((visibility("default"), section("pmpiprof_needs_the_shared_c_library")))
const char refusal_of_static_libc __asm__("_dl_non_dynamic_init") = 0;
