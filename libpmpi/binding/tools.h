/* Other tools that wrap MPI, and wrappers of the program's own.
 *
 * One that comes after the profiler gets each call as the next definition. One that comes before
 * calls PMPI_Send where the profiler waits at MPI_Send, so the profiler would see nothing. It is
 * made to call the profiler instead, which passes the call on as always. */
#pragma once

#include "core/loaded.h"

/* When the library is loaded. Code that defines no wrapper is left alone: it calls PMPI_Send in
 * order to go unseen. Makes no system call unless there is a wrapper. */
void tools_join_earlier(void);

/* Says in the profile what those wrappers mean for its numbers. */
void tools_warn_of_earlier(void);

/* Whether the module can pass calls on to an MPI that it is not linked to. */
bool tools_could_be(struct loaded module);

/* Notes a module that has a next definition, unless it is MPI's own. */
void tools_add(struct loaded module);

/* Whether the module is neither one of those nor MPI's. */
bool tools_is_stranger(struct loaded module);

/* Whether the call that returns to `site` comes from a tool or a wrapper. */
bool tools_made_call(uintptr_t site);

/* Whether the module exports a function that the profiler wraps too. */
bool tools_has_wrappers(struct loaded module);

/* The profiler's wrapper for a name such as PMPI_Send, pmpi_send_ or MPICH's pmpir_send_f08_; or
 * null. */
void *tools_wrapper_for(const char *name);
