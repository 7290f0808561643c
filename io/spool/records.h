/* Reads the records of any file that a spool_writer wrote. Trusts nothing. Messages name the file.
 */
#pragma once

#include "core/bytes.h"
#include "core/status.h"

#include <stdio.h>

/* A zeroed one is closed, and has no records. */
struct records {
    char *path;
    FILE *file;
    uint64_t size, offset, version;
    struct bytes latest;
};

/* Closes what was open, and reads the header. Fails with STATUS_BAD_DATA if that is wrong. */
enum status records_open(struct records *records, const char *path);
void records_close(struct records *records);

/* These put a record in `latest`. The first passes over damage, and the second fails on it and at
 * the end of the file, with a message that says `where`. */
enum status records_next_intact(struct records *records, bool *done);
enum status records_next(struct records *records, const char *where);

/* Goes back to an earlier `offset`. */
enum status records_return(struct records *records, uint64_t offset);
