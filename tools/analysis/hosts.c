#include "tools/analysis/hosts.h"

#include <math.h>

/* A busy thread wants a CPU for this share of the run, and gets this share of the time that the
 * rank's busiest gets. One that wakes often can wait long on a crowded core, but does no work. */
static const double least_ready = 0.1, least_of_busiest = 0.1;

static void clear_rank(void *rank)
{
    rank_clear(rank);
}

static void destroy_host(void *host)
{
    g_array_unref(((struct job_host *)host)->ranks);
    g_free(host);
}

static struct job_host *find_host(GPtrArray *hosts, GHashTable *by_name, const char *name)
{
    struct job_host *host = g_hash_table_lookup(by_name, name);
    if (host)
        return host;
    host = g_new(struct job_host, 1);
    *host =
        (struct job_host){g_intern_string(name), g_array_new(FALSE, FALSE, sizeof(struct rank))};
    g_array_set_clear_func(host->ranks, clear_rank);
    g_hash_table_insert(by_name, (void *)host->name, host);
    g_ptr_array_add(hosts, host);
    return host;
}

enum status hosts_read(GPtrArray **hosts, struct profile_file *file, uint32_t first, uint32_t count,
                       const char *only)
{
    *hosts = g_ptr_array_new_with_free_func(destroy_host);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    enum status status = STATUS_OK;
    for (uint32_t index = first; !status && index < first + count; index++) {
        struct rank rank = {0};
        if (only)
            status = profile_file_read_rank(file, index, 0, &rank);
        if (status || (only && g_ascii_strcasecmp(rank.host, only) != 0))
            continue;
        status = profile_file_read_rank(file, index, RANK_PLACEMENT, &rank);
        if (!status)
            g_array_append_val(find_host(*hosts, by_name, rank.host)->ranks, rank);
    }
    return status;
}

const struct rank *host_topology(const struct job_host *host)
{
    for (unsigned i = 0; i < host->ranks->len; i++)
        if (host_rank(host, i)->host_cpu_count)
            return host_rank(host, i);
    return NULL;
}

static void add_range(struct cpu_mask *mask, struct cpu_range range)
{
    for (uint32_t cpu = range.first; cpu <= range.last && cpu < CPU_LIMIT; cpu++)
        cpu_mask_add(mask, cpu);
}

struct cpu_mask host_cpus(const struct job_host *host)
{
    struct cpu_mask mask = {0};
    for (unsigned i = 0; i < host->ranks->len; i++)
        for (uint32_t k = 0; k < host_rank(host, i)->cpu_range_count; k++)
            add_range(&mask, host_rank(host, i)->cpu_ranges[k]);
    return mask;
}

uint32_t rank_busy_threads(const struct rank *rank)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < rank->placement_count; i++)
        count += placement_busy_threads(rank, &rank->placements[i]);
    return count;
}

uint32_t host_busy_threads(const struct job_host *host)
{
    uint32_t count = 0;
    for (unsigned i = 0; i < host->ranks->len; i++)
        count += rank_busy_threads(host_rank(host, i));
    return count;
}

struct cpu_mask rank_cpus(const struct rank *rank, uint32_t cpu_set)
{
    struct cpu_mask mask = {0};
    for (uint32_t i = 0; i < rank->cpu_range_count; i++)
        if (rank->cpu_ranges[i].cpu_set == cpu_set)
            add_range(&mask, rank->cpu_ranges[i]);
    return mask;
}

uint32_t placement_busy_threads(const struct rank *rank, const struct placement *placement)
{
    if (placement->cpu_time == NOT_MEASURED || placement->core_wait == NOT_MEASURED)
        return 0;
    double busiest = 0, time = (double)placement->cpu_time;
    for (const struct placement *other = rank->placements;
         other < rank->placements + rank->placement_count; other++)
        if (other->cpu_time != NOT_MEASURED)
            busiest = MAX(busiest, (double)other->cpu_time / MAX(other->at_once, 1));
    double ready = time + (double)placement->core_wait;
    double most = MIN(ready / MAX(least_ready * (double)placement->watched, 1),
                      time / MAX(least_of_busiest * busiest, 1));
    if (placement->at_once <= 1)
        return most >= 1;
    /* Threads that lived at one time need not have worked at one time. */
    struct cpu_mask cpus = rank_cpus(rank, placement->cpu_set);
    most = MIN(most, round(cpu_mask_count(&cpus) * ready / MAX(time, 1)));
    return (uint32_t)MIN(most, MIN(placement->at_once, CPU_LIMIT));
}

struct cpu_mask cores_of(const struct cpu_mask *cpus, const struct rank *topology)
{
    struct cpu_mask cores = {0};
    for (uint32_t i = 0; i < topology->host_cpu_count; i++)
        if (cpu_mask_has(cpus, topology->host_cpus[i].cpu))
            cpu_mask_add(&cores, (uint32_t)topology->host_cpus[i].core);
    return cores;
}

void label_cpus(GString *label, const struct cpu_mask *cpus, unsigned most)
{
    unsigned count = 0;
    for (uint32_t cpu = 0; (cpu = cpu_mask_next(cpus, cpu)) < CPU_LIMIT; count++) {
        uint32_t first = cpu;
        while (cpu_mask_has(cpus, cpu))
            cpu++;
        if (count == most) {
            g_string_append(label, ",...");
            return;
        }
        g_string_append_printf(label, "%s%u", count ? "," : "", first);
        if (cpu - 1 > first)
            g_string_append_printf(label, "-%u", cpu - 1);
    }
}

void say_cpus(GString *text, const struct cpu_mask *cpus)
{
    g_string_append(text, cpu_mask_count(cpus) == 1 ? "CPU " : "CPUs ");
    label_cpus(text, cpus, 4);
}
