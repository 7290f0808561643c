/* The ELF note that names the MPI which a copy of the profiler was built for. The shared library
 * has it, and so does a program that holds the static one, even when it is stripped. */
#pragma once

#include <stddef.h>

#define BUILD_NOTE_OWNER "pmpiprof"

enum { BUILD_NOTE_TYPE = 1, BUILD_NOTE_SIZE = 64 };

/* Its text, such as "MPICH 4.0.2", within the bytes of a segment of notes; or null. The bytes are
 * not trusted. */
const char *build_note_find(const void *notes, size_t size);
