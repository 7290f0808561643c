#include "tools/analysis/transfer.h"

/* Even a slow network needs no more for a call, and for a byte. */
static const double longest_latency = 20e3, longest_byte = 10;
static const double usual_to_shortest = 2; /* of calls that do not wait */

/* Without data on waiting, the shortest call shows what one costs, unless even that one waited. */
static double least_by_shortest_call(const struct inquiry *inquiry, uint32_t site)
{
    double calls = inquiry_site_sum(inquiry, METRIC_CALLS, site);
    double bytes = inquiry_site_sum(inquiry, METRIC_BYTES_SENT, site) +
                   inquiry_site_sum(inquiry, METRIC_BYTES_RECEIVED, site);
    double shortest = (double)profile_visits(inquiry->sites.profile, site).min;
    return MIN(usual_to_shortest * calls * shortest,
               calls * longest_latency + bytes * longest_byte);
}

struct transfer_time transfer_at(const struct inquiry *inquiry, uint32_t site)
{
    double time = inquiry->sites.times_in_run[site];
    if (!inquiry->knows_waits)
        return (struct transfer_time){time, MIN(time, least_by_shortest_call(inquiry, site)), 0};
    /* Nothing is known of the ranks that have no value. */
    const struct profile *profile = inquiry->profile;
    double known = (double)profile->metrics[profile_find_role(profile, ROLE_WAIT_TIME)].ranks /
                   profile->rank_count;
    double error = inquiry_role_sum(inquiry, ROLE_WAIT_ERROR, site) + (1 - known) * time;
    time = MAX(time - inquiry_role_sum(inquiry, ROLE_WAIT_TIME, site), 0);
    return (struct transfer_time){time, MAX(time - error, 0),
                                  MIN(time, inquiry_role_sum(inquiry, ROLE_CRITICAL_TIME, site))};
}

void transfer_add(struct transfer_time *sum, struct transfer_time part, double share)
{
    sum->time += share * part.time;
    sum->least += share * part.least;
    sum->critical += share * part.critical;
}

double transfer_cost(const struct inquiry *inquiry, struct transfer_time transfer)
{
    double mean = transfer.time / inquiry->profile->rank_count;
    if (!inquiry->knows_waits)
        return MIN(mean, inquiry_mean_total(inquiry, TOTAL_MPI) - inquiry->waiting);
    double room = inquiry->run - (double)inquiry->profile->totals[TOTAL_USEFUL].max;
    return MIN(inquiry->knows_path ? transfer.critical : mean, room);
}

const char *transfer_doubt(const struct inquiry *inquiry)
{
    return inquiry->knows_waits
               ? "Too few calls were seen to tell how much of it is waiting for late ranks, which "
                 "--trace would measure."
               : "This profile does not tell how much of it is waiting for late ranks, which one "
                 "with the setting waits would.";
}
