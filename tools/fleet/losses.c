#include "tools/fleet/losses.h"

#include "core/compiler.h"

#include <math.h>
#include <string.h>

static void add_job(struct tally *tally, const struct fleet_job *job)
{
    tally->jobs++;
    tally->core_hours += job->core_hours;
    tally->lost_hours += job->lost_hours;
    if (job->lost_hours > (tally->worst ? tally->worst->lost_hours : 0))
        tally->worst = job;
    if (!isnan(job->digest->parallel)) {
        tally->rated_hours += job->core_hours;
        tally->useful_hours += job->core_hours * job->digest->parallel;
    }
}

struct tally losses_total(const GPtrArray *jobs)
{
    struct tally total = {.name = ""};
    for (unsigned i = 0; i < jobs->len; i++)
        add_job(&total, fleet_job_at(jobs, i));
    return total;
}

double tally_efficiency(const struct tally *tally)
{
    return tally->rated_hours > 0 ? tally->useful_hours / tally->rated_hours : NAN;
}

/* Equal keys are one pointer. Null if the job belongs to no tally. */
static const char *key_of(const struct fleet_job *job, enum tally_by by, const char **name)
{
    const struct digest *digest = job->digest;
    if (by == BY_PROGRAM || by == BY_USER)
        return *name = by == BY_USER ? digest->user : digest->executable;
    const struct digest_finding *finding = digest_main_finding(digest);
    if (!finding || job->lost_hours <= 0)
        return NULL;
    *name = finding->kind;
    if (by == BY_KIND)
        return finding->kind;
    char key[100];
    g_snprintf(key, sizeof key, "%p %p %p %p", (const void *)digest->user,
               (const void *)digest->executable, (const void *)finding->kind,
               (const void *)finding->location);
    return digest_text(key);
}

static int largest_first(const void *left, const void *right)
{
    const struct tally *a = *(struct tally *const *)left, *b = *(struct tally *const *)right;
    if (a->lost_hours != b->lost_hours)
        return COMPARE(b->lost_hours, a->lost_hours);
    return a->core_hours != b->core_hours ? COMPARE(b->core_hours, a->core_hours)
                                          : strcmp(a->name, b->name);
}

GPtrArray *losses_tally(const GPtrArray *jobs, enum tally_by by)
{
    GPtrArray *tallies = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < jobs->len; i++) {
        const char *name, *key = key_of(fleet_job_at(jobs, i), by, &name);
        if (!key)
            continue;
        struct tally *tally = g_hash_table_lookup(by_key, key);
        if (!tally) {
            tally = g_new0(struct tally, 1);
            tally->name = name;
            g_hash_table_insert(by_key, (char *)key, tally);
            g_ptr_array_add(tallies, tally);
        }
        add_job(tally, fleet_job_at(jobs, i));
    }
    g_ptr_array_sort(tallies, largest_first);
    return tallies;
}
