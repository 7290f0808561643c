/* The digests of many jobs, of which some may be damaged. */
#pragma once

#include "tools/viewer/jobs.h"

/* Gives each job its digest or a fault. A file without a stored digest, and with `afresh` any file,
 * is judged in a process of its own, since HDF5 can crash or spin on a damaged one. */
void digests_read(GArray *jobs, bool afresh);

/* For a job that is open already, as `file`. */
enum status digests_read_one(struct listed_job *job, struct profile_file *file);

/* Gives a fault to all but one of the files of a job, after digests_read(). Without `named_too`,
 * only to those that were found in an archive. */
void digests_skip_copies(GArray *jobs, bool named_too);

/* For a view that opens all its profiles at once: the names, with each archive's sound jobs in its
 * place. Names the others on standard error; with `whole_only`, those that ended early too. The
 * caller frees `*profiles`, after a failure too. */
enum status digests_choose(char *const *names, size_t count, bool whole_only, GPtrArray **profiles);
