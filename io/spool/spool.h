/* The spool: a job's profile and then its ranks, raw, as MPI_Finalize leaves them for h5-report.
 * The ranks of a job with shares lie in a file for each share. */
#pragma once

#include "core/profile/shares.h"
#include "io/spool/share_files.h"

/* Added to the name while it is written. A killed job can leave such a file. */
#define SPOOL_PARTIAL_SUFFIX ".partial"

/* Writes under a temporary name, so a spool under its own name was written whole. */
struct spool_writer;

enum status spool_create(const char *path, bool has_shares, struct spool_writer **writer);

/* These two take a spool_writer. The bytes are from
 * core/profile/encoding.h: the profile's pieces, then each of its ranks, ascending. */
enum status spool_put(void *writer, const void *bytes, size_t size);
enum status spool_commit(void *context);

/* Removes the file unless it was committed. Accepts null. */
void spool_writer_destroy(struct spool_writer *writer);

/* Trusts nothing in the file. Messages name it. */
struct spool_reader;

/* The caller owns `*profile`, and keeps it while it reads ranks. If the file is cut or damaged
 * among its ranks, the profile is that of the intact ones: incomplete, and with a warning. */
enum status spool_open(const char *path, struct spool_reader **reader, struct profile **profile);
struct rank_source spool_ranks(struct spool_reader *reader);
void spool_close(struct spool_reader *reader);

/* Opens the spool of a complete job with shares, and refuses any other. It looks at no rank yet, so
 * damage shows only when that rank is read. */
enum status spool_open_shares(const char *path, struct spool_reader **reader,
                              struct profile **profile);
const struct shares *spool_shares(const struct spool_reader *reader);
struct share_files spool_share_files(const struct spool_reader *reader);

/* Replaces the content of `rank` with one of such a job. Reading them in order is fast. */
enum status spool_read_rank(struct spool_reader *reader, int32_t id, struct rank *rank);
