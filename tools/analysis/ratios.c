#include "tools/analysis/ratios.h"

#include <math.h>

#define PAPI(preset)                   \
    {                                  \
        ROLE_HARDWARE, "PAPI_" #preset \
    }

const struct ratio ratios[] = {
    {"cpu_use", "CPU use", "CPU time over time", {ROLE_CPU_TIME, NULL}, {ROLE_TIME, NULL}, 1, true},
    {"ipc", "IPC", "instructions per cycle", PAPI(TOT_INS), PAPI(TOT_CYC), 1, false},
    {"l1_misses", "L1 misses", "per 1,000 instructions", PAPI(L1_DCM), PAPI(TOT_INS), 1e3, false},
    {"l2_misses", "L2 misses", "per 1,000 instructions", PAPI(L2_DCM), PAPI(TOT_INS), 1e3, false},
    {"l3_misses", "L3 misses", "per 1,000 instructions", PAPI(L3_TCM), PAPI(TOT_INS), 1e3, false},
    {"mispredicted", "Mispredicted", "of conditional branches", PAPI(BR_MSP), PAPI(BR_CN), 1, true},
    {"gflops", "Gflop/s", "of one thread", PAPI(FP_OPS), {ROLE_TIME, NULL}, 1, false},
    {"dp_gflops", "DP Gflop/s", "of one thread", PAPI(DP_OPS), {ROLE_TIME, NULL}, 1, false},
};

const size_t ratio_count = COUNT_OF(ratios);

/* Null unless every rank measured it. */
static const struct metric *find_part(const struct profile *profile, struct ratio_part part)
{
    uint32_t index = profile_find_metric(profile, metric_of_role(part.role, part.name).name);
    const struct metric *metric = index == NONE ? NULL : &profile->metrics[index];
    return metric && metric->role == part.role && metric->ranks == profile->rank_count ? metric
                                                                                       : NULL;
}

bool ratio_is_measured(const struct ratio *ratio, const struct profile *profile)
{
    return find_part(profile, ratio->dividend) && find_part(profile, ratio->divisor);
}

static double sum_of(const struct profile *profile, struct ratio_part part, uint32_t node)
{
    const struct metric *metric = find_part(profile, part);
    if (!metric || !metric_applies(metric, profile->nodes[node].kind))
        return NAN;
    return (double)metric_spread(metric, node).sum;
}

double ratio_at(const struct ratio *ratio, const struct profile *profile, uint32_t node)
{
    double divisor = sum_of(profile, ratio->divisor, node);
    return divisor > 0 ? ratio->scale * sum_of(profile, ratio->dividend, node) / divisor : NAN;
}
