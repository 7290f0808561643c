/* CUDA's runtime is mostly linked into the program, and its compiler adds a stub for each kernel.
 * Only their symbols tell those frames from the program's own. */
#pragma once

#include "core/profile/profile.h"

/* Moves the site of each NODE_CALL out to where the program makes the call. Sites must be resolved,
 * and kernels demangled. Afterwards such nodes can no longer be found by identity. */
void runtime_frames_drop(struct profile *profile);

/* After that, names each kernel that has no name by the place of its launch. */
enum status runtime_frames_name_kernels(struct profile *profile);
