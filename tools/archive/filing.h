/* Turns a job's profile into its one file in an archive. */
#pragma once

#include "core/profile/profile.h"

/* The archive that the job's settings name, absolute if its directory is known; or null. The caller
 * frees it. */
char *filing_archive_of(const struct profile *profile);

/* Whether those settings ask for nothing but that. */
bool filing_is_all(const struct profile *profile);

/* Files the profile that `name` is or holds. With a null `archive` the job's own is meant. A file
 * of the same job that is there already stays if it has more ranks. */
enum status filing_file(const char *name, const char *archive);
