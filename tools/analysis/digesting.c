#include "tools/analysis/digesting.h"

#include "io/digest_file.h"
#include "io/gaps.h"
#include "tools/analysis/hosts.h"
#include "tools/analysis/median.h"

#include <math.h>

static const char *text_of(const struct profile *profile, enum fact_scope scope, const char *key)
{
    return digest_text(profile_fact_text(profile, scope, key));
}

static const char *recording_of(const struct profile *profile)
{
    static const char *const costly[] = {
        "trace", "sample", "sample_rate", "instrument", "instrument_file", "kokkos_fence",
        "cuda",  "cpu",    "memory",      "papi",       "callers",         "start_paused"};
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < COUNT_OF(costly); i++)
        g_string_append_printf(all, "%s\n", text_of(profile, FACT_SETTING, costly[i]));
    return digest_text(all->str);
}

static void take_facts(struct digest *digest, struct profile_file *file)
{
    const struct profile *profile = profile_file_profile(file);
    digest->program = digest->executable = text_of(profile, FACT_RUN, "program");
    digest->command = text_of(profile, FACT_RUN, "command");
    digest->date = text_of(profile, FACT_RUN, "date");
    digest->user = text_of(profile, FACT_RUN, "user");
    digest->batch_job = text_of(profile, FACT_RUN, "batch_job");
    digest->job = text_of(profile, FACT_RUN, "job");
    digest->directory = text_of(profile, FACT_RUN, "directory");
    digest->recording = recording_of(profile);
    const struct fact *energy = profile_find_fact(profile, FACT_RUN, "energy_joules");
    digest->energy_joules = energy && energy->type == FACT_REAL ? energy->number.real : NAN;
    digest->job_size = profile->job_size;
    digest->rank_count = profile->rank_count;
    digest->host_count =
        profile_lacks(profile, GAP_HOSTS) ? NAN : (double)profile_file_host_count(file);
    digest->complete = profile_is_complete(profile);
    digest->seconds = (double)profile->totals[TOTAL_RUN].max / 1e9;
    digest->bytes_sent = profile_lacks(profile, total_name(TOTAL_BYTES_SENT))
                             ? NAN
                             : (double)profile->totals[TOTAL_BYTES_SENT].sum;
    for (uint32_t i = 0; i < profile->metric_count; i++)
        g_ptr_array_add(digest->metrics, (char *)digest_text(profile->metrics[i].name));
}

static void take_efficiencies(struct digest *digest, const struct analysis *analysis)
{
    const struct efficiency *efficiency = &analysis->efficiency;
    if (!efficiency->absent) {
        digest->parallel = efficiency->parallel;
        digest->load_balance = efficiency->load_balance;
        digest->communication = efficiency->communication;
    }
    if (efficiency->is_split) {
        digest->serialization = efficiency->serialization;
        digest->transfer = efficiency->transfer;
    }
    if (analysis->thread_efficiency.is_known)
        digest->openmp = analysis->thread_efficiency.whole;
    digest->roles = analysis->roles.count;
}

static void take_findings(struct digest *digest, const struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->count; i++) {
        const struct finding *finding = &analysis->findings[i];
        struct digest_finding kept = {.kind = digest_text(finding->kind->name),
                                      .title = digest_text(finding->kind->title),
                                      .location = digest_text(finding->where),
                                      .text = digest_text(finding->text),
                                      .rank = finding->rank,
                                      .gain = finding->gain / 1e9,
                                      .gain_is_bound = finding->kind->is_bound,
                                      .certain = !finding->uncertain,
                                      .reliable = !finding->unreliable};
        g_array_append_val(digest->findings, kept);
    }
    const struct digest_finding *largest = digest_main_finding(digest);
    digest->lost_seconds = largest ? fmin(largest->gain, digest->seconds) : 0;
}

/* `times` has the useful times of each host's ranks, by its name. */
static void take_host(struct digest *digest, GHashTable *times, const struct rank *rank)
{
    const char *name = digest_text(rank->host);
    GArray *useful = g_hash_table_lookup(times, name);
    if (!useful) {
        useful = g_array_new(FALSE, FALSE, sizeof(double));
        g_hash_table_insert(times, (char *)name, useful);
        g_array_append_vals(digest->hosts, &(struct digest_host){.name = name}, 1);
    }
    g_array_append_vals(useful, &(double){(double)rank->totals[TOTAL_USEFUL] / 1e9}, 1);
}

/* A rank takes a core for each busy thread, or for each of its team if those mostly sleep. */
static enum status take_ranks(struct digest *digest, struct profile_file *file, double team)
{
    const struct profile *profile = profile_file_profile(file);
    g_autoptr(GHashTable) times =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    struct rank rank = {0};
    double cores = 0;
    enum status status = STATUS_OK;
    for (uint32_t i = 0; i < profile->rank_count; i++) {
        if ((status = profile_file_read_rank(file, i, RANK_PLACEMENT, &rank)))
            break;
        if (i == 0 && *rank.executable)
            digest->executable = digest_text(rank.executable);
        double threads = (double)rank.totals[TOTAL_THREADS];
        cores += fmax(fmax(rank_busy_threads(&rank), threads > 1 ? team : 1), 1);
        if (!profile_lacks(profile, GAP_HOSTS) && !profile_lacks(profile, GAP_RANKS))
            take_host(digest, times, &rank);
    }
    rank_clear(&rank);
    digest->cores = round((cores > 0 ? cores / profile->rank_count : 1) * profile->job_size);
    for (unsigned i = 0; i < digest->hosts->len; i++) {
        struct digest_host *host = &g_array_index(digest->hosts, struct digest_host, i);
        GArray *useful = g_hash_table_lookup(times, host->name);
        host->ranks = useful->len;
        host->useful = median_of(&g_array_index(useful, double, 0), useful->len);
    }
    return status;
}

enum status digest_of_analysis(struct profile_file *file, const struct analysis *analysis,
                               struct digest **digest)
{
    *digest = digest_create();
    take_facts(*digest, file);
    take_efficiencies(*digest, analysis);
    if (!profile_is_imported(profile_file_profile(file))) /* none were looked for */
        take_findings(*digest, analysis);
    enum status status = take_ranks(*digest, file, analysis->thread_efficiency.threads);
    if (status)
        g_clear_pointer(digest, digest_destroy);
    return status;
}

enum status digest_make(struct profile_file *file, struct digest **digest)
{
    struct analysis analysis;
    enum status status = analysis_make(&analysis, file);
    *digest = NULL;
    if (!status)
        status = digest_of_analysis(file, &analysis, digest);
    analysis_clear(&analysis);
    return status;
}

void digest_store(const char *path)
{
    struct profile_file *file;
    struct digest *digest;
    if (!digest_suits_file(path) || profile_file_open(path, &file))
        return;
    enum status status = digest_make(file, &digest);
    profile_file_close(file);
    if (!status)
        digest_append(path, digest);
    digest_destroy(digest);
}
