/* Turns the bytes of a live file into a profile of one rank. Trusts nothing in them. */
#pragma once

#include "core/live/format.h"
#include "core/waits/log.h"

/* Checks the header, and returns it; or null, with a status message. `bytes` is aligned as by
 * malloc, here and below. */
const struct live_header *live_read_header(const void *bytes, size_t size);

/* The latest moment at which the file shows its process alive, in nanoseconds since 1970. */
uint64_t live_last_seen(const void *bytes, size_t size);

/* Unless the process had stopped recording, open regions end at the date `until`, or when it was
 * last seen if that is later. Damage past the header gives what can be saved, and a warning. The
 * caller owns `*profile` and clears `rank`. */
enum status live_read(const void *bytes, size_t size, uint64_t until, struct profile **profile,
                      struct rank *rank);

/* The same where the first `in_file` bytes are a mapping of a file, unchanged past its first page
 * unless it is shared. Their pages are given back as they are read, so few are resident at once.
 * Unless `logs` is null, it is filled too, and the caller clears it. On failure it is zeroed. */
enum status live_read_mapped(const void *bytes, size_t size, size_t in_file, uint64_t until,
                             struct profile **profile, struct rank *rank, struct rank_logs *logs);
