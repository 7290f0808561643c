/* Ranks that were ready to run, but had no core, so that the run took longer. */
#include "io/text/labels.h"
#include "io/text/units.h"
#include "tools/analysis/core_delay.h"
#include "tools/analysis/hosts.h"
#include "tools/analysis/inquiry.h"

#include <inttypes.h>

/* Freed with g_free(). */
static char *advise(struct inquiry *inquiry, int32_t rank)
{
    struct rank head = {0};
    g_autoptr(GPtrArray) hosts = NULL;
    inquiry->status = profile_file_read_rank_by_id(inquiry->file, rank, 0, &head);
    if (!inquiry->status)
        inquiry->status =
            hosts_read(&hosts, inquiry->file, 0, inquiry->profile->rank_count, head.host);
    uint32_t threads = inquiry->status ? 0 : host_busy_threads(hosts->pdata[0]);
    struct cpu_mask cpus = threads ? host_cpus(hosts->pdata[0]) : (struct cpu_mask){0};
    if (threads <= cpu_mask_count(&cpus))
        return g_strdup("Give each busy thread a core that nothing else uses");
    return g_strdup_printf("The job has %u busy threads on the %s of %s. Run fewer ranks or "
                           "threads there",
                           threads, units_counted(cpu_mask_count(&cpus), "CPU").text, head.host);
}

static void find_shared_cores(struct inquiry *inquiry)
{
    struct spread wait = inquiry->profile->totals[TOTAL_CORE_WAIT];
    double delay;
    inquiry->status = core_delay(inquiry->file, &delay);
    if (inquiry->status || delay - inquiry->pinned_delay < LEAST_CORE_DELAY * inquiry->run)
        return;
    g_autoptr(GArray) sharing = g_array_new(FALSE, FALSE, sizeof(int32_t));
    const char *host = "";
    for (unsigned i = 0; i < inquiry->ranks->len; i++) {
        const struct rank *rank = &g_array_index(inquiry->ranks, struct rank, i);
        if ((double)rank->totals[TOTAL_CORE_WAIT] >= LEAST_CORE_DELAY * inquiry->run)
            g_array_append_val(sharing, rank->id);
        if (rank->id == wait.max_rank)
            host = rank->host;
    }
    g_autoptr(GString) who = g_string_new(NULL);
    if (inquiry->ranks->len == inquiry->profile->rank_count && sharing->len > 0)
        label_ranks(who, &g_array_index(sharing, int32_t, 0), sharing->len);
    else
        g_string_printf(who, "rank %" PRId32 ", and perhaps others,", wait.max_rank);
    who->str[0] = g_ascii_toupper(who->str[0]);
    g_autofree char *advice = advise(inquiry, wait.max_rank);
    inquiry_add(inquiry,
                (struct finding){.rank = wait.max_rank,
                                 .gain = delay - inquiry->pinned_delay,
                                 .where = g_strdup(host),
                                 .text = g_strdup_printf(
                                     "%s waited for a core for %s%s, while other ranks, threads or "
                                     "programs had it. %s, and measure again.",
                                     who->str, sharing->len > 1 ? "up to " : "",
                                     units_time((double)wait.max).text, advice),
                                 .evidence = g_strdup("ranks --sort core_wait_time")});
}

const struct finding_kind shared_cores_kind = {.name = "shared_cores",
                                               .title = "Shared cores",
                                               .find = find_shared_cores,
                                               .needs = NEED_CORE_WAIT,
                                               .is_bound = true,
                                               .distorts = true};
