#include "core/hash.h"
#include "io/spool/spool.h"
#include "io/spool/spool_format.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { BUFFER_SIZE = 256 * 1024 };

struct spool_writer {
    FILE *file;
    uint64_t room; /* writing past the limit on a file's size would kill the program */
    char path[PATH_MAX], partial[PATH_MAX];
    char buffer[BUFFER_SIZE];
};

static enum status fail_to_write(const char *path, int error)
{
    return status_fail(STATUS_SYSTEM, "cannot write %s: %s", path, strerror(error));
}

static enum status put(struct spool_writer *writer, const void *bytes, size_t size)
{
    if (size > writer->room)
        return fail_to_write(writer->path, EFBIG);
    writer->room -= size;
    return fwrite(bytes, 1, size, writer->file) == size ? STATUS_OK
                                                        : fail_to_write(writer->path, errno);
}

static enum status start(struct spool_writer *writer, const char *path, bool has_shares)
{
    if (snprintf(writer->partial, PATH_MAX, "%s" SPOOL_PARTIAL_SUFFIX, path) >= PATH_MAX)
        return fail_to_write(path, ENAMETOOLONG);
    snprintf(writer->path, PATH_MAX, "%s", path);
    unlink(writer->partial);
    writer->file = fopen(writer->partial, "wxe");
    if (!writer->file)
        return fail_to_write(path, errno);
    setvbuf(writer->file, writer->buffer, _IOFBF, sizeof writer->buffer);

    struct rlimit limit;
    writer->room = getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
    const struct spool_header header = {
        .magic = SPOOL_MAGIC, .version = has_shares ? SPOOL_VERSION : UNSHARED_SPOOL_VERSION};
    return put(writer, &header, sizeof header);
}

enum status spool_create(const char *path, bool has_shares, struct spool_writer **writer)
{
    *writer = calloc(1, sizeof **writer);
    enum status status = *writer ? start(*writer, path, has_shares) : status_no_memory();
    if (status) {
        spool_writer_destroy(*writer);
        *writer = NULL;
    }
    return status;
}

enum status spool_put(void *writer, const void *bytes, size_t size)
{
    const struct spool_frame frame = {
        .size = size, .inverse = ~(uint64_t)size, .checksum = hash_bytes(bytes, size)};
    enum status status = put(writer, &frame, sizeof frame);
    return status ? status : put(writer, bytes, size);
}

enum status spool_commit(void *context)
{
    struct spool_writer *writer = context;
    /* EINVAL: the file system cannot be asked to. */
    if (fflush(writer->file) != 0 || (fdatasync(fileno(writer->file)) != 0 && errno != EINVAL) ||
        rename(writer->partial, writer->path) != 0)
        return fail_to_write(writer->path, errno);
    fclose(writer->file);
    writer->file = NULL;
    return STATUS_OK;
}

void spool_writer_destroy(struct spool_writer *writer)
{
    if (writer && writer->file) {
        fclose(writer->file);
        unlink(writer->partial);
    }
    free(writer);
}
