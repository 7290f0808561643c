#include "core/profile/accumulate.h"
#include "core/profile/encoding.h"
#include "core/profile/first_release.h"
#include "io/spool/records.h"
#include "io/spool/spool.h"
#include "io/spool/spool_format.h"

#include <inttypes.h>
#include <stdlib.h>

struct spool_reader {
    char *path;
    struct records records; /* of the spool itself, or of the share that is being read */
    uint64_t ranks_offset;
    const struct profile *profile;
    int32_t latest_rank;
    uint32_t ranks_read;

    struct shares shares; /* there may be none */
    uint64_t stamp;
    uint32_t next_share;
};

static enum status fail_for(const struct spool_reader *reader, const char *cause)
{
    return status_fail(STATUS_BAD_DATA, "%s %s", reader->path, cause);
}

/* Puts the file's name before the message of a failure. */
static enum status name_file(const struct spool_reader *reader, enum status status)
{
    return status ? status_fail(status, "%s: %s", reader->path, status_message()) : STATUS_OK;
}

static enum status read_profile(struct spool_reader *reader, struct profile *profile)
{
    struct records *records = &reader->records;
    struct parser parser = {0};
    enum status status = STATUS_OK;
    while (!status && !parser_is_done(&parser) &&
           !(status = records_next(records, "its call tree")))
        status = name_file(reader, profile_decode_piece(profile, &parser, records->latest.data,
                                                        records->latest.size));
    if (!status && records->version == 1)
        profile_supply_meaning(profile);
    reader->ranks_offset = records->offset;
    return status;
}

static enum status read_shares(struct spool_reader *reader)
{
    enum status status = records_next(&reader->records, "its list of shares");
    if (status)
        return status;
    struct cursor cursor = cursor_over(reader->records.latest.data, reader->records.latest.size);
    reader->stamp = take_number(&cursor);
    shares_take(&cursor, reader->profile->job_size, &reader->shares);
    return cursor_require(&cursor, cursor.next == cursor.end)
               ? STATUS_OK
               : fail_for(reader, "is damaged in its list of shares");
}

static enum status rewind_ranks(struct spool_reader *reader)
{
    reader->latest_rank = -1;
    reader->ranks_read = reader->next_share = 0;
    if (!reader->shares.count)
        return records_return(&reader->records, reader->ranks_offset);
    records_close(&reader->records);
    return STATUS_OK;
}

/* A file that is missing, or has lost its header, has no intact records. */
static enum status open_share(struct spool_reader *reader, uint32_t share)
{
    char path[PATH_MAX];
    reader->next_share = share + 1;
    records_close(&reader->records);
    if (!share_files_has(spool_share_files(reader), share, SHARE_RANKS))
        return STATUS_OK;
    enum status status = share_files_path(spool_share_files(reader), share, SHARE_RANKS, path);
    if (!status)
        status = records_open(&reader->records, path);
    return status == STATUS_BAD_DATA ? STATUS_OK : status;
}

static enum status next_intact_record(struct spool_reader *reader, bool *done)
{
    enum status status;
    while (!(status = records_next_intact(&reader->records, done)) && *done &&
           reader->next_share < reader->shares.count)
        if ((status = open_share(reader, reader->next_share)))
            break;
    return status;
}

static enum status read_rank(struct spool_reader *reader, struct rank *rank)
{
    struct bytes *record = &reader->records.latest;
    bool done;
    enum status status = next_intact_record(reader, &done);
    if (status || done)
        return status ? status : fail_for(reader, "is cut short, or changed while it was read");
    status = rank_decode(record->data, record->size, reader->profile, rank);
    bytes_clear(record);
    if (status)
        return name_file(reader, status);
    if (rank->id <= reader->latest_rank)
        return fail_for(reader, "is damaged: its ranks are out of order");
    reader->latest_rank = rank->id;
    reader->ranks_read++;
    return STATUS_OK;
}

/* Makes the statistics those of the ranks that are left, so that they agree with the rows. */
static enum status salvage(struct spool_reader *reader, struct profile *profile, uint32_t intact)
{
    uint32_t stored = profile->rank_count;
    if (!intact)
        return fail_for(reader, "is cut short or damaged: the values of no rank are left");
    profile_forget_ranks(profile);
    struct rank rank = {0};
    enum status status = rewind_ranks(reader);
    while (!status && reader->ranks_read < intact && !(status = read_rank(reader, &rank)))
        status = rank.has_rows ? name_file(reader, rank_accumulate(&rank, profile))
                               : fail_for(reader, "is cut short or damaged, and past max_rows the "
                                                  "ranks that are left do not make a profile");
    rank_clear(&rank);
    if (status)
        return status;
    return profile_warn(profile,
                        "%s is cut short or damaged. Only %" PRIu32 " of its %" PRIu32
                        " ranks could be read, and message sizes are lost.",
                        reader->path, intact, stored);
}

/* The profile goes out before its ranks, so damage among them has to be known first. */
static enum status check_ranks(struct spool_reader *reader, struct profile *profile)
{
    enum status status = STATUS_OK;
    uint32_t intact = 0;
    for (bool done = false; !status && !done && intact < profile->rank_count; intact += !done)
        status = next_intact_record(reader, &done);
    if (!status && intact < profile->rank_count)
        status = salvage(reader, profile, intact);
    return status ? status : rewind_ranks(reader);
}

static enum status start(struct spool_reader *reader, const char *path, struct profile **profile)
{
    reader->path = strdup(path);
    reader->profile = *profile = profile_create();
    if (!reader->path || !*profile) {
        status_fail(STATUS_NO_MEMORY, "%s: out of memory", path);
        return STATUS_NO_MEMORY;
    }
    enum status status = records_open(&reader->records, path);
    if (!status)
        status = read_profile(reader, *profile);
    if (!status && reader->records.version == SPOOL_VERSION)
        status = read_shares(reader);
    return status ? status : rewind_ranks(reader);
}

static enum status open_spool(const char *path, bool checks, struct spool_reader **reader,
                              struct profile **profile)
{
    *profile = NULL;
    *reader = calloc(1, sizeof **reader);
    if (!*reader)
        return status_no_memory();
    enum status status = start(*reader, path, profile);
    if (!status && checks)
        status = check_ranks(*reader, *profile);
    else if (!status && !((*reader)->shares.count && profile_is_complete(*profile)))
        status = status_fail(STATUS_BAD_INPUT, "%s does not hold a whole job in shares", path);
    if (status) {
        spool_close(*reader);
        profile_destroy(*profile);
        *reader = NULL;
        *profile = NULL;
    }
    return status;
}

enum status spool_open(const char *path, struct spool_reader **reader, struct profile **profile)
{
    return open_spool(path, true, reader, profile);
}

enum status spool_open_shares(const char *path, struct spool_reader **reader,
                              struct profile **profile)
{
    return open_spool(path, false, reader, profile);
}

const struct shares *spool_shares(const struct spool_reader *reader)
{
    return &reader->shares;
}

struct share_files spool_share_files(const struct spool_reader *reader)
{
    return (struct share_files){reader->path, reader->stamp};
}

enum status spool_read_rank(struct spool_reader *reader, int32_t id, struct rank *rank)
{
    uint32_t share = (uint32_t)id / reader->shares.size;
    enum status status = STATUS_OK;
    if (reader->next_share != share + 1 || id <= reader->latest_rank) {
        reader->latest_rank = (int32_t)(share * reader->shares.size) - 1;
        status = open_share(reader, share);
    }
    for (bool done = false; !status && !done && reader->latest_rank + 1 < id; reader->latest_rank++)
        status = next_intact_record(reader, &done);
    if (!status)
        status = read_rank(reader, rank);
    if (!status && rank->id != id)
        return status_fail(STATUS_BAD_DATA, "%s is damaged in share %" PRIu32, reader->path, share);
    return status;
}

static enum status next_rank(void *context, struct rank *rank, bool *done)
{
    struct spool_reader *reader = context;
    *done = reader->ranks_read == reader->profile->rank_count;
    return *done ? STATUS_OK : read_rank(reader, rank);
}

struct rank_source spool_ranks(struct spool_reader *reader)
{
    return (struct rank_source){.next = next_rank, .context = reader};
}

void spool_close(struct spool_reader *reader)
{
    if (!reader)
        return;
    records_close(&reader->records);
    free(reader->path);
    free(reader);
}
