#include "tools/analysis/ratios.h"

#include <math.h>

const struct ratio ratios[] = {
    {"cpu_use", "CPU use", "CPU time over time", "cpu_time", "time", 1, true},
    {"ipc", "IPC", "instructions per cycle", "PAPI_TOT_INS", "PAPI_TOT_CYC", 1, false},
    {"l1_misses", "L1 misses", "per 1,000 instructions", "PAPI_L1_DCM", "PAPI_TOT_INS", 1e3, false},
    {"l2_misses", "L2 misses", "per 1,000 instructions", "PAPI_L2_DCM", "PAPI_TOT_INS", 1e3, false},
    {"l3_misses", "L3 misses", "per 1,000 instructions", "PAPI_L3_TCM", "PAPI_TOT_INS", 1e3, false},
    {"mispredicted", "Mispredicted", "of conditional branches", "PAPI_BR_MSP", "PAPI_BR_CN", 1,
     true},
    {"gflops", "Gflop/s", "of one thread", "PAPI_FP_OPS", "time", 1, false},
    {"dp_gflops", "DP Gflop/s", "of one thread", "PAPI_DP_OPS", "time", 1, false},
};

const size_t ratio_count = COUNT_OF(ratios);

static bool all_ranks_have(const struct profile *profile, const char *name)
{
    uint32_t metric = profile_find_metric(profile, name);
    return metric != NONE && profile->metrics[metric].ranks == profile->rank_count;
}

bool ratio_is_measured(const struct ratio *ratio, const struct profile *profile)
{
    return all_ranks_have(profile, ratio->dividend) && all_ranks_have(profile, ratio->divisor);
}

static double sum_of(const struct profile *profile, const char *metric, uint32_t node)
{
    return (double)profile_spread(profile, profile_find_metric(profile, metric), node).sum;
}

double ratio_at(const struct ratio *ratio, const struct profile *profile, uint32_t node)
{
    double divisor = sum_of(profile, ratio->divisor, node);
    return divisor > 0 ? ratio->scale * sum_of(profile, ratio->dividend, node) / divisor : NAN;
}
