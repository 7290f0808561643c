/* Makes profile.h5 from the spool of an output folder. */
#pragma once

#include "core/status.h"

#include <stdbool.h>
#include <stdint.h>

/* Reads every rank in this process. Sets `*complete` once the spool has been opened. With
 * `only_complete`, it leaves a spool that lacks ranks alone. */
enum status spooled_write(const char *folder, bool only_complete, bool *complete);

/* The work of one share's writer, which all of them do at the same time: some of the ranks' text
 * reports, and then the share's file of chunks. */
enum status spooled_prepare_share(const char *folder, uint32_t share);

/* Joins the files of chunks, after it has prepared the few that may be missing. It succeeds only
 * with a complete profile. After a failure it has removed those files and nothing else, so
 * spooled_write() can be tried. */
enum status spooled_join_shares(const char *folder);
