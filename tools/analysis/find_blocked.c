/* Time that samples found in system calls: on files, or blocked for any other reason. */
#include "io/text/labels.h"
#include "io/text/safe.h"
#include "io/text/units.h"
#include "tools/analysis/gpu_loads.h"
#include "tools/analysis/stalls.h"

#include <inttypes.h>
#include <math.h>

enum { LEAST_SAMPLES = 8, WIDEST_NAME = 60 };

static const double least_even_share = 0.1; /* of the run, where all ranks have as much */
static const double few_ranks_share = 0.6;  /* of the most, below which the mean makes it a few's */

/* No fix makes writing or reading free. */
static const struct finding_kind file_kind = {
    .name = "file_io", .title = "Slow file I/O", .is_bound = true};

static const struct {
    const char *wait, *advice;
} causes[BLOCK_CAUSES] = {
    [BLOCK_PIPE] = {"waiting on a pipe",
                    "The other end sets the pace. Speed that up, or pass less through it."},
    [BLOCK_SOCKET] = {"waiting on a socket",
                      "The other end sets the pace. Ask it less often, or work meanwhile."},
    [BLOCK_TERMINAL] = {"on a terminal", "Use it less, or use a file in its place."},
    [BLOCK_SLEEP] = {"asleep", "Shorten or remove the sleep."},
    [BLOCK_LOCK] = {"waiting for a lock or another thread",
                    "Its other threads hardly run meanwhile. Find what they wait for."},
    [BLOCK_FILE_LOCK] = {"waiting for a lock on a file",
                         "Hold that lock for less time, or give each process its own file."},
    [BLOCK_CHILD] = {"waiting for a child process",
                     "Run that command less often, or go on working while it runs."},
    [BLOCK_POLL] = {"waiting for a descriptor or a timeout",
                    "Find what it waits for, or work meanwhile."},
    [BLOCK_PAGE] = {"in page faults",
                    "The pages come from a mapped file or from swap. Read the file ahead, or use "
                    "less memory."},
};

/* What a stall costs the job. */
struct cost {
    double gain, mean, most;
    int32_t rank;       /* that has the most */
    double in_heaviest; /* that rank's time in the heaviest call */
};

/* Without the stall, the run is as long as the most work that is left. */
static struct cost cost_by_rank(const struct inquiry *inquiry, const struct stall *stall)
{
    struct cost cost = {.mean = stall->time / inquiry->profile->rank_count};
    double work = 0, work_left = 0, critical = 0;
    for (uint32_t i = 0; i < inquiry->panel->count; i++) {
        const struct panelist *member = &inquiry->panel->members[i];
        double time = stall->by_member[i].time;
        if (time > cost.most) {
            cost.most = time;
            cost.rank = member->rank.id;
            cost.in_heaviest = stall->by_member[i].in_heaviest;
        }
        /* A rank that sleeps between polls waits for others. */
        if (stall->cause == BLOCK_SLEEP)
            time = fmax(time - panel_time_between_polls(inquiry, member), 0);
        /* And one that sleeps while its GPU works loses nothing. */
        time = fmax(time - gpu_load_of(inquiry, member->rank.id).hidden, 0);
        work = fmax(work, member->work);
        work_left = fmax(work_left, member->work - time);
        if (inquiry->knows_path && member->rank.wait_total_count)
            time =
                fmin(time, (double)(member->rank.wait_total->critical + inquiry->job.path_error));
        critical += member->weight * time;
    }
    cost.gain = fmin(work - work_left, critical);
    return cost;
}

/* Where ranks cannot be compared, as in a job that died, only the mean is sure to be lost. */
static struct cost cost_by_mean(const struct inquiry *inquiry, const struct stall *stall)
{
    const struct profile *profile = inquiry->profile;
    struct spread spread =
        profile_spread(profile, profile_find_role(profile, ROLE_MAIN_FRAME_TIME), stall->heaviest);
    double mean = stall->time / profile->rank_count;
    return (struct cost){mean, mean, fmax((double)spread.max, mean), spread.max_rank,
                         (double)spread.max};
}

static void append_name(GString *text, const char *words, const char *name)
{
    g_autofree char *shortened = text_shorten(name, WIDEST_NAME);
    g_string_append_printf(text, "%s%s", words, shortened);
}

/* The line in a frame's function that made most of the stall's calls; or else its first. */
static uint32_t line_in(const struct profile *profile, const struct stall *stall, uint32_t frame)
{
    struct leader line = {0};
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *row = &profile->nodes[i];
        if (row->kind == NODE_LINE && row->number == stall->cause && row->site != NONE &&
            strcmp(row->name, profile->nodes[frame].name) == 0)
            leader_add(&line, i,
                       (double)profile_spread(profile, profile_frame_time(profile), i).sum);
    }
    return profile->nodes[line.largest > 0 ? line.index : frame].site;
}

static void append_function(GString *text, const struct profile *profile, const struct stall *stall)
{
    uint32_t named = stall_named_frame(profile, stall->heaviest);
    bool is_in_library = named > stall->function;
    if (is_in_library)
        append_name(text, " in ", profile->nodes[named].name);
    uint32_t site = line_in(profile, stall, stall->function);
    const char *function = profile->nodes[stall->function].name;
    if (site != NONE && profile->sites[site].inlined_count && profile->sites[site].is_own)
        function = profile_source_frame(profile, &profile->sites[site], 0).function;
    append_name(text, is_in_library ? ", from " : " in ", function);
    if (site != NONE && profile->sites[site].line)
        label_place(g_string_append_c(text, ' '), profile, site);
}

/* The file with the most time below a system call, or null. */
static const char *file_below(const struct profile *profile, uint32_t call, bool *has_others)
{
    struct leader file = {0};
    for (uint32_t i = call + 1; i < profile->node_count; i++)
        if (profile->nodes[i].parent == call)
            leader_add(&file, i,
                       (double)profile_spread(profile, profile_frame_time(profile), i).sum);
    *has_others = file.sum > file.largest;
    return file.largest > 0 ? profile->nodes[file.index].name : NULL;
}

static const char *file_advice(const struct stall *stall, const char *call)
{
    if (strstr(call, "sync"))
        return "Sync less often, or write less between syncs.";
    if (!strstr(call, "read") && !strstr(call, "write") && !strstr(call, "seek"))
        return "Open, close and look up files less often, or use fewer of them.";
    if (stall->blocked < stall->time / 2)
        return "That is mostly the kernel's CPU time. Move less data, in larger blocks, and flush "
               "less often.";
    return "That is mostly waiting for the storage. Move less data, in larger blocks or on another "
           "thread, or use a faster file system.";
}

static bool is_of_few(struct cost cost)
{
    return cost.mean <= few_ranks_share * cost.most;
}

/* It quotes the heaviest call, as the view of samples shows it. */
static char *describe(const struct profile *profile, const struct stall *stall, struct cost cost)
{
    GString *text = g_string_new(NULL);
    struct spread spread = profile_spread(profile, profile_frame_time(profile), stall->heaviest);
    double mean = spread_mean(spread, profile->metrics[profile_frame_time(profile)].ranks);
    if (is_of_few(cost) || profile->rank_count == 1)
        g_string_printf(text, "Rank %" PRId32 " spends %s", cost.rank,
                        units_time(cost.in_heaviest).text);
    else
        g_string_printf(text, "The mean rank spends %s", units_time(mean).text);
    if (stall->cause != BLOCK_FILE)
        g_string_append_printf(text, " %s", causes[stall->cause].wait);
    append_function(text, profile, stall);
    bool has_others;
    const char *call = profile->nodes[stall->heaviest].name;
    const char *file = file_below(profile, stall->heaviest, &has_others);
    if (stall->cause != BLOCK_PAGE)
        append_name(text, ", in the system call ", call);
    if (file) {
        append_name(text, " on ", label_file_name(profile, file));
        g_string_append(text, has_others ? " and other files" : "");
    }
    g_string_append(text, mean < 0.8 * cost.mean ? ", and more in like calls" : "");
    g_string_append(text, is_of_few(cost) ? "; other ranks wait. " : ". ");
    g_string_append(text, stall->cause == BLOCK_FILE ? file_advice(stall, call)
                                                     : causes[stall->cause].advice);
    return g_string_free(text, FALSE);
}

static bool report(struct inquiry *inquiry, const struct stall *stall)
{
    struct cost cost = inquiry->panel ? cost_by_rank(inquiry, stall) : cost_by_mean(inquiry, stall);
    bool is_uneven = inquiry->panel && cost.most - cost.mean >= inquiry->least_gain;
    if (stall->samples < LEAST_SAMPLES ||
        (!is_uneven && cost.gain < least_even_share * inquiry->run))
        return false;
    const struct node *function = &inquiry->profile->nodes[stall->function];
    bool is_added = inquiry_add(
        inquiry,
        (struct finding){.kind = stall->cause == BLOCK_FILE ? &file_kind : NULL,
                         .rank = cost.rank,
                         .gain = cost.gain,
                         .uncertain = !inquiry->panel,
                         .where = g_strdup(function->name),
                         .text = describe(inquiry->profile, stall, cost),
                         .evidence = is_of_few(cost)
                                         ? g_strdup_printf("samples --rank %" PRId32, cost.rank)
                                         : g_strdup("samples"),
                         .node = function});
    inquiry->stalled += is_added ? cost.mean : 0;
    return is_added;
}

static void find_stalls(struct inquiry *inquiry)
{
    struct stalls stalls = stalls_find(inquiry);
    for (uint32_t i = 0; !inquiry->status && i < stalls.count; i++) {
        if (!report(inquiry, &stalls.all[i]))
            continue;
        for (uint32_t node = 0; node < inquiry->profile->node_count; node++)
            if (stalls.of_node[node] == i)
                g_array_append_val(inquiry->stalled_calls, node);
    }
    stalls_clear(&stalls);
}

const struct finding_kind blocked_kind = {.name = "blocked",
                                          .title = "Blocked time",
                                          .find = find_stalls,
                                          .needs = NEED_HISTORY,
                                          .is_bound = true};
