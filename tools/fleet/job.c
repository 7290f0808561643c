#include "tools/fleet/job.h"

#include <math.h>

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
static char *likeness(const struct digest *job)
{
    return g_strdup_printf("%p %p %p %p %p %.0f %.0f %.0f", (const void *)job->user,
                           (const void *)job->executable, (const void *)job->command,
                           (const void *)job->directory, (const void *)job->recording,
                           job->job_size, job->cores, job->host_count);
}

GPtrArray *fleet_series(const GPtrArray *jobs)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < jobs->len; i++) {
        const struct fleet_job *job = fleet_job_at(jobs, i);
        if (job->digest->complete != 1 || !*job->digest->command || isnan(job->start) ||
            !(job->digest->seconds > 0))
            continue;
        char *key = likeness(job->digest);
        GPtrArray *series = g_hash_table_lookup(known, key);
        if (!series) {
            series = g_ptr_array_new();
            g_ptr_array_add(all, series);
        }
        g_hash_table_insert(known, key, series);
        g_ptr_array_add(series, jobs->pdata[i]);
    }
    return all;
}
