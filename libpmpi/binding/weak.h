/* A program may test for MPI, or for one of its functions, through a weak reference. */
#pragma once

/* When the library is loaded: clears each such reference that only the profiler satisfies, as it
 * would be without the profiler. Makes no system call unless there is one. */
void weak_references_clear(void);
