#include "tools/fleet/fleet.h"

#include "tools/viewer/digests.h"

#include <math.h>

static bool is_within(struct period period, double start)
{
    if (isnan(start))
        return isinf(period.from) && isinf(period.to);
    return start >= period.from && start < period.to;
}

static int by_start(const void *left, const void *right)
{
    const struct fleet_job *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(fmax(a->start, 0), fmax(b->start, 0));
}

static int by_core_hours(const void *left, const void *right)
{
    const struct fleet_job *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(b->core_hours, a->core_hours);
}

static void choose_jobs(struct fleet *fleet, const GArray *listed, struct period period)
{
    for (unsigned i = 0; i < listed->len; i++) {
        const struct listed_job *entry = jobs_at(listed, i);
        if (entry->fault) {
            if (!entry->is_closed)
                g_ptr_array_add(fleet->skipped, entry->fault);
            continue;
        }
        struct fleet_job *job = g_new(struct fleet_job, 1);
        *job = fleet_job_of(entry->name, entry->digest);
        if (is_within(period, job->start))
            g_ptr_array_add(fleet->jobs, job);
        else
            g_free(job);
    }
    /* Other users' jobs come last, or they would hide the damaged ones. */
    for (unsigned i = 0; i < listed->len; i++)
        if (jobs_at(listed, i)->is_closed)
            g_ptr_array_add(fleet->skipped, jobs_at(listed, i)->fault);
    g_ptr_array_sort(fleet->jobs, by_start);
}

static void survey_jobs(struct fleet *fleet)
{
    for (unsigned i = 0; i < fleet->jobs->len; i++) {
        const struct fleet_job *job = fleet_job_at(fleet->jobs, i);
        if (job->digest->complete != 1)
            g_ptr_array_add(fleet->incomplete, fleet->jobs->pdata[i]);
        if (!isnan(job->start)) {
            fleet->first_date = *fleet->first_date ? fleet->first_date : job->digest->date;
            fleet->last_date = job->digest->date;
        }
        fleet->unjudged_jobs += isnan(job->digest->lost_seconds) != 0;
        if (!isnan(job->digest->energy_joules)) {
            fleet->energy_joules += job->digest->energy_joules;
            fleet->energy_jobs++;
        }
    }
    g_ptr_array_sort(fleet->incomplete, by_core_hours);
}

void fleet_make(struct fleet *fleet, GArray *listed, struct period period)
{
    *fleet = (struct fleet){.jobs = g_ptr_array_new_with_free_func(g_free),
                            .incomplete = g_ptr_array_new(),
                            .skipped = g_ptr_array_new(),
                            .first_date = "",
                            .last_date = ""};
    digests_skip_copies(listed, true);
    choose_jobs(fleet, listed, period);
    survey_jobs(fleet);
    fleet->total = losses_total(fleet->jobs);
    fleet->programs = losses_tally(fleet->jobs, BY_PROGRAM);
    fleet->users = losses_tally(fleet->jobs, BY_USER);
    fleet->kinds = losses_tally(fleet->jobs, BY_KIND);
    fleet->causes = losses_tally(fleet->jobs, BY_CAUSE);
    fleet->series = fleet_series(fleet->jobs);
    fleet->trends = trends_find(fleet->series, &fleet->series_compared);
    fleet->slow_hosts = slow_hosts_find(fleet->jobs, fleet->series, &fleet->hosts_compared);
}

void fleet_clear(struct fleet *fleet)
{
    GPtrArray *arrays[] = {fleet->jobs,  fleet->incomplete, fleet->skipped, fleet->programs,
                           fleet->users, fleet->kinds,      fleet->causes,  fleet->series};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        g_ptr_array_unref(arrays[i]);
    g_array_unref(fleet->trends);
    g_array_unref(fleet->slow_hosts);
}
