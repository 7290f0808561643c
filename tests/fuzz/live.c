/* Reads any bytes as a live file. */
#include "core/read/read.h"
#include "tests/fuzz/pass_on.h"
#include "tests/unit/log_check.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct profile *profile;
    struct rank rank;
    struct rank_logs logs;
    if (live_read_mapped(data, size, 0, live_last_seen(data, size), &profile, &rank, &logs))
        return 0;
    if (log_fault(&logs.excerpt, profile->node_count, profile->job_size) ||
        log_fault(&logs.timeline, profile->node_count, profile->job_size))
        abort();
    rank_logs_clear(&logs);
    struct profile *whole = pass_on_profile(profile);
    pass_on_rank(&rank, profile, whole);
    profile_destroy(whole);
    profile_destroy(profile);
    rank_clear(&rank);
    return 0;
}
