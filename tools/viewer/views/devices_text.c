/* The view `devices` as text. */
#include "io/gaps.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/viewer/views/device_tables.h"
#include "tools/viewer/views/gpu_figures.h"

#include <inttypes.h>
#include <math.h>

static void add_time(struct table *table, double time)
{
    table_add(table, time > 0 ? units_time(time).text : "");
}

static void add_bounds(struct table *table, struct bounds time)
{
    if (time.most > time.least)
        table_add_format(table, "%s to %s", units_time(time.least).text,
                         units_time(time.most).text);
    else
        add_time(table, time.most);
}

static void add_gpu(struct table *table, const struct gpu *gpu, double run)
{
    g_autofree char *share = gpu_figures_share(gpu->busy, run);
    g_autoptr(GString) users = g_string_new(gpu->users->len ? "" : "none");
    if (gpu->users->len)
        label_gpu_users(users, gpu);
    table_add(table, share);
    add_bounds(table, gpu->kernels);
    add_bounds(table, gpu->copies);
    table_add(table, gpu->host);
    table_add_format(table, "%" PRId32, gpu->index);
    table_add(table, users->str);
    table_add(table, *gpu->name ? gpu->name : gpu->runtime);
}

static int busiest_first(const void *left, const void *right)
{
    const struct gpu *a = left, *b = right;
    return COMPARE(b->asked, a->asked);
}

/* Of too many, the busiest and the least busy that are used come first. */
static GArray *gpus_to_show(const struct gpus *all, unsigned rows)
{
    GArray *gpus = g_array_new(FALSE, FALSE, sizeof(struct gpu));
    g_array_append_vals(gpus, all->all->data, all->all->len);
    if (gpus->len > rows)
        g_array_sort(gpus, busiest_first);
    if (all->used > rows)
        g_array_remove_range(gpus, (rows + 1) / 2, all->used - rows);
    return gpus;
}

static void print_gpus(const struct device_tables *tables, double run, const struct page *page)
{
    g_autoptr(GArray) gpus = gpus_to_show(&tables->gpus, tables->rows);
    struct table *table = table_create();
    table_add_column(table, "Busy", TABLE_NUMBER);
    table_add_column(table, "Kernels", TABLE_NUMBER);
    table_add_optional_column(table, "Copies", TABLE_NUMBER, 1);
    table_add_column(table, "Host", TABLE_TEXT);
    table_add_column(table, "GPU", TABLE_NUMBER);
    table_add_column(table, "Used by", TABLE_TEXT);
    table_add_optional_column(table, "Model", TABLE_TEXT, 2);
    for (unsigned i = 0; i < MIN(gpus->len, tables->rows); i++)
        add_gpu(table, &g_array_index(gpus, struct gpu, i), run);
    table_finish(table, tables->gpus.all->len, tables->rows, "GPU", page);
}

static void add_stream(struct table *table, const struct rank_stream *entry)
{
    const struct stream *stream = &entry->stream;
    uint64_t kernels = stream->kernels + stream->graphs, copies = stream->copies + stream->fills;
    table_add_format(table, "%" PRId32, entry->rank);
    table_add_format(table, "%" PRId32, entry->gpu);
    if (stream->id == OTHER_STREAMS)
        table_add(table, "others");
    else
        table_add_format(table, "%" PRIu64, stream->id);
    table_add(table, kernels ? units_count(kernels).text : "");
    add_time(table, (double)stream->kernel_time + (double)stream->graph_time);
    table_add(table, copies ? units_count(copies).text : "");
    add_time(table, (double)stream->copy_time + (double)stream->fill_time);
    table_add(table,
              copies ? units_bytes((double)stream->bytes_copied + (double)stream->bytes_filled).text
                     : "");
}

static void print_streams(const struct device_tables *tables, const struct page *page)
{
    static const char *const headings[] = {"Rank",        "GPU",    "Stream",    "Kernels",
                                           "Kernel time", "Copies", "Copy time", "Bytes"};
    struct table *table = table_create();
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        table_add_column(table, headings[i], TABLE_NUMBER);
    for (unsigned i = 0; i < tables->streams->len; i++)
        add_stream(table, &g_array_index(tables->streams, struct rank_stream, i));
    table_finish(table, tables->stream_count, tables->rows, "stream", page);
}

static void add_kernel_figures(struct table *table, const struct device_site *site, double ranks)
{
    (void)ranks;
    add_time(table, site->time / fmax((double)site->calls, 1));
}

static void add_copy_figures(struct table *table, const struct device_site *site, double ranks)
{
    (void)ranks;
    table_add(table, units_bytes((double)site->bytes).text);
    table_add(table, units_rate((double)site->bytes, site->time).text);
}

static void add_call_figures(struct table *table, const struct device_site *site, double ranks)
{
    add_time(table, site->kernel_wait / ranks);
    add_time(table, (site->device_wait - site->kernel_wait) / ranks);
    add_time(table, (site->time - site->device_wait) / ranks);
}

static const struct {
    const char *figures[4], *name, *place, *noun;
    void (*add_figures)(struct table *table, const struct device_site *site, double ranks);
} parts[DEVICE_PARTS] = {
    [DEVICE_KERNELS] = {{"Each"}, "Kernel", "Launched from", "kernel", add_kernel_figures},
    [DEVICE_COPIES] = {{"Bytes", "Rate"}, "Copy", "Launched from", "row", add_copy_figures},
    [DEVICE_CALLS] =
        {{"Kernel ran", "Copy ran", "Nothing ran"}, "Host call", "At", "call", add_call_figures},
};

/* Adds what its name leaves unsaid. */
static void add_name(struct table *table, const struct node *node)
{
    const char *nature = node->name;
    if (node->kind == NODE_DEVICE_COPY && node->number < COPY_DIRECTIONS)
        nature = copy_direction_words[node->number];
    else if (node->kind == NODE_DEVICE_FILL || node->kind == NODE_DEVICE_GRAPH)
        nature = node->kind == NODE_DEVICE_FILL ? "fill" : "graph";
    if (strstr(node->name, nature))
        table_add(table, node->name);
    else
        table_add_format(table, "%s [%s]", node->name, nature);
}

static void print_sites(const struct device_tables *tables, enum device_part part,
                        const struct page *page)
{
    const GArray *sites = tables->sites[part];
    double ranks = tables->profile->rank_count;
    struct table *table = table_create();
    table_add_column(table, "Time", TABLE_NUMBER);
    table_add_optional_column(table, "Calls", TABLE_NUMBER, 1);
    for (const char *const *heading = parts[part].figures; *heading; heading++)
        table_add_column(table, *heading, TABLE_NUMBER);
    table_add_column(table, parts[part].name, TABLE_TEXT);
    table_add_column(table, parts[part].place, TABLE_TEXT);
    for (unsigned i = 0; i < MIN(sites->len, tables->rows); i++) {
        const struct device_site *site = &g_array_index(sites, struct device_site, i);
        table_add(table, units_time(site->time / ranks).text);
        table_add(table, units_count(site->calls).text);
        parts[part].add_figures(table, site, ranks);
        add_name(table, &tables->profile->nodes[site->node]);
        table_add(table, site->place);
    }
    table_finish(table, sites->len, tables->rows, parts[part].noun, page);
}

void device_tables_print(const struct device_tables *tables, const struct page *page)
{
    if (profile_is_imported(tables->profile)) {
        page_line(page, "A .cali file does not hold GPUs or their streams. The call tree shows the "
                        "work on them, if the file has any.");
        return;
    }
    if (!profile_has_device_work(tables->profile) && !tables->sites[DEVICE_CALLS]->len) {
        page_line(page, "No work on a GPU was recorded.");
        return;
    }
    double run = (double)tables->profile->totals[TOTAL_RUN].max;
    if (tables->gpus.used) {
        gpu_figures_print(&tables->gpus, run, page);
        page_blank(page);
        print_gpus(tables, run, page);
    }
    if (tables->streams->len)
        print_streams(tables, page);
    for (enum device_part part = 0; part < DEVICE_PARTS; part++)
        if (tables->sites[part]->len)
            print_sites(tables, part, page);
    page_note(page,
              "Busy: the share of the run in which any work ran. A shared GPU's lies between "
              "its busiest rank's and their sum. In the tables of kernels, copies and calls, "
              "times are means per rank, and calls and bytes are totals. A host call's time "
              "is split by which of the rank's work ran meanwhile. Time on a GPU is no part of any "
              "thread's.");
}
