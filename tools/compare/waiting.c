#include "tools/compare/waiting.h"

#include <glib.h>
#include <math.h>

/* The most that a transfer is taken to need. They are generous, so that what is left is waiting. */
static const double times_the_shortest = 3, least_latency = 2e3, nanoseconds_per_byte = 1;

/* A receive may wait every time, as in a pipeline. Its shortest call is no transfer beyond these.
 */
static const double most_latency = 1e5, most_nanoseconds_per_byte = 10;

/* A loop spins if it polls this often on a rank, with gaps this short. The gaps that are left in
 * such a loop take about `spin_gap`, and the rest is work that came before it. */
static const double least_polls = 1e4, longest_spin_gap = 2e3, spin_gap = 50;

static const double least_share_of_ranks = 0.9; /* that must have a metric */

static bool has_metric(const struct profile *profile, enum metric_role role)
{
    uint32_t metric = profile_find_role(profile, role);
    return profile_measured(profile, metric) &&
           profile->metrics[metric].ranks >= least_share_of_ranks * profile->rank_count;
}

enum evidence evidence_of(const struct profile *profile)
{
    if (profile->job_size == 1)
        return EVIDENCE_PATH;
    if (!has_metric(profile, ROLE_WAIT_TIME))
        return EVIDENCE_TOTALS;
    return has_metric(profile, ROLE_CRITICAL_BEFORE) ? EVIDENCE_PATH : EVIDENCE_WAITS;
}

static double mean_of(const struct profile *profile, uint32_t metric, uint32_t node)
{
    if (metric == NONE)
        return 0;
    return spread_mean(profile_spread(profile, metric, node), profile->metrics[metric].ranks);
}

static double excess_of(const struct profile *profile, enum total total)
{
    struct spread spread = profile->totals[total];
    return (double)spread.max - spread_mean(spread, profile->rank_count);
}

double imbalance_of(const struct profile *profile)
{
    return excess_of(profile, TOTAL_USEFUL);
}

double final_waiting_of(const struct profile *profile)
{
    return excess_of(profile, TOTAL_RUN);
}

double main_share_of(const struct profile *profile, uint32_t node)
{
    double time = mean_of(profile, METRIC_TIME, node);
    return time > 0 ? fmin(mean_of(profile, METRIC_MAIN_TIME, node) / time, 1) : 1;
}

/* Whether it can wait for another rank at all. */
static bool can_wait(const struct node *node)
{
    bool is_own_file_call = (node->classes & (CALL_FILE | CALL_COLLECTIVE)) == CALL_FILE;
    return node->kind == NODE_MPI && !is_own_file_call &&
           !(node->classes & (CALL_STARTS | CALL_NONBLOCKING | CALL_LOCAL));
}

/* Whether it does nothing but wait and move messages. */
static bool only_communicates(const struct node *node)
{
    return can_wait(node) && !(node->classes & CALL_FILE) &&
           node->classes & (CALL_COLLECTIVE | CALL_WAIT | CALL_POLL | CALL_SEND | CALL_RECEIVE);
}

static bool completes(const struct node *node)
{
    return node->kind == NODE_MPI && node->classes & (CALL_WAIT | CALL_POLL);
}

static double bytes_of(const struct profile *profile, uint32_t node)
{
    return mean_of(profile, METRIC_BYTES_SENT, node) +
           mean_of(profile, METRIC_BYTES_RECEIVED, node);
}

/* Bytes count at the call that starts to move them, and take their time in the one that ends that.
 * Returns how many there are for each nanosecond in such calls. */
static double pending_bytes_by_time(const struct profile *profile)
{
    double bytes = 0, time = 0;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        if (node->classes & (CALL_NONBLOCKING | CALL_ONE_SIDED))
            bytes += bytes_of(profile, i) + mean_of(profile, METRIC_BYTES_WRITTEN, i) +
                     mean_of(profile, METRIC_BYTES_READ, i);
        if (completes(node))
            time += mean_of(profile, METRIC_SELF_TIME, i);
    }
    return time > 0 ? bytes / time : 0;
}

/* The shortest call at a site is taken for one that did not wait. */
static double infer(const struct profile *profile, uint32_t index, double pending_bytes_by_time)
{
    const struct node *node = &profile->nodes[index];
    struct visits visits = profile_visits(profile, index);
    if (!only_communicates(node) || !visits.count)
        return 0;
    double time = mean_of(profile, METRIC_SELF_TIME, index);
    double bytes = bytes_of(profile, index) + (completes(node) ? pending_bytes_by_time * time : 0);
    double calls = node->classes & CALL_POLL ? 0 : mean_of(profile, METRIC_CALLS, index);
    double unhindered = calls * fmax(times_the_shortest * (double)visits.min, least_latency);
    if (!(node->classes & CALL_COLLECTIVE))
        unhindered = fmin(unhindered, calls * most_latency + bytes * most_nanoseconds_per_byte);
    return fmax(time - unhindered - bytes * nanoseconds_per_byte, 0);
}

static double spin_before(const struct profile *profile, uint32_t index)
{
    const struct node *node = &profile->nodes[index];
    double polls = mean_of(profile, METRIC_CALLS, index);
    double before = mean_of(profile, METRIC_TIME_BEFORE, index);
    bool spins = node->classes & CALL_POLL && before <= longest_spin_gap * polls &&
                 (double)profile_spread(profile, METRIC_CALLS, index).max >= least_polls;
    return spins ? fmin(before, spin_gap * polls) * main_share_of(profile, index) : 0;
}

/* What the mean rank spends in a call beyond the quickest, and is not yet taken for waiting. */
static double room_in(const struct profile *profile, uint32_t node, double waiting)
{
    if (!can_wait(&profile->nodes[node]))
        return 0;
    double least = (double)profile_spread(profile, METRIC_MAIN_TIME, node).min;
    return fmax(mean_of(profile, METRIC_MAIN_TIME, node) - least - waiting, 0);
}

/* Uneven work must be waited for somewhere, whatever the calls carry. */
static void add_imbalance(const struct profile *profile, struct call_waiting *waiting)
{
    double left = imbalance_of(profile) - final_waiting_of(profile), room = 0;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        left -= waiting[i].main;
        room += room_in(profile, i, waiting[i].main);
    }
    for (uint32_t i = 0; left > 0 && room > 0 && i < profile->node_count; i++)
        waiting[i].main += room_in(profile, i, waiting[i].main) * fmin(left / room, 1);
}

/* Leaves what was inferred where the profile's own estimate says next to nothing. */
static void use_measures(const struct profile *profile, struct call_waiting *waiting)
{
    uint32_t wait = profile_find_role(profile, ROLE_WAIT_TIME);
    uint32_t error = profile_find_role(profile, ROLE_WAIT_ERROR);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        double time = mean_of(profile, METRIC_MAIN_TIME, i);
        if (profile->nodes[i].kind == NODE_MPI && mean_of(profile, error, i) <= time / 2)
            waiting[i].main = fmin(mean_of(profile, wait, i), time);
    }
}

static double part_of_call(const struct profile *profile, uint32_t metric, uint32_t path)
{
    double whole = mean_of(profile, metric, profile->nodes[path].parent);
    return whole > 0 ? mean_of(profile, metric, path) / whole : 0;
}

static void share_among_paths(const struct profile *profile, struct call_waiting *waiting,
                              enum evidence evidence)
{
    uint32_t wait = evidence >= EVIDENCE_WAITS ? profile_find_role(profile, ROLE_WAIT_TIME) : NONE;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        uint32_t call = node_part_of(&profile->nodes[i]);
        if (call == NONE)
            continue;
        uint32_t guide = mean_of(profile, wait, call) > 0 ? wait : METRIC_MAIN_TIME;
        waiting[i] = (struct call_waiting){
            waiting[call].main * part_of_call(profile, guide, i),
            waiting[call].others * part_of_call(profile, METRIC_TIME, i),
            waiting[call].spin * part_of_call(profile, METRIC_TIME_BEFORE, i)};
    }
}

struct call_waiting *waiting_by_node(const struct profile *profile, enum evidence evidence)
{
    struct call_waiting *waiting = g_new0(struct call_waiting, profile->node_count);
    if (profile->job_size == 1)
        return waiting;
    double pending = pending_bytes_by_time(profile);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        if (!can_wait(&profile->nodes[i]))
            continue;
        double inferred = infer(profile, i, pending),
               on_main = inferred * main_share_of(profile, i);
        waiting[i] = (struct call_waiting){on_main, inferred - on_main, spin_before(profile, i)};
    }
    add_imbalance(profile, waiting);
    if (evidence >= EVIDENCE_WAITS)
        use_measures(profile, waiting);
    share_among_paths(profile, waiting, evidence);
    return waiting;
}
