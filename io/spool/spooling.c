#include "io/spool/spooling.h"

#include "core/hash.h"
#include "io/spool/folder.h"

#include <string.h>

static struct share_files files_of(const struct spooling *spooling)
{
    return (struct share_files){spooling->path, spooling->stamp};
}

void spooling_start(struct spooling *spooling, const char *folder, const char *job, bool has_shares,
                    bool is_root)
{
    *spooling = (struct spooling){
        .stamp = hash_bytes(job, strlen(job)), .has_shares = has_shares, .is_root = is_root};
    if (!*folder || folder_path(spooling->path, folder, FOLDER_SPOOL))
        *spooling->path = '\0';
    else if (has_shares && is_root)
        share_files_mark(files_of(spooling)); /* a failure comes again when it opens a share */
}

void spooling_end(struct spooling *spooling)
{
    spool_writer_destroy(spooling->spool);
    if (spooling->has_shares && spooling->is_root && !spooling->committed && *spooling->path)
        share_files_remove(spooling->path);
}

static enum status require_folder(const struct spooling *spooling)
{
    return *spooling->path ? STATUS_OK : status_fail(STATUS_SYSTEM, "there is no output folder");
}

enum status spooling_put(void *context, const void *bytes, size_t size)
{
    struct spooling *spooling = context;
    if (spooling->share)
        return spool_put(spooling->share, bytes, size);
    enum status status = require_folder(spooling);
    if (!status && !spooling->spool)
        status = spool_create(spooling->path, spooling->has_shares, &spooling->spool);
    return status ? status : spool_put(spooling->spool, bytes, size);
}

enum status spooling_commit(void *context)
{
    struct spooling *spooling = context;
    enum status status = spool_commit(spooling->spool);
    spooling->committed = !status;
    return status;
}

enum status spooling_open_share(void *context, uint32_t share)
{
    struct spooling *spooling = context;
    struct share_files files = files_of(spooling);
    char path[PATH_MAX];
    enum status status = require_folder(spooling);
    if (!status)
        status = spooling->is_root ? share_files_mark(files) : share_files_find_mark(files);
    if (!status)
        status = share_files_path(files, share, SHARE_RANKS, path);
    return status ? status : spool_create(path, true, &spooling->share);
}

enum status spooling_close_share(void *context, bool keep)
{
    struct spooling *spooling = context;
    enum status status = keep ? spool_commit(spooling->share) : STATUS_OK;
    spooling->saved_share |= keep && !status;
    spool_writer_destroy(spooling->share);
    spooling->share = NULL;
    return status;
}

bool spooling_finds_share(void *context, uint32_t share)
{
    return share_files_has(files_of(context), share, SHARE_RANKS);
}

enum status spooling_put_shares(void *context, const struct shares *shares)
{
    const struct spooling *spooling = context;
    struct bytes bytes = {0};
    put_number(&bytes, spooling->stamp);
    shares_put(&bytes, shares);
    enum status status =
        bytes.failed ? status_no_memory() : spooling_put(context, bytes.data, bytes.size);
    bytes_clear(&bytes);
    return status;
}
