#include "tools/fleet/job.h"

#include <math.h>
#include <string.h>

double fleet_parse_date(const char *text)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(text, NULL);
    return date ? (double)g_date_time_to_unix(date) : NAN;
}

struct fleet_job fleet_job_of(const char *name, const struct digest *digest)
{
    /* These take NaN for 0. */
    double cores = fmax(digest->cores, 0), seconds = fmax(digest->seconds, 0);
    return (struct fleet_job){.name = name,
                              .digest = digest,
                              .start = fleet_parse_date(digest->date),
                              .core_hours = cores * seconds / 3600,
                              .lost_hours =
                                  cores * fmin(fmax(digest->lost_seconds, 0), seconds) / 3600};
}

/* Equal texts have one address. */
static char *likeness(const struct digest *job, const char *command, const char *work)
{
    return g_strdup_printf("%p %p %p %.0f %.0f %.0f %zu %s%s", (const void *)job->user,
                           (const void *)job->executable, (const void *)job->recording,
                           job->job_size, job->cores, job->host_count, strlen(work), work, command);
}

static char *likeness_in_folder(const struct digest *job)
{
    return likeness(job, job->command, job->directory);
}

/* In another folder the same command reads another input, so only the traffic shows like work. A
 * job that sends little sends that whatever its input is, and gets null. */
static char *likeness_across_folders(const struct digest *job)
{
    static const double least_bytes_per_rank = 1e6, step = 1.01;
    if (strlen(job->directory) < 2 || !(job->bytes_sent >= least_bytes_per_rank * job->job_size))
        return NULL;
    g_auto(GStrv) parts = g_strsplit(job->command, job->directory, 0);
    g_autofree char *command = g_strjoinv(".", parts);
    g_autofree char *traffic = g_strdup_printf("%.0f", log(job->bytes_sent) / log(step));
    return likeness(job, command, traffic);
}

/* Takes the key. */
static void join(GPtrArray *all, GHashTable *by_key, char *key, void *job)
{
    GPtrArray *series = g_hash_table_lookup(by_key, key);
    if (!series) {
        series = g_ptr_array_new();
        g_ptr_array_add(all, series);
    }
    g_hash_table_insert(by_key, key, series);
    g_ptr_array_add(series, job);
}

static bool can_be_compared(const struct fleet_job *job)
{
    return job->digest->complete == 1 && *job->digest->command && !isnan(job->start) &&
           job->digest->seconds > 0;
}

/* How many jobs have each likeness_in_folder(). */
static GHashTable *count_in_folders(const GPtrArray *jobs)
{
    GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < jobs->len; i++) {
        if (!can_be_compared(fleet_job_at(jobs, i)))
            continue;
        char *key = likeness_in_folder(fleet_job_at(jobs, i)->digest);
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
        g_hash_table_insert(counts, key, GUINT_TO_POINTER(count + 1));
    }
    return counts;
}

GPtrArray *fleet_series(const GPtrArray *jobs)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) counts = count_in_folders(jobs);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < jobs->len; i++) {
        const struct fleet_job *job = fleet_job_at(jobs, i);
        if (!can_be_compared(job))
            continue;
        char *key = likeness_in_folder(job->digest);
        if (GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) < LEAST_SERIES_JOBS) {
            g_free(key);
            key = likeness_across_folders(job->digest);
        }
        if (key)
            join(all, by_key, key, jobs->pdata[i]);
    }
    return all;
}

bool fleet_series_has_one_folder(const GPtrArray *series)
{
    for (unsigned i = 1; i < series->len; i++)
        if (fleet_job_at(series, i)->digest->directory !=
            fleet_job_at(series, 0)->digest->directory)
            return false;
    return true;
}

bool fleet_is_slower(double seconds, double usual)
{
    static const double least_ratio = 1.1, least_seconds = 0.05;
    return seconds >= least_ratio * usual && seconds - usual >= least_seconds;
}
