#include "tools/fleet/slow_hosts.h"

#include "core/compiler.h"
#include "tools/analysis/median.h"

#include <math.h>
#include <string.h>

/* Only the latest jobs count, so that a new fault shows and a repaired one goes. */
enum { LATEST_JOBS = 40 };

static const double false_alarms = 0.01; /* the chance of any, among hosts that are all alike */

/* How one host did in one job. */
struct trial {
    const struct fleet_job *job;
    double ratio;
    double chance;  /* of being slow there, if all hosts are alike: the share that was */
    unsigned place; /* among the job's hosts */
    bool is_slow;
};

/* The time of a host among others that did the same. */
struct entrant {
    const char *host;
    const struct fleet_job *job;
    unsigned place;
    double seconds;
};

static int by_start(const void *left, const void *right)
{
    const struct trial *a = left, *b = right;
    return COMPARE(a->job->start, b->job->start);
}

static void keep_latest(GArray *trials)
{
    g_array_sort(trials, by_start);
    if (trials->len > LATEST_JOBS)
        g_array_remove_range(trials, 0, trials->len - LATEST_JOBS);
}

static void add_trial(GHashTable *by_host, const char *host, struct trial trial)
{
    GArray *trials = g_hash_table_lookup(by_host, host);
    if (!trials) {
        trials = g_array_new(FALSE, FALSE, sizeof(struct trial));
        g_hash_table_insert(by_host, (char *)host, trials);
    }
    g_array_append_val(trials, trial);
    if (trials->len == LATEST_JOBS * 3 / 2)
        keep_latest(trials);
}

static void hold_contest(GHashTable *by_host, const GArray *entrants)
{
    const struct entrant *all = (const struct entrant *)(void *)entrants->data;
    double *times = g_new(double, entrants->len), slow = 0;
    for (unsigned i = 0; i < entrants->len; i++)
        times[i] = all[i].seconds;
    /* Of two, the usual one is the faster. */
    double usual = quantile_of(times, entrants->len, entrants->len > 2 ? 0.5 : 0);
    g_free(times);
    for (unsigned i = 0; i < entrants->len; i++)
        slow += fleet_is_slower(all[i].seconds, usual);
    for (unsigned i = 0; usual > 0 && i < entrants->len; i++)
        add_trial(by_host, all[i].host,
                  (struct trial){all[i].job, all[i].seconds / usual, slow / entrants->len,
                                 all[i].place, fleet_is_slower(all[i].seconds, usual)});
}

static const struct digest_host *host_at(const struct digest *digest, unsigned index)
{
    return &g_array_index(digest->hosts, struct digest_host, index);
}

/* Ranks run faster on a host that is not full, and rank 0 often has more to do. */
static void compare_within(GHashTable *by_host, const struct fleet_job *job)
{
    const struct digest *digest = job->digest;
    if (digest->roles != 1 || isnan(job->start))
        return;
    double fullest = 0;
    for (unsigned i = 0; i < digest->hosts->len; i++)
        fullest = fmax(fullest, host_at(digest, i)->ranks);
    g_autoptr(GArray) entrants = g_array_new(FALSE, FALSE, sizeof(struct entrant));
    for (unsigned i = fullest > 2 ? 0 : 1; i < digest->hosts->len; i++) {
        const struct digest_host *host = host_at(digest, i);
        if (host->ranks == fullest && host->useful > 0)
            g_array_append_vals(entrants, &(struct entrant){host->name, job, i, host->useful}, 1);
    }
    if (entrants->len > 1)
        hold_contest(by_host, entrants);
}

/* A job on one host is compared with the like jobs around it, since the program may change. */
static void compare_between(GHashTable *by_host, const GPtrArray *series)
{
    unsigned parts = series->len / LEAST_SERIES_JOBS;
    for (unsigned part = 0; part < parts; part++) {
        g_autoptr(GArray) entrants = g_array_new(FALSE, FALSE, sizeof(struct entrant));
        g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);
        unsigned end = part + 1 < parts ? (part + 1) * LEAST_SERIES_JOBS : series->len;
        for (unsigned i = part * LEAST_SERIES_JOBS; i < end; i++) {
            const struct fleet_job *job = fleet_job_at(series, i);
            if (job->digest->hosts->len != 1)
                return;
            struct entrant entrant = {host_at(job->digest, 0)->name, job, 0, job->digest->seconds};
            g_array_append_val(entrants, entrant);
            g_hash_table_add(hosts, (char *)entrant.host);
        }
        if (g_hash_table_size(hosts) > 1)
            hold_contest(by_host, entrants);
    }
}

/* How often a host like the others would be slow in at least so many of these jobs. */
static double chance_of(const GArray *trials, unsigned slow)
{
    double exactly[LATEST_JOBS + 1] = {1}, sum = 0;
    for (unsigned i = 0; i < trials->len; i++) {
        double chance = g_array_index(trials, struct trial, i).chance;
        for (unsigned count = i + 1; count > 0; count--)
            exactly[count] = exactly[count] * (1 - chance) + exactly[count - 1] * chance;
        exactly[0] *= 1 - chance;
    }
    for (unsigned count = slow; count <= trials->len; count++)
        sum += exactly[count];
    return sum;
}

static void judge(GArray *hosts, const char *name, const GArray *trials, double most_chance)
{
    struct slow_host host = {.name = name, .jobs = trials->len};
    g_autoptr(GHashTable) programs = g_hash_table_new(NULL, NULL);
    double ratios[LATEST_JOBS];
    const struct trial *previous = NULL;
    bool place_varies = false;
    for (unsigned i = 0; i < trials->len; i++) {
        const struct trial *trial = &g_array_index(trials, struct trial, i);
        if (!trial->is_slow)
            continue;
        ratios[host.slow_jobs++] = trial->ratio;
        host.latest = trial->job;
        host.programs += g_hash_table_add(programs, (char *)trial->job->digest->executable);
        place_varies |= previous && previous->place != trial->place;
        previous = trial;
    }
    /* One program may always give the same ranks more work, and get the same hosts. */
    if (host.slow_jobs < LEAST_HOST_JOBS || 2 * host.slow_jobs < host.jobs ||
        (host.programs < 2 && !place_varies) || chance_of(trials, host.slow_jobs) > most_chance)
        return;
    host.ratio = median_of(ratios, host.slow_jobs);
    g_array_append_val(hosts, host);
}

static int slowest_first(const void *left, const void *right)
{
    const struct slow_host *a = left, *b = right;
    return a->ratio == b->ratio ? strcmp(a->name, b->name) : COMPARE(b->ratio, a->ratio);
}

GArray *slow_hosts_find(const GPtrArray *jobs, const GPtrArray *all_series, unsigned *compared)
{
    g_autoptr(GHashTable) by_host =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (unsigned i = 0; i < jobs->len; i++)
        compare_within(by_host, fleet_job_at(jobs, i));
    for (unsigned i = 0; i < all_series->len; i++)
        compare_between(by_host, all_series->pdata[i]);

    GHashTableIter each;
    void *name, *trials;
    *compared = 0;
    for (g_hash_table_iter_init(&each, by_host); g_hash_table_iter_next(&each, NULL, &trials);) {
        keep_latest(trials);
        *compared += ((GArray *)trials)->len >= LEAST_HOST_JOBS;
    }
    GArray *hosts = g_array_new(FALSE, FALSE, sizeof(struct slow_host));
    for (g_hash_table_iter_init(&each, by_host); g_hash_table_iter_next(&each, &name, &trials);)
        judge(hosts, name, trials, false_alarms / MAX(*compared, 1));
    g_array_sort(hosts, slowest_first);
    return hosts;
}
