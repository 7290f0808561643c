#include "core/hash.h"
#include "core/profile/accumulate.h"
#include "core/profile/encoding.h"
#include "core/profile/first_release.h"
#include "io/spool/spool.h"
#include "io/spool/spool_format.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct spool_reader {
    char *path;
    FILE *file;
    uint64_t size, offset;
    uint64_t ranks_offset;
    const struct profile *profile;
    int32_t latest_rank;
    uint32_t ranks_read;
    uint64_t version;
    struct bytes record;
};

enum record_state { RECORD_INTACT, RECORD_DAMAGED, RECORD_NONE };

static enum status fail_to_read(const struct spool_reader *reader)
{
    return status_fail(STATUS_SYSTEM, "cannot read %s: %s", reader->path, strerror(errno));
}

static enum status fail_for(const struct spool_reader *reader, const char *cause)
{
    return status_fail(STATUS_BAD_DATA, "%s %s", reader->path, cause);
}

/* Puts the file's name before the message of a failure. */
static enum status name_file(const struct spool_reader *reader, enum status status)
{
    return status ? status_fail(status, "%s: %s", reader->path, status_message()) : STATUS_OK;
}

static bool take(struct spool_reader *reader, void *bytes, size_t size)
{
    if (size > reader->size - reader->offset || fread(bytes, 1, size, reader->file) != size)
        return false;
    reader->offset += size;
    return true;
}

/* Moves on, a byte at a time, through any damage that comes first. */
static bool find_frame(struct spool_reader *reader, struct spool_frame *frame)
{
    unsigned char *bytes = (unsigned char *)frame;
    bool more = take(reader, frame, sizeof *frame);
    while (more && frame->inverse != ~frame->size) {
        memmove(bytes, bytes + 1, sizeof *frame - 1);
        more = take(reader, bytes + sizeof *frame - 1, 1);
    }
    return more;
}

static enum status read_record(struct spool_reader *reader, enum record_state *state)
{
    struct bytes *record = &reader->record;
    struct spool_frame frame;
    *state = RECORD_NONE;
    bytes_empty(record);
    if (find_frame(reader, &frame) && frame.size <= reader->size - reader->offset) {
        if (!bytes_reserve(record, frame.size))
            return name_file(reader, status_no_memory());
        record->size = frame.size;
        if (take(reader, record->data, record->size))
            *state = hash_bytes(record->data, record->size) == frame.checksum ? RECORD_INTACT
                                                                              : RECORD_DAMAGED;
    }
    return ferror(reader->file) ? fail_to_read(reader) : STATUS_OK;
}

static enum status open_file(struct spool_reader *reader)
{
    /* Without O_NONBLOCK, opening a pipe would wait for its writer. */
    int descriptor = open(reader->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat file;
    if (descriptor >= 0 && fstat(descriptor, &file) == 0)
        reader->file = fdopen(descriptor, "r");
    if (!reader->file) {
        enum status status = fail_to_read(reader);
        if (descriptor >= 0)
            close(descriptor);
        return status;
    }
    reader->size = (uint64_t)file.st_size;
    return S_ISREG(file.st_mode) ? STATUS_OK : fail_for(reader, "is not a file");
}

static enum status read_header(struct spool_reader *reader)
{
    struct spool_header header;
    if (!take(reader, &header, sizeof header))
        return fail_for(reader, reader->size ? "is too short to be a spool" : "is empty");
    if (memcmp(header.magic, SPOOL_MAGIC, sizeof header.magic) != 0)
        return fail_for(reader, "is not a spool of pmpiprof");
    reader->version = header.version;
    if (header.version < OLDEST_SPOOL_VERSION || header.version > SPOOL_VERSION)
        return status_fail(STATUS_BAD_DATA,
                           "%s has spool version %" PRIu64 ", and this program reads version %d. "
                           "Use the h5-report of the pmpiprof that ran the job.",
                           reader->path, header.version, SPOOL_VERSION);
    return STATUS_OK;
}

static enum status read_piece(struct spool_reader *reader, struct profile *profile,
                              struct parser *parser)
{
    const struct bytes *record = &reader->record;
    uint64_t start = reader->offset + sizeof(struct spool_frame);
    enum record_state state;
    enum status status = read_record(reader, &state);
    if (status)
        return status;
    if (state != RECORD_INTACT || reader->offset != start + record->size)
        return fail_for(reader, "is cut short or damaged in its call tree");
    return name_file(reader, profile_decode_piece(profile, parser, record->data, record->size));
}

static enum status read_profile(struct spool_reader *reader, struct profile **profile)
{
    struct parser parser = {0};
    reader->profile = *profile = profile_create();
    enum status status = *profile ? STATUS_OK : name_file(reader, status_no_memory());
    while (!status && !parser_is_done(&parser))
        status = read_piece(reader, *profile, &parser);
    if (!status && reader->version == 1)
        profile_supply_meaning(*profile);
    reader->ranks_offset = reader->offset;
    return status;
}

static enum status rewind_ranks(struct spool_reader *reader)
{
    reader->offset = reader->ranks_offset;
    reader->latest_rank = -1;
    reader->ranks_read = 0;
    return fseeko(reader->file, (off_t)reader->offset, SEEK_SET) ? fail_to_read(reader) : STATUS_OK;
}

static enum status next_intact_record(struct spool_reader *reader, bool *done)
{
    enum record_state state;
    enum status status;
    do
        status = read_record(reader, &state);
    while (!status && state == RECORD_DAMAGED);
    *done = state == RECORD_NONE;
    return status;
}

static enum status read_rank(struct spool_reader *reader, struct rank *rank)
{
    bool done;
    enum status status = next_intact_record(reader, &done);
    if (status || done)
        return status ? status : fail_for(reader, "changed while it was read");
    status = rank_decode(reader->record.data, reader->record.size, reader->profile, rank);
    bytes_clear(&reader->record);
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
    enum status status = reader->path ? open_file(reader) : status_no_memory();
    if (!status)
        status = read_header(reader);
    if (!status)
        status = read_profile(reader, profile);
    return status ? status : check_ranks(reader, *profile);
}

enum status spool_open(const char *path, struct spool_reader **reader, struct profile **profile)
{
    *profile = NULL;
    *reader = calloc(1, sizeof **reader);
    enum status status = *reader ? start(*reader, path, profile) : status_no_memory();
    if (status) {
        spool_close(*reader);
        profile_destroy(*profile);
        *reader = NULL;
        *profile = NULL;
    }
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
    if (reader->file)
        fclose(reader->file);
    bytes_clear(&reader->record);
    free(reader->path);
    free(reader);
}
