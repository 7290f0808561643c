/* The spool: a job's profile and then its ranks, raw, as rank 0 leaves them for h5-report. */
#pragma once

#include "core/profile/rank.h"

/* Writes under a temporary name, so a spool under its own name was written whole. */
struct spool_writer;

enum status spool_create(const char *path, struct spool_writer **writer);

/* These three take a spool_writer, and fit struct exchange_sink. */
enum status spool_put_profile(void *writer, const void *bytes, size_t size);
enum status spool_put_rank(void *writer, const void *bytes, size_t size);
enum status spool_commit(void *writer);

/* Removes the file unless it was committed. Accepts null. */
void spool_writer_destroy(struct spool_writer *writer);

/* Trusts nothing in the file. Messages name it. */
struct spool_reader;

/* The caller owns `*profile`, and keeps it while it reads ranks. */
enum status spool_open(const char *path, struct spool_reader **reader, struct profile **profile);
struct rank_source spool_ranks(struct spool_reader *reader);
void spool_close(struct spool_reader *reader);
