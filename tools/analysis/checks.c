#include "tools/analysis/checks.h"

/* The first that is not met is given as the reason. */
static const struct {
    enum need need;
    const char *lack;
} lacks[] = {
    {NEED_RECORDING, "the profile is a .cali file"},
    {NEED_LENGTH, "the run is under 0.1 s"},
    {NEED_GPU, "no GPU was busy for 1% of the run"},
    {NEED_RANKS, "one rank"},
    {NEED_EFFICIENCY, "the ranks cannot be compared"},
    {NEED_GPU_RECORDS, "too many of the GPUs' records were dropped"},
    {NEED_HOSTS, "one host"},
    {NEED_OPENMP, "no OpenMP region was seen"},
    {NEED_HISTORY, "no history; run with --waits=on"},
    {NEED_WAITS, "no wait times; run with --waits=on"},
    {NEED_PATH, "no sure critical path; run with --trace"},
    {NEED_CORE_WAIT, "waits for a core were not counted"},
    {NEED_PLACEMENTS, "the threads' time on their CPUs was not recorded"},
};

enum status checks_survey(const struct inquiry *inquiry, unsigned *met)
{
    const struct profile *profile = inquiry->profile;
    struct rank rank = {0};
    enum status status =
        profile_file_read_rank(inquiry->file, 0, RANK_BINS | RANK_PLACEMENT, &rank);
    *met |= profile->job_size > 1 ? NEED_RANKS : 0;
    *met |= profile_file_host_count(inquiry->file) > 1 ? NEED_HOSTS : 0;
    *met |= profile_find_role(profile, ROLE_TEAM_TIME) != NONE ? NEED_OPENMP : 0;
    *met |= gpus_are_in_use(inquiry->gpus, inquiry->run) ? NEED_GPU : 0;
    *met |= inquiry->gpu_loads->len ? NEED_GPU_RECORDS : 0;
    *met |= rank.bin_count ? NEED_HISTORY : 0;
    *met |= inquiry->knows_waits ? NEED_WAITS : 0;
    *met |= inquiry->knows_path ? NEED_PATH : 0;
    *met |= profile->totals[TOTAL_CORE_WAIT].max ? NEED_CORE_WAIT : 0;
    *met |= rank.placement_count && rank.placements->cpu_time != NOT_MEASURED ? NEED_PLACEMENTS : 0;
    rank_clear(&rank);
    return status;
}

const char *checks_lack(unsigned needs, unsigned met)
{
    if (needs & NEED_PATH)
        needs |= NEED_WAITS;
    if (needs & NEED_GPU)
        needs |= NEED_GPU_RECORDS;
    for (size_t i = 0; i < COUNT_OF(lacks); i++)
        if (needs & ~met & lacks[i].need)
            return lacks[i].lack;
    return NULL;
}
