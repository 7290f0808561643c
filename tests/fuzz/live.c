/* Reads any bytes as a live file. */
#include "core/read/read.h"
#include "tests/fuzz/pass_on.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct profile *profile;
    struct rank rank;
    if (live_read(data, size, live_last_seen(data, size), &profile, &rank))
        return 0;
    struct profile *whole = pass_on_profile(profile);
    pass_on_rank(&rank, profile, whole);
    profile_destroy(whole);
    profile_destroy(profile);
    rank_clear(&rank);
    return 0;
}
