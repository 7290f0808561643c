/* Reads any bytes as a spool. */
#include "io/spool/spool.h"

#include "core/hash.h"
#include "io/spool/spool_format.h"
#include "tests/fuzz/pass_on.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* Without this, next to no change would get past the checksums. A zero one is left as it is. */
static void mend_checksums(int file, const uint8_t *data, size_t size)
{
    struct spool_frame frame;
    for (size_t at = sizeof(struct spool_header); at + sizeof frame <= size;) {
        memcpy(&frame, data + at, sizeof frame);
        size_t start = at + sizeof frame;
        if (frame.size > size - start)
            return;
        frame.inverse = frame.inverse ? ~frame.size : 0;
        frame.checksum = frame.checksum ? hash_bytes(data + start, frame.size) : 0;
        require(pwrite(file, &frame, sizeof frame, (off_t)at) > 0, "write");
        at = start + frame.size;
    }
}

static enum status read_spool(const char *path)
{
    struct spool_reader *reader;
    struct profile *profile;
    enum status status = spool_open(path, &reader, &profile);
    if (status)
        return status;
    struct profile *whole = pass_on_profile(profile);
    struct rank_source source = spool_ranks(reader);
    struct rank rank = {0};
    for (bool done; !(status = source.next(source.context, &rank, &done)) && !done;)
        pass_on_rank(&rank, profile, whole);
    rank_clear(&rank);
    spool_close(reader);
    profile_destroy(whole);
    profile_destroy(profile);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("spool", 0);
    require(write(file, data, size) == (ssize_t)size, "write");
    mend_checksums(file, data, size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    require(!read_spool(path) || strstr(status_message(), path), "name the file");
    close(file);
    return 0;
}
