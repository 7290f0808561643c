/* The MPI library that the profiler serves: the first one that the program calls and that has the
 * binary interface which the profiler was built for. */
#pragma once

#include "core/loaded.h"

/* Whether the MPI that a call from `caller` to `callee` ends in is the one that is served. If so,
 * `pmpi` is ready. If it has another interface, the user is told, once. */
bool library_serves(struct loaded callee, struct loaded caller);

/* Whether what this module defines ends in an MPI: it is part of it, or a tool. */
bool library_is_behind(struct loaded module);

/* Whether any MPI in the process has been started, with or without the profiler. In a process that
 * has none, it makes no system call. */
bool library_any_has_started(void);
