/* Threads or ranks that are pinned onto too few cores, on a host that has more. */
#include "io/text/labels.h"
#include "io/text/safe.h"
#include "io/text/units.h"
#include "tools/analysis/binding_advice.h"
#include "tools/analysis/core_delay.h"
#include "tools/analysis/histories.h"
#include "tools/analysis/inquiry.h"

/* In a larger job, this many are read at the start, and as many around two ranks that stand out. */
enum { MOST_RANKS = 1024, WINDOW = 256 };

static const double least_share = 0.05; /* of the run */

struct search {
    struct inquiry *inquiry;
    double main_delay;
    uint32_t cpus_per_core; /* on the one host whose topology is known */
    const char *worst;      /* the name of a host */
    double gain;
};

static void learn_topology(struct search *search, const struct job_host *host)
{
    if (!host_topology(host))
        return;
    struct cpu_mask cpus = host_cpus(host), cores = cores_of(&cpus, host_topology(host));
    if (cpu_mask_count(&cores))
        search->cpus_per_core = MAX(cpu_mask_count(&cpus) / cpu_mask_count(&cores), 1);
}

static void search_ranks(struct search *search, uint32_t first, uint32_t count)
{
    struct inquiry *inquiry = search->inquiry;
    g_autoptr(GPtrArray) hosts = NULL;
    if (!inquiry->status)
        inquiry->status = hosts_read(&hosts, inquiry->file, first, count, NULL);
    for (unsigned i = 0; !inquiry->status && i < hosts->len; i++) {
        const struct job_host *host = hosts->pdata[i];
        learn_topology(search, host);
        struct crowd crowd = crowd_find(host, search->main_delay);
        if (crowd.gain > search->gain) {
            search->gain = crowd.gain;
            search->worst = host->name;
        }
        crowd_clear(&crowd);
    }
}

static void search_around(struct search *search, enum total total)
{
    const struct profile *profile = search->inquiry->profile;
    uint32_t middle = (uint32_t)profile->totals[total].max_rank;
    search_ranks(search, first_rank_around(profile, middle, WINDOW), WINDOW);
}

/* The run cannot end before a rank that waited for no core has done its work. A rank that sleeps
 * between its polls only seems to work. */
static double longest_undisturbed(const struct crowd *crowd)
{
    double longest = 0;
    for (unsigned i = 0; !crowd->of_cores && i < crowd->host->ranks->len; i++) {
        const struct rank *rank = host_rank(crowd->host, i);
        if (rank_busy_threads(rank) == 1 && rank->placements->is_main &&
            rank->placements->cpu_time != NOT_MEASURED)
            longest = MAX(
                longest, MIN((double)rank->totals[TOTAL_USEFUL],
                             (double)rank->placements->cpu_time - (double)rank->totals[TOTAL_MPI]));
    }
    return longest;
}

static char *describe(const struct search *search, const struct crowd *crowd)
{
    GString *text = g_string_new(NULL);
    if (crowd->threads > crowd->ranks->len)
        g_string_printf(text, "The %u busy threads of ", crowd->threads);
    label_ranks(text, &g_array_index(crowd->ranks, int32_t, 0), crowd->ranks->len);
    text->str[0] = g_ascii_toupper(text->str[0]);
    say_cpus(g_string_append(text, " are pinned to "), &crowd->cpus);
    if (crowd->of_cores)
        g_string_append_printf(text, ", which are hardware threads of only %s,",
                               units_counted(crowd->room, "core").text);
    else
        g_string_append(text, " and take turns there,");
    g_string_append_printf(text, " while the job leaves %s of %s idle.",
                           units_counted(crowd->spare, crowd->of_cores ? "core" : "CPU").text,
                           crowd->host->name);
    binding_advise(text, search->inquiry->profile, crowd, search->cpus_per_core);
    return g_string_free(text, FALSE);
}

static void report(const struct search *search, const struct crowd *crowd)
{
    struct inquiry *inquiry = search->inquiry;
    const struct profile *profile = inquiry->profile;
    g_autofree char *quoted = text_quote(crowd->host->name);
    bool lacks_ranks = profile->rank_count < profile->job_size;
    bool has_other_hosts = profile_file_host_count(inquiry->file) > 1;
    struct finding finding = {.rank = crowd->rank->id,
                              .gain = MIN(crowd->gain, inquiry->run - longest_undisturbed(crowd)),
                              .uncertain = crowd->of_cores || lacks_ranks,
                              .where = g_strdup(crowd->host->name),
                              .text = describe(search, crowd),
                              .evidence = has_other_hosts
                                              ? g_strconcat("binding --host=", quoted, NULL)
                                              : g_strdup("binding")};
    if (inquiry_add(inquiry, finding) && !crowd->of_cores)
        inquiry->pinned_delay = crowd->delay;
}

static void find_binding(struct inquiry *inquiry)
{
    struct search search = {.inquiry = inquiry, .cpus_per_core = 1};
    uint32_t count = inquiry->profile->rank_count;
    inquiry->status = core_delay(inquiry->file, &search.main_delay);
    if (search.main_delay < LEAST_CORE_DELAY * inquiry->run)
        search.main_delay = 0;
    search_ranks(&search, 0, count > MOST_RANKS ? WINDOW : count);
    if (count > MOST_RANKS) {
        search_around(&search, TOTAL_CORE_WAIT);
        search_around(&search, TOTAL_USEFUL);
    }
    if (inquiry->status || search.gain < least_share * inquiry->run)
        return;
    /* Ranks that were not read may have the CPUs that seemed idle. */
    g_autoptr(GPtrArray) hosts = NULL;
    inquiry->status = hosts_read(&hosts, inquiry->file, 0, count, search.worst);
    if (inquiry->status || !hosts->len)
        return;
    struct crowd crowd = crowd_find(hosts->pdata[0], search.main_delay);
    if (crowd.gain >= least_share * inquiry->run)
        report(&search, &crowd);
    crowd_clear(&crowd);
}

const struct finding_kind binding_kind = {.name = "binding",
                                          .title = "Too few cores",
                                          .sought = "bad binding",
                                          .find = find_binding,
                                          .needs = NEED_PLACEMENTS,
                                          .is_bound = true,
                                          .distorts = true};
