/* The spool: a job's profile and then its ranks, raw, as rank 0 leaves them for h5-report. */
#pragma once

#include "core/profile/rank.h"

/* Added to the name while it is written. A killed job can leave such a file. */
#define SPOOL_PARTIAL_SUFFIX ".partial"

/* Writes under a temporary name, so a spool under its own name was written whole. */
struct spool_writer;

enum status spool_create(const char *path, struct spool_writer **writer);

/* These two take a spool_writer, and fit struct exchange_sink. The bytes are from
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
