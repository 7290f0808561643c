#include "io/spool/records.h"

#include "core/hash.h"
#include "io/spool/spool_format.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum record_state { RECORD_INTACT, RECORD_DAMAGED, RECORD_NONE };

static enum status fail_to_read(const struct records *records)
{
    return status_fail(STATUS_SYSTEM, "cannot read %s: %s", records->path, strerror(errno));
}

static enum status fail_for(const struct records *records, const char *cause)
{
    return status_fail(STATUS_BAD_DATA, "%s %s", records->path, cause);
}

static bool take(struct records *records, void *bytes, size_t size)
{
    if (size > records->size - records->offset || fread(bytes, 1, size, records->file) != size)
        return false;
    records->offset += size;
    return true;
}

/* Moves on, a byte at a time, through any damage that comes first. */
static bool find_frame(struct records *records, struct spool_frame *frame)
{
    unsigned char *bytes = (unsigned char *)frame;
    bool more = take(records, frame, sizeof *frame);
    while (more && frame->inverse != ~frame->size) {
        memmove(bytes, bytes + 1, sizeof *frame - 1);
        more = take(records, bytes + sizeof *frame - 1, 1);
    }
    return more;
}

static enum status read_record(struct records *records, enum record_state *state)
{
    struct bytes *record = &records->latest;
    struct spool_frame frame;
    *state = RECORD_NONE;
    bytes_empty(record);
    if (find_frame(records, &frame) && frame.size <= records->size - records->offset) {
        if (!bytes_reserve(record, frame.size))
            return status_fail(STATUS_NO_MEMORY, "%s: out of memory", records->path);
        record->size = frame.size;
        if (take(records, record->data, record->size))
            *state = hash_bytes(record->data, record->size) == frame.checksum ? RECORD_INTACT
                                                                              : RECORD_DAMAGED;
    }
    return records->file && ferror(records->file) ? fail_to_read(records) : STATUS_OK;
}

enum status records_next_intact(struct records *records, bool *done)
{
    enum record_state state;
    enum status status;
    do
        status = read_record(records, &state);
    while (!status && state == RECORD_DAMAGED);
    *done = state == RECORD_NONE;
    return status;
}

enum status records_next(struct records *records, const char *where)
{
    uint64_t start = records->offset + sizeof(struct spool_frame);
    enum record_state state;
    enum status status = read_record(records, &state);
    if (!status && (state != RECORD_INTACT || records->offset != start + records->latest.size))
        return status_fail(STATUS_BAD_DATA, "%s is cut short or damaged in %s", records->path,
                           where);
    return status;
}

enum status records_return(struct records *records, uint64_t offset)
{
    records->offset = offset;
    return fseeko(records->file, (off_t)offset, SEEK_SET) ? fail_to_read(records) : STATUS_OK;
}

static enum status open_file(struct records *records)
{
    /* Without O_NONBLOCK, opening a pipe would wait for its writer. */
    int descriptor = open(records->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat file = {0};
    if (descriptor >= 0 && fstat(descriptor, &file) == 0)
        records->file = fdopen(descriptor, "r");
    if (!records->file) {
        enum status status = fail_to_read(records);
        if (descriptor >= 0)
            close(descriptor);
        return status;
    }
    records->size = (uint64_t)file.st_size;
    return S_ISREG(file.st_mode) ? STATUS_OK : fail_for(records, "is not a file");
}

static enum status read_header(struct records *records)
{
    struct spool_header header;
    if (!take(records, &header, sizeof header))
        return fail_for(records, records->size ? "is too short to be a spool" : "is empty");
    if (memcmp(header.magic, SPOOL_MAGIC, sizeof header.magic) != 0)
        return fail_for(records, "is not a spool of pmpiprof");
    records->version = header.version;
    if (header.version < OLDEST_SPOOL_VERSION || header.version > SPOOL_VERSION)
        return status_fail(STATUS_BAD_DATA,
                           "%s has spool version %" PRIu64 ", and this program reads version %d. "
                           "Use the h5-report of the pmpiprof that ran the job.",
                           records->path, header.version, SPOOL_VERSION);
    return STATUS_OK;
}

enum status records_open(struct records *records, const char *path)
{
    records_close(records);
    records->path = strdup(path);
    enum status status = records->path ? open_file(records) : status_no_memory();
    if (!status)
        status = read_header(records);
    if (status)
        records_close(records);
    return status;
}

void records_close(struct records *records)
{
    if (records->file)
        fclose(records->file);
    bytes_clear(&records->latest);
    free(records->path);
    *records = (struct records){0};
}
