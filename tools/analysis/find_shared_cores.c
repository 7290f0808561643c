/* Ranks that were ready to run, but had no core, so that the run took longer. */
#include "io/text/labels.h"
#include "io/text/units.h"
#include "tools/analysis/core_delay.h"
#include "tools/analysis/inquiry.h"

#include <inttypes.h>

static void find_shared_cores(struct inquiry *inquiry)
{
    struct spread wait = inquiry->profile->totals[TOTAL_CORE_WAIT];
    double delay;
    inquiry->status = core_delay(inquiry->file, &delay);
    if (inquiry->status || delay < LEAST_CORE_DELAY * inquiry->run)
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
    inquiry_add(
        inquiry,
        (struct finding){
            .rank = wait.max_rank,
            .gain = delay,
            .where = g_strdup(host),
            .text = g_strdup_printf(
                "%s waited for a core for %s%s, while other ranks, threads or "
                "programs had it. Give each rank a core of its own, and measure again.",
                who->str, sharing->len > 1 ? "up to " : "", units_time((double)wait.max).text),
            .evidence = g_strdup("ranks --sort core_wait_time")});
}

const struct finding_kind shared_cores_kind = {.name = "shared_cores",
                                               .title = "Shared cores",
                                               .find = find_shared_cores,
                                               .is_bound = true,
                                               .distorts = true};
