/* Reads any bytes as a .cali file. Whatever is accepted must be a sound profile, whose export is
 * accepted too. */
#include "io/export/cali.h"

#include "io/cali/import.h"
#include "io/gaps.h"
#include "tests/fuzz/pass_on.h"

#include <glib.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static int hold(const void *data, size_t size, char path[32])
{
    int file = memfd_create("cali", 0);
    require(write(file, data, size) == (ssize_t)size, "write");
    snprintf(path, 32, "/proc/self/fd/%d", file);
    return file;
}

static void check_ranks(struct profile_file *file)
{
    const struct profile *profile = profile_file_profile(file);
    require(profile->finished_count <= profile->rank_count && profile->rank_count > 0 &&
                profile->rank_count <= profile->job_size,
            "count the ranks");
    struct rank rank = {0};
    for (uint32_t i = 0, broken = NONE; i < profile_listed_ranks(profile); i++)
        require(!profile_file_read_rank(file, i, RANK_ALL, &rank) &&
                    (uint32_t)rank.id < profile->job_size &&
                    rank_check(&rank, &rank_tables[TABLE_ROWS], profile, &broken) && broken == NONE,
                "read a rank");
    rank_clear(&rank);
}

static void pass_through_export(struct profile_file *file, char *name, bool per_rank)
{
    char *text = NULL, path[32];
    size_t size = 0;
    struct export_request request = {.files = &file,
                                     .names = &name,
                                     .count = 1,
                                     .rank = ALL_RANKS,
                                     .per_rank = per_rank,
                                     .out = open_memstream(&text, &size)};
    require(request.out && !export_cali(&request) && fclose(request.out) == 0, "export");
    int copy = hold(text, size, path);
    struct cali_import import;
    require(!cali_import(&import, path) &&
                import.profile->rank_count == profile_file_profile(file)->rank_count,
            "read the export");
    cali_import_clear(&import);
    close(copy);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[32];
    int held = hold(data, size, path);
    struct profile_file *file = NULL;
    if (cali_recognize(path))
        require(!profile_file_open(path, &file) || strstr(status_message(), path), "name the file");
    if (file) {
        check_ranks(file);
        pass_through_export(file, path,
                            !profile_lacks(profile_file_profile(file), GAP_RANKS) && size % 2);
    }
    profile_file_close(file);
    close(held);
    return 0;
}
