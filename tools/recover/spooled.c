#include "tools/recover/spooled.h"

#include "core/settings.h"
#include "io/hdf5/chunks.h"
#include "io/profile_file.h"
#include "io/spool/folder.h"
#include "io/spool/records.h"
#include "io/spool/spool.h"
#include "tools/recover/causes.h"
#include "tools/recover/topology.h"
#include "tools/viewer/command.h"
#include "tools/viewer/reports.h"

#include <inttypes.h>
#include <unistd.h>

struct spooled {
    const char *folder;
    struct spool_reader *reader;
    struct profile *profile;
    struct causes *causes;
    bool is_resolved;
    struct records chunks; /* of the share that is being joined */
    uint32_t next_share;
};

static enum status open_spool(struct spooled *spooled, const char *folder, bool as_shares)
{
    g_autofree char *path = g_build_filename(folder, FOLDER_SPOOL, NULL);
    *spooled = (struct spooled){.folder = folder};
    enum status status =
        (as_shares ? spool_open_shares : spool_open)(path, &spooled->reader, &spooled->profile);
    if (!status)
        spooled->causes = causes_create(spooled->profile);
    return status;
}

static void close_spool(struct spooled *spooled)
{
    records_close(&spooled->chunks);
    causes_destroy(spooled->causes);
    spool_close(spooled->reader);
    profile_destroy(spooled->profile);
}

static enum status resolve(struct spooled *spooled)
{
    bool was_resolved = spooled->is_resolved;
    spooled->is_resolved = true;
    return was_resolved ? STATUS_OK : command_resolve(spooled->profile);
}

static enum status write_profile(struct spooled *spooled, struct rank_source source,
                                 struct chunk_reader *chunks)
{
    g_autofree char *path = g_build_filename(spooled->folder, FOLDER_PROFILE, NULL);
    struct topology_source ranks = {.ranks = source};
    enum status status = resolve(spooled);
    return status ? status
                  : profile_file_write(path, spooled->profile, topology_add(&ranks), chunks);
}

enum status spooled_write(const char *folder, bool only_complete, bool *complete)
{
    struct spooled spooled;
    enum status status = open_spool(&spooled, folder, false);
    if (status)
        return status;
    *complete = profile_is_complete(spooled.profile);
    if (*complete || !only_complete)
        status =
            write_profile(&spooled, causes_name(spooled.causes, spool_ranks(spooled.reader)), NULL);
    close_spool(&spooled);
    return status;
}

static enum status read_rank(void *context, int32_t id, struct rank *rank)
{
    const struct spooled *spooled = context;
    enum status status = spool_read_rank(spooled->reader, id, rank);
    if (!status)
        causes_name_rank(spooled->causes, rank);
    return status;
}

/* The ranks that get a report are mostly the first ones, so they are dealt out evenly. */
static enum status report_ranks(struct spooled *spooled, uint32_t share)
{
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(int32_t));
    const char *choice = reports_rank_choice(spooled->profile);
    for (int32_t id = 0; (uint32_t)id < spooled->profile->job_size; id++)
        if (settings_chooses_rank(choice, id))
            g_array_append_val(chosen, id);
    uint64_t count = chosen->len, shares = spool_shares(spooled->reader)->count;
    uint64_t first = count * share / shares, end = count * (share + 1) / shares;
    enum status status = first < end ? resolve(spooled) : STATUS_OK;
    struct rank_view view = {0};
    for (uint64_t i = first; !status && i < end; i++) {
        status = read_rank(spooled, g_array_index(chosen, int32_t, i), &view.rank);
        if (!status)
            status = rank_view_adopt(&view, spooled->profile);
        if (!status)
            status = reports_write_rank(spooled->folder, &view);
    }
    rank_view_clear(&view);
    return status;
}

static enum status name_chunks(const struct spooled *spooled, uint32_t share, char path[PATH_MAX])
{
    return share_files_path(spool_share_files(spooled->reader), share, SHARE_CHUNKS, path);
}

static enum status prepare_share(struct spooled *spooled, uint32_t share)
{
    char path[PATH_MAX];
    struct spool_writer *writer = NULL;
    enum status status = report_ranks(spooled, share);
    if (!status)
        status = name_chunks(spooled, share, path);
    if (!status)
        status = spool_create(path, true, &writer);
    if (!status)
        status = chunks_make(&(struct chunk_order){spooled->profile, spool_shares(spooled->reader),
                                                   share, read_rank, spooled, spool_put, writer});
    if (!status)
        status = spool_commit(writer);
    spool_writer_destroy(writer);
    return status;
}

enum status spooled_prepare_share(const char *folder, uint32_t share)
{
    struct spooled spooled;
    enum status status = open_spool(&spooled, folder, true);
    if (status)
        return status;
    uint32_t count = spool_shares(spooled.reader)->count;
    status = share < count ? prepare_share(&spooled, share)
                           : status_fail(STATUS_BAD_INPUT,
                                         "%s has no share %" PRIu32 ": it has 0 to %" PRIu32,
                                         folder, share, count - 1);
    close_spool(&spooled);
    return status;
}

static bool is_prepared(const struct spooled *spooled, uint32_t share)
{
    return share_files_has(spool_share_files(spooled->reader), share, SHARE_CHUNKS);
}

/* If most are missing, as where hosts do not share the folder, reading the ranks is quicker. */
static enum status prepare_the_rest(struct spooled *spooled)
{
    uint32_t count = spool_shares(spooled->reader)->count, prepared = 0;
    for (uint32_t share = 0; share < count; share++)
        prepared += is_prepared(spooled, share);
    if (2 * prepared < count)
        return status_fail(STATUS_BAD_DATA, "%s: most shares are not prepared", spooled->folder);
    enum status status = STATUS_OK;
    for (uint32_t share = 0; !status && prepared < count && share < count; share++)
        if (!is_prepared(spooled, share))
            status = prepare_share(spooled, share);
    return status;
}

static void remove_chunks(const struct spooled *spooled, uint32_t share)
{
    char path[PATH_MAX];
    if (!name_chunks(spooled, share, path))
        unlink(path);
}

/* Each file goes once it has been copied, so that the folder needs no room for a third copy. */
static enum status supply_chunks(void *context, uint32_t share, const struct bytes **record)
{
    struct spooled *spooled = context;
    enum status status = STATUS_OK;
    if (share == spooled->next_share) {
        char path[PATH_MAX];
        status = name_chunks(spooled, spooled->next_share++, path);
        if (!status)
            status = records_open(&spooled->chunks, path);
        if (share > 0)
            remove_chunks(spooled, share - 1);
    }
    *record = &spooled->chunks.latest;
    return status ? status : records_next(&spooled->chunks, "its chunks");
}

enum status spooled_join_shares(const char *folder)
{
    struct spooled spooled;
    enum status status = open_spool(&spooled, folder, true);
    if (status)
        return status;
    const struct shares *shares = spool_shares(spooled.reader);
    struct chunk_reader *chunks =
        chunk_reader_create(spooled.profile, shares, supply_chunks, &spooled);
    status = prepare_the_rest(&spooled);
    if (!status)
        status = write_profile(&spooled, chunk_reader_ranks(chunks), chunks);
    chunk_reader_destroy(chunks);
    for (uint32_t share = 0; status && share < shares->count; share++)
        remove_chunks(&spooled, share);
    close_spool(&spooled);
    return status;
}
