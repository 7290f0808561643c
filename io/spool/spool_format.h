/* The layout of a spool: a header, a record for each piece of the profile, then one for each rank.
 * A record is a frame and then bytes from encoding.h. Numbers here are in the writer's byte order.
 *
 * In a job with shares, one record follows the profile instead: the job's stamp, and its struct
 * shares. Each of its share_files.h is a header and records too. */
#pragma once

#include <stdint.h>

#define SPOOL_MAGIC "pmpiprof spool\n"

/* In version 1 the profile is always one piece, and lacks what first_release.h supplies. Only a job
 * with shares writes version 3. */
enum { SPOOL_VERSION = 3, UNSHARED_SPOOL_VERSION = 2, OLDEST_SPOOL_VERSION = 1 };

struct spool_header {
    char magic[sizeof SPOOL_MAGIC];
    uint64_t version;
};

struct spool_frame {
    uint64_t size;
    uint64_t inverse;  /* of each bit of `size`, so that a reader can tell a frame from damage */
    uint64_t checksum; /* hash_bytes() of the record's bytes */
};
