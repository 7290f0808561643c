#include "io/digest_file.h"

#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 16 << 20, LARGEST_DIGEST = 1 << 20, SUM_BYTES = 16 };

/* The last bytes of the file. The digest lies right before them. */
struct footer {
    uint32_t size;          /* of the digest, in little-endian order */
    uint8_t sum[SUM_BYTES]; /* MD5 of all that comes before the footer */
    char mark[12];
};

#define MARK "pmpidigest\n"

bool digest_suits_file(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) && about.st_size <= LARGEST_FILE;
}

static bool read_at(int file, void *to, size_t size, off_t offset)
{
    return pread(file, to, size, offset) == (ssize_t)size;
}

/* Of the file's first `length` bytes and the digest. */
static bool make_sum(int file, off_t length, GBytes *digest, uint8_t sum[SUM_BYTES])
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    uint8_t piece[1 << 16];
    for (off_t done = 0; done < length; done += (off_t)sizeof piece) {
        size_t size = MIN(sizeof piece, (size_t)(length - done));
        if (!read_at(file, piece, size, done))
            return false;
        g_checksum_update(checksum, piece, (gssize)size);
    }
    g_checksum_update(checksum, g_bytes_get_data(digest, NULL), (gssize)g_bytes_get_size(digest));
    g_checksum_get_digest(checksum, sum, &(gsize){SUM_BYTES});
    return true;
}

static bool append_to(int file, GBytes *digest)
{
    size_t size = g_bytes_get_size(digest);
    struct footer footer = {.size = GUINT32_TO_LE((uint32_t)size), .mark = MARK};
    off_t end = lseek(file, 0, SEEK_END);
    return size <= LARGEST_DIGEST && end > 0 && make_sum(file, end, digest, footer.sum) &&
           write(file, g_bytes_get_data(digest, NULL), size) == (ssize_t)size &&
           write(file, &footer, sizeof footer) == sizeof footer;
}

bool digest_append(const char *path, const struct digest *digest)
{
    int file = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0)
        return false;
    g_autoptr(GBytes) bytes = digest_encode(digest);
    bool written = append_to(file, bytes);
    return close(file) == 0 && written;
}

static struct digest *load_from(int file)
{
    struct footer footer;
    off_t end = lseek(file, 0, SEEK_END) - (off_t)sizeof footer;
    if (end <= 0 || end > LARGEST_FILE + LARGEST_DIGEST ||
        !read_at(file, &footer, sizeof footer, end) || memcmp(footer.mark, MARK, sizeof MARK) != 0)
        return NULL;
    uint32_t size = GUINT32_FROM_LE(footer.size);
    if (!size || size > LARGEST_DIGEST || size >= end)
        return NULL;
    void *data = g_malloc(size);
    bool was_read = read_at(file, data, size, end - size);
    g_autoptr(GBytes) bytes = g_bytes_new_take(data, size);
    uint8_t sum[SUM_BYTES];
    if (!was_read || !make_sum(file, end - size, bytes, sum) ||
        memcmp(sum, footer.sum, sizeof sum) != 0)
        return NULL;
    return digest_decode(bytes);
}

struct digest *digest_load(const char *path)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return NULL;
    struct digest *digest = load_from(file);
    close(file);
    return digest;
}
