/* h5-report binding: the CPUs that each rank and thread may use, host by host. */
#include "io/gaps.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/analysis/binding_advice.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/caveats.h"
#include "tools/viewer/views/resources.h"
#include "tools/viewer/views/views.h"

#include <math.h>

/* Without --all. */
enum { MOST_HOSTS = 4, MOST_ROWS = 64, MOST_RANGES = 8, RANKS_READ = 4096 };

struct request {
    char *host, *rank;
    gboolean all;
};

static void add_cpus(struct table *table, const struct cpu_mask *cpus, bool all)
{
    g_autoptr(GString) label = g_string_new(NULL);
    label_cpus(label, cpus, all ? CPU_LIMIT : MOST_RANGES);
    table_add(table, label->len ? label->str : "-");
}

/* The parts at this offset of struct host_cpu that hold any of the CPUs, or all with null. */
static struct cpu_mask parts_of(const struct rank *topology, const struct cpu_mask *cpus,
                                size_t offset)
{
    struct cpu_mask parts = {0};
    for (const struct host_cpu *cpu = topology->host_cpus;
         cpu < topology->host_cpus + topology->host_cpu_count; cpu++)
        if (!cpus || cpu_mask_has(cpus, cpu->cpu))
            cpu_mask_add(&parts, *(const uint32_t *)((const char *)cpu + offset));
    return parts;
}

static const struct {
    const char *noun, *heading;
    size_t offset;
} levels[] = {{"core", "Cores", offsetof(struct host_cpu, core)},
              {"L3 cache", "L3", offsetof(struct host_cpu, cache)},
              {"NUMA node", "NUMA", offsetof(struct host_cpu, numa_node)},
              {"package", "Package", offsetof(struct host_cpu, package)}};

static void print_host(const struct job_host *host, const struct page *page)
{
    struct cpu_mask cpus = host_cpus(host),
                    launcher = rank_cpus(host_rank(host, 0), CPUS_OF_LAUNCHER);
    page_styled(page, STYLE_STRONG, "%s: %s with %s on %s", host->name,
                units_counted(host->ranks->len, "rank").text,
                units_counted(host_busy_threads(host), "busy thread").text,
                units_counted(cpu_mask_count(&cpus), "CPU").text);
    const struct rank *topology = host_topology(host);
    g_autoptr(GString) text = g_string_new("Its topology is not known.");
    if (topology) {
        g_string_printf(text, "It has %s", units_counted(topology->host_cpu_count, "CPU").text);
        for (size_t i = 0; i < COUNT_OF(levels); i++) {
            struct cpu_mask parts = parts_of(topology, NULL, levels[i].offset);
            if (cpu_mask_count(&parts))
                g_string_append_printf(text, ", %s",
                                       units_counted(cpu_mask_count(&parts), levels[i].noun).text);
        }
        g_string_append(text, ".");
    }
    if (cpu_mask_count(&launcher) && !cpu_mask_is_within(&cpus, &launcher)) {
        label_cpus(g_string_append(text, " The launcher could use only these CPUs: "), &launcher,
                   MOST_RANGES);
        g_string_append(text, ".");
    }
    page_line(page, "%s", text->str);
}

static struct table *start_table(bool has_topology)
{
    struct table *table = table_create();
    table_add_column(table, "Rank", TABLE_NUMBER);
    table_add_column(table, "Thread", TABLE_TEXT);
    table_add_column(table, "CPUs", TABLE_TEXT);
    for (size_t i = 0; has_topology && i < COUNT_OF(levels); i++)
        table_add_optional_column(table, levels[i].heading, TABLE_TEXT, i ? 3 : 1);
    table_add_optional_column(table, "At start", TABLE_TEXT, 2);
    table_add_column(table, "On CPU", TABLE_NUMBER);
    table_add_column(table, "Core wait", TABLE_NUMBER);
    return table;
}

static void add_time(struct table *table, uint64_t time)
{
    table_add(table, units_time(time == NOT_MEASURED ? NAN : (double)time).text);
}

static void add_row(struct table *table, const struct rank *rank, const struct placement *placement,
                    const struct rank *topology, bool all)
{
    struct cpu_mask cpus = rank_cpus(rank, placement->cpu_set),
                    start = rank_cpus(rank, CPUS_AT_START);
    table_add_format(table, "%d", rank->id);
    if (placement->is_main)
        table_add(table, "main");
    else if (placement->tid)
        table_add_format(table, "%d", placement->tid);
    else
        table_add_format(table, "%s ended", units_count(placement->count).text);
    add_cpus(table, &cpus, all);
    for (size_t i = 0; topology && i < COUNT_OF(levels); i++) {
        struct cpu_mask parts = parts_of(topology, &cpus, levels[i].offset);
        add_cpus(table, &parts, all);
    }
    add_cpus(table, &start, all);
    add_time(table, placement->cpu_time);
    add_time(table, placement->core_wait);
}

/* Returns how many rows it left out. */
static unsigned print_threads(const struct job_host *host, int32_t only, bool all,
                              const struct page *page)
{
    const struct rank *topology = host_topology(host);
    struct table *table = start_table(topology != NULL);
    unsigned shown = 0, folded = 0;
    for (unsigned i = 0; i < host->ranks->len; i++) {
        const struct rank *rank = host_rank(host, i);
        for (uint32_t k = 0; (only < 0 || rank->id == only) && k < rank->placement_count; k++) {
            const struct placement *placement = &rank->placements[k];
            bool matters = placement->is_main || placement->cpu_time == NOT_MEASURED ||
                           placement_busy_threads(rank, placement);
            if (!all && (!matters || shown == MOST_ROWS)) {
                folded++;
                continue;
            }
            table_style_row(table, matters ? STYLE_PLAIN : STYLE_FAINT);
            add_row(table, rank, placement, topology, all);
            shown++;
        }
    }
    table_print(table, page);
    table_destroy(table);
    page_blank(page);
    return folded;
}

static void print_causes(const struct profile *profile, const struct page *page)
{
    const struct fact *binds = profile_find_fact(profile, FACT_RUN, FACT_LAUNCHER_BINDS);
    const struct fact *command = profile_find_fact(profile, FACT_RUN, FACT_BINDING_COMMAND);
    const struct fact *openmp = profile_find_fact(profile, FACT_RUN, FACT_OPENMP_BINDING);
    if (launcher_title(profile))
        page_line(page, "Started by %s%s%s%s.", launcher_title(profile),
                  !binds                           ? ""
                  : strcmp(binds->text, "no") == 0 ? ", which left the ranks unbound"
                                                   : ", which bound the ranks",
                  command ? ", through " : "", command ? command->text : "");
    if (openmp)
        page_line(page, "For OpenMP: %s", openmp->text);
}

static bool has_placements(const GPtrArray *hosts)
{
    for (unsigned i = 0; i < hosts->len; i++) {
        const struct job_host *host = hosts->pdata[i];
        for (unsigned k = 0; k < host->ranks->len; k++)
            if (host_rank(host, k)->placement_count)
                return true;
    }
    return false;
}

static enum status print_hosts(struct profile_file *file, const GPtrArray *hosts, int32_t rank,
                               const struct request *request, const struct page *page)
{
    uint32_t count = profile_file_profile(file)->rank_count;
    unsigned shown = request->all ? hosts->len : MIN(hosts->len, MOST_HOSTS), folded = 0;
    bool are_whole = request->all || request->host || request->rank || count <= RANKS_READ;
    for (unsigned i = 0; i < shown; i++) {
        const struct job_host *host = hosts->pdata[i];
        g_autoptr(GPtrArray) whole = NULL;
        enum status status = are_whole ? STATUS_OK : hosts_read(&whole, file, 0, count, host->name);
        if (status)
            return status;
        host = whole ? whole->pdata[0] : host;
        print_host(host, page);
        folded += print_threads(host, rank, request->all, page);
    }
    print_causes(profile_file_profile(file), page);
    page_note(page, "A CPU is a hardware thread, as Linux numbers them. At start: the rank's CPUs "
                    "before main. Core wait: ready to run, but without a CPU.");
    if (folded)
        page_note(page, "Folded: %s, idle or past the first %d of a host. To unfold: --all",
                  units_counted(folded, "thread").text, MOST_ROWS);
    if (!request->host && !request->rank && shown < profile_file_host_count(file))
        page_note(page, "Folded: %s. To unfold: --host NAME, or --all",
                  units_counted(profile_file_host_count(file) - shown, "host").text);
    return STATUS_OK;
}

static enum status find_host_of(struct profile_file *file, int32_t id, const char **host)
{
    struct rank rank = {0};
    enum status status = profile_file_read_rank_by_id(file, id, 0, &rank);
    *host = g_intern_string(rank.host);
    return status;
}

static enum status print_request(struct profile_file *file, const struct request *request,
                                 const struct page *page)
{
    uint32_t count = profile_file_profile(file)->rank_count;
    const char *only = request->host ? g_strstrip(request->host) : NULL;
    int32_t rank = -1;
    enum status status = command_number("--rank", request->rank, 0, &rank);
    if (!status && request->rank && only)
        return status_fail(STATUS_BAD_INPUT, "give --rank or --host, not both");
    if (!status && request->rank)
        status = find_host_of(file, rank, &only);
    g_autoptr(GPtrArray) hosts = NULL;
    if (!status)
        status = hosts_read(&hosts, file, 0, only || request->all ? count : MIN(count, RANKS_READ),
                            only);
    if (status)
        return status;
    if (only && !hosts->len)
        return status_fail(STATUS_BAD_INPUT,
                           "no rank ran on '%.72s'. h5-report ranks --hosts lists the hosts", only);
    if (has_placements(hosts))
        status = print_hosts(file, hosts, rank, request, page);
    else if (profile_is_imported(profile_file_profile(file)))
        page_line(page, "A .cali file does not hold the CPUs of threads.");
    else
        page_line(page, "This profile has no CPUs of threads: it is from an earlier release, or no "
                        "rank got past MPI_Init.");
    return status;
}

enum status binding_print(struct profile_file *file, const struct page *page)
{
    return print_request(file, &(struct request){0}, page);
}

static enum status show(struct profile_file *file, const char *name, void *request)
{
    const struct page page = page_of(stdout);
    enum status status = print_request(file, request, &page);
    if (!status)
        caveats_print(profile_file_profile(file), name, &page);
    return status;
}

int binding_main(int argc, char **argv)
{
    struct request request = {0};
    const GOptionEntry entries[] = {
        {"host", 0, 0, G_OPTION_ARG_FILENAME, &request.host, "Show only this host", "NAME"},
        {"rank", 'r', 0, G_OPTION_ARG_FILENAME, &request.rank, "Show only rank N", "N"},
        {"all", 'a', 0, G_OPTION_ARG_NONE, &request.all, "Show every host, and idle threads too",
         NULL},
        {0},
    };
    return command_show(
        "Shows the CPUs that each rank and thread may use, and the host's topology.", entries, argc,
        argv, show, &request);
}
