/* A rank whose memory keeps growing. */
#include "io/text/labels.h"
#include "io/text/units.h"
#include "tools/analysis/growth.h"
#include "tools/analysis/histories.h"
#include "tools/analysis/inquiry.h"

#include <inttypes.h>

struct growers {
    GArray *ranks; /* of int32_t, ascending */
    struct growth most;
    int32_t rank; /* that has the most */
    const char *host;
    bool finished;
};

static void take_rank(const struct rank *rank, void *context)
{
    struct growers *growers = context;
    struct growth growth;
    if (!growth_find(rank, &growth))
        return;
    g_array_append_val(growers->ranks, rank->id);
    if (growth.to - growth.from > growers->most.to - growers->most.from)
        *growers = (struct growers){growers->ranks, growth, rank->id, g_intern_string(rank->host),
                                    rank->finished};
}

/* In a large job it may be far from the ranks whose histories are read. */
static enum status take_largest(struct inquiry *inquiry, struct growers *growers)
{
    struct rank rank = {0};
    enum status status = profile_file_read_rank_by_id(
        inquiry->file, inquiry->profile->totals[TOTAL_PEAK_RESIDENT].max_rank, RANK_BINS, &rank);
    if (!status && !(growers->ranks->len && rank.id == growers->rank))
        take_rank(&rank, growers);
    rank_clear(&rank);
    return status;
}

static char *describe(const struct growers *growers, bool has_read_all)
{
    const struct growth *most = &growers->most;
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "The memory of rank %" PRId32 " grows steadily from %s to %s, by %s, from %s "
                    "into the run %s.",
                    growers->rank, units_bytes(most->from).text, units_bytes(most->to).text,
                    units_rate(most->to - most->from, most->until - most->since).text,
                    units_time(most->since).text,
                    growers->finished ? "to its end" : "until its data ends");
    if (growers->ranks->len > 1 && has_read_all) {
        g_string_append(text, " It grows on ");
        label_ranks(text, &g_array_index(growers->ranks, int32_t, 0), growers->ranks->len);
        g_string_append(text, ".");
    } else if (growers->ranks->len > 1) {
        g_string_append(text, " It grows on other ranks too.");
    }
    if (!growers->finished)
        g_string_append(text, " If the job was killed, it may have run out of memory.");
    g_string_append(text, " Unless each step is meant to keep more, look for a leak, such as "
                          "buffers, requests, datatypes or communicators that are never freed.");
    return g_string_free(text, FALSE);
}

static void find_memory_growth(struct inquiry *inquiry)
{
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int32_t));
    struct growers growers = {.ranks = ranks};
    bool reads_all = inquiry->profile->rank_count <= MOST_HISTORIES;
    inquiry->status = histories_read(inquiry->file, take_rank, &growers);
    if (!inquiry->status && !reads_all)
        inquiry->status = take_largest(inquiry, &growers);
    if (inquiry->status || !ranks->len)
        return;
    inquiry_add(inquiry, (struct finding){.rank = growers.rank,
                                          .from = growers.most.since,
                                          .where = g_strdup(growers.host),
                                          .text = describe(&growers, reads_all),
                                          .evidence = g_strdup("memory")});
}

const struct finding_kind memory_growth_kind = {.name = "memory_growth",
                                                .title = "Memory keeps growing",
                                                .sought = "growing memory",
                                                .find = find_memory_growth,
                                                .needs = NEED_HISTORY,
                                                .has_no_gain = true};
