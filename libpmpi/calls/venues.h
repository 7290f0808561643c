/* Numbers the collectives on each window and file, as collective_links.h does for communicators.
 * Any thread may call these; all keep errno. */
#pragma once

#include "libpmpi/calls/collective_links.h"

#define WINDOW_KEY(window) HANDLE_KEY(window)
#define FILE_KEY(file) (HANDLE_KEY(file) ^ UINT64_C(1) << 62)

/* A window or file. */
struct venue {
    struct handle_entry entry; /* without flags if it is not known */
    struct circle circle;
    uint32_t collectives;
};

/* After the call that made it. */
void venue_made(uint64_t key, const struct making *making);

/* Before a collective on it: a copy. If the call `frees` it, it is forgotten now, since MPI may
 * give the handle to another thread before the call returns. */
struct venue venue_find(uint64_t key, bool frees);

/* After that call has succeeded. */
void link_venue(const struct scope *scope, const struct venue *venue);
