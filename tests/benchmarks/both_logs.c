/* usage: both_logs LIVE_FILE...
 * Analyses a traced job twice: from its excerpts, and from its timelines. Prints JSON for waits.py,
 * with one line for each analysis of each rank. Times are in nanoseconds. */
#include "core/read/read.h"
#include "core/waits/analysis.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct recorded {
    struct profile *profile;
    struct rank rank;
    struct rank_logs logs;
};

static void require(bool holds, const char *subject, const char *problem)
{
    if (holds)
        return;
    fprintf(stderr, "both_logs: %s: %s\n", subject, problem);
    exit(2);
}

static void load(const char *path, struct recorded *job, int32_t size)
{
    g_autofree char *bytes = NULL;
    size_t length;
    struct recorded one;
    require(g_file_get_contents(path, &bytes, &length, NULL), path, "it cannot be read");
    require(!live_read_mapped(bytes, length, 0, 0, &one.profile, &one.rank, &one.logs), path,
            "it is no live file");
    require(one.profile->job_size == (uint32_t)size && !job[one.rank.id].profile, path,
            "give the file of each rank once");
    require(one.logs.timeline.is_whole, path, "it has no whole timeline");
    job[one.rank.id] = one;
}

static void print_node(const struct recorded *one, const struct node_waits *found, bool is_first)
{
    const struct profile *profile = one->profile;
    const struct node *node = &profile->nodes[found->node];
    struct site site =
        node->site == NONE ? (struct site){.module = NONE} : profile->sites[node->site];
    g_autofree char *file =
        g_path_get_basename(site.module == NONE ? "unknown" : profile->modules[site.module].path);
    g_strcanon(file, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-", '_');
    uint32_t row = 0;
    while (one->rank.rows[row].node != found->node)
        row++;
    printf("%s{\"site\": \"%s %s+%#" PRIx64 "\", \"time\": %" PRIu64 ", \"wait\": %" PRIu64
           ", \"error\": %" PRIu64 ", \"caused\": %" PRIu64 ", \"critical_before\": %" PRIu64 "}",
           is_first ? "" : ", ", node->name, file, site.offset,
           rank_value(&one->rank, METRIC_MAIN_TIME, row), found->wait, found->wait_error,
           found->caused, found->critical_before);
}

static void print_rank(const struct recorded *one, const struct wait_results *results, bool traced)
{
    const struct wait_total *total = &results->total;
    printf("{\"traced\": %d, \"rank\": %d, \"run\": %" PRIu64 ", \"calls_seen\": %" PRIu64
           ", \"has_path\": %d, \"path_error\": %" PRIu64 ", \"ideal_run\": %" PRIu64
           ", \"ideal_error\": %" PRIu64 ", \"nodes\": [",
           traced, one->rank.id, one->rank.totals[TOTAL_RUN], total->calls_seen, total->has_path,
           total->path_error, total->ideal_run, total->ideal_error);
    for (uint32_t i = 0; i < results->node_count; i++)
        print_node(one, &results->nodes[i], i == 0);
    puts("]}");
}

static void analyse(struct recorded *job, int32_t size, bool traced)
{
    struct analyst **analysts = g_new(struct analyst *, size);
    for (int32_t id = 0; id < size; id++) {
        struct call_log *log = traced ? &job[id].logs.timeline : &job[id].logs.excerpt;
        analysts[id] = analyst_create(id, size, log, job[id].profile, &job[id].rank);
    }
    struct bulletin heard;
    require(!analysts_run(analysts, size, UINT64_MAX, &heard), "the analysis", "memory ran short");
    for (int32_t id = 0; id < size; id++) {
        struct wait_results results;
        require(!analyst_finish(analysts[id], &heard, &results), "its end", "memory ran short");
        print_rank(&job[id], &results, traced);
        wait_results_clear(&results);
        analyst_destroy(analysts[id]);
    }
    g_free(analysts);
}

int main(int argc, char **argv)
{
    int32_t size = argc - 1;
    require(size > 0, "usage", "both_logs LIVE_FILE...");
    struct recorded *job = g_new0(struct recorded, size);
    for (int32_t i = 0; i < size; i++)
        load(argv[i + 1], job, size);
    analyse(job, size, false);
    analyse(job, size, true);
    for (int32_t id = 0; id < size; id++) {
        rank_clear(&job[id].rank);
        profile_destroy(job[id].profile);
    }
    g_free(job);
}
