/* OpenMP threads that take turns at a lock or a critical section. */
#include "io/text/units.h"
#include "tools/analysis/inquiry.h"
#include "tools/analysis/teams.h"
#include "tools/analysis/thread_loads.h"

static void find_contention(struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    double gain = thread_loads_gain(inquiry->thread_loads, LOSS_LOCKS);
    if (gain < least_thread_loss * inquiry->run)
        return;
    g_autoptr(GArray) locks = teams_list_locks(profile);
    if (!locks->len)
        return;
    const struct team_site *lock = &g_array_index(locks, struct team_site, 0);
    char *label = inquiry_label(inquiry, &profile->nodes[lock->node]);
    inquiry_add(inquiry,
                (struct finding){
                    .rank = profile_spread(profile, METRIC_TIME, lock->node).max_rank,
                    .node = &profile->nodes[lock->node],
                    .gain = gain,
                    .where = label,
                    .text = g_strdup_printf(
                        "OpenMP threads take turns, most of all at %s, where together they wait %s "
                        "per rank. Move work out of the code that it protects, or let each thread "
                        "gather results of its own and combine them once, as a reduction does.",
                        label, units_time(lock->time).text),
                    .evidence = g_strdup("threads --sort locks")});
}

const struct finding_kind lock_contention_kind = {.name = "lock_contention",
                                                  .title = "Threads wait for a lock",
                                                  .find = find_contention,
                                                  .sought = "contention for locks",
                                                  .needs = NEED_OPENMP,
                                                  .is_bound = true};
