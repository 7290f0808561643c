/* One rank's part in writing a job's spool. Files are made at their first use, so that a failure is
 * one of the exchange's. The functions that take a context fit struct exchange_sink. */
#pragma once

#include "io/spool/spool.h"

struct spooling {
    char path[PATH_MAX]; /* of the spool; empty if there is no output folder */
    uint64_t stamp;
    bool has_shares, is_root;
    struct spool_writer *spool, *share;
    bool saved_share, committed;
};

/* `job` is the job's id. Rank 0, the root, must have returned from this before any share is opened.
 */
void spooling_start(struct spooling *spooling, const char *folder, const char *job, bool has_shares,
                    bool is_root);

/* Removes what was not committed: on the root, the shares of all ranks too. */
void spooling_end(struct spooling *spooling);

/* Puts a record in the share that is open, or else in the spool itself. */
enum status spooling_put(void *context, const void *bytes, size_t size);
enum status spooling_commit(void *context);

/* Fails on a host that does not share the root's folder. */
enum status spooling_open_share(void *context, uint32_t share);
enum status spooling_close_share(void *context, bool keep);
bool spooling_finds_share(void *context, uint32_t share);
enum status spooling_put_shares(void *context, const struct shares *shares);
