/* Which definition of an MPI function a caller would have got without the profiler. This never asks
 * the dynamic linker, so it is safe in a constructor, a destructor, and beside another's dlopen. */
#pragma once

#include "core/loaded.h"
#include "libpmpi/interpose/table.h"

enum choice_reach {
    CHOSEN_FOR_CALLER, /* several libraries that were opened later define it */
    CHOSEN_FOR_NOW,    /* for all callers, until a library is loaded or unloaded */
    CHOSEN_FOR_GOOD,   /* its library has been there from the start */
};

struct choice {
    any_function *target; /* null if none, or if none of several is the caller's */
    struct loaded module;
    enum choice_reach reach;
};

struct choice choice_for(unsigned row, struct loaded caller);

/* The first definition, whoever may call. */
struct choice choice_of_any(unsigned row);
