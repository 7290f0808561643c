#include "tools/viewer/views/files.h"

#include "core/file_series.h"
#include "io/text/labels.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/analysis/outside.h"
#include "tools/analysis/stalls.h"
#include "tools/analysis/tree.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/sheet_rows.h"

#include <math.h>

enum { SHOWN_FILES = 20, LEAST_SERIES = 5 };

/* Sums over ranks. */
struct file {
    char *name;
    uint32_t count;                        /* of the names that it stands for */
    double calls, mpi_time, written, read; /* through MPI-IO */
    double sampled, blocked;
    double heaviest; /* the most time on one path, */
    uint32_t call;   /* and its system call */
};

static void file_free(void *file)
{
    g_free(((struct file *)file)->name);
    g_free(file);
}

static GHashTable *files_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, file_free);
}

static struct file *file_named(GHashTable *files, const char *name)
{
    struct file *file = g_hash_table_lookup(files, name);
    if (!file) {
        file = g_new0(struct file, 1);
        file->name = g_strdup(name);
        g_hash_table_insert(files, file->name, file);
    }
    return file;
}

static void file_add(struct file *sum, const struct file *part)
{
    sum->count += part->count;
    sum->calls += part->calls;
    sum->mpi_time += part->mpi_time;
    sum->written += part->written;
    sum->read += part->read;
    sum->sampled += part->sampled;
    sum->blocked += part->blocked;
    if (part->heaviest > sum->heaviest) {
        sum->heaviest = part->heaviest;
        sum->call = part->call;
    }
}

static double sum_at(const struct profile *profile, uint32_t metric, uint32_t node)
{
    return metric == NONE ? 0 : (double)profile_spread(profile, metric, node).sum;
}

/* A system call on a file that it cannot name, such as close(), stands for itself. */
static const char *name_of(const struct profile *profile, const struct node *node,
                           bool has_children)
{
    if (node->kind == NODE_FILE || node->kind == NODE_SAMPLED_FILE)
        return label_file_name(profile, node->name);
    bool is_on_file = node->kind == NODE_SYSTEM_CALL && node->number == BLOCK_FILE;
    return is_on_file && !has_children ? "(unknown files)" : NULL;
}

static GHashTable *gather(const struct profile *profile, char *const *filters)
{
    GHashTable *files = files_new();
    uint32_t sampled = profile_frame_time(profile);
    uint32_t blocked = profile_find_role(profile, ROLE_BLOCKED_TIME);
    struct children children = children_of(profile);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct node *node = &profile->nodes[i];
        const char *name = name_of(profile, node, children.first[i] != NONE);
        if (!name || !node->ranks_present || !listing_passes(name, filters))
            continue;
        struct file *file = file_named(files, name);
        bool has_call = node->kind == NODE_SAMPLED_FILE && node->parent != NONE;
        file_add(file, &(struct file){.calls = sum_at(profile, METRIC_CALLS, i),
                                      .mpi_time = sum_at(profile, METRIC_TIME, i),
                                      .written = sum_at(profile, METRIC_BYTES_WRITTEN, i),
                                      .read = sum_at(profile, METRIC_BYTES_READ, i),
                                      .sampled = sum_at(profile, sampled, i),
                                      .blocked = sum_at(profile, blocked, i),
                                      .heaviest = sum_at(profile, sampled, i),
                                      .call = has_call ? node->parent : i});
        file->count = 1;
    }
    children_clear(&children);
    return files;
}

static int longest_first(const void *left, const void *right)
{
    const struct file *a = left, *b = right;
    int order = COMPARE(b->mpi_time + b->sampled, a->mpi_time + a->sampled);
    return order ? order : strcmp(a->name, b->name);
}

static struct file *series_of(GHashTable *series, const struct file *file)
{
    g_autofree char *name = g_strdup(file->name);
    file_series_name(name);
    return file_named(series, name);
}

/* Puts each long series in the place of its files. The list borrows from both tables. */
static GList *join_series(const GList *files, GHashTable *series)
{
    for (const GList *link = files; link; link = link->next)
        file_add(series_of(series, link->data), link->data);
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    for (const GList *link = files; link; link = link->next) {
        struct file *joined = series_of(series, link->data);
        g_hash_table_add(rows, joined->count >= LEAST_SERIES ? joined : link->data);
    }
    return g_hash_table_get_keys(rows);
}

static void add_row(struct table *table, const struct profile *profile, const struct file *file,
                    const struct file *all)
{
    double ranks = profile->rank_count;
    if (all->mpi_time > 0) {
        table_add(table, file->calls > 0 ? units_time(file->mpi_time / ranks).text : "");
        table_add(table, file->calls > 0 ? units_count((uint128)file->calls).text : "");
        table_add(table, file->written > 0 ? units_bytes(file->written).text : "");
        table_add(table, file->read > 0 ? units_bytes(file->read).text : "");
    }
    if (all->sampled > 0) {
        table_add(table, file->sampled > 0 ? units_time(file->sampled / ranks).text : "");
        table_add(table, file->blocked > 0 ? units_time(file->blocked / ranks).text : "");
    }
    table_add(table, file->name);
    if (all->sampled > 0 && file->sampled > 0)
        table_add_format(table, "%s in %s", profile->nodes[file->call].name,
                         profile->nodes[stall_named_frame(profile, file->call)].name);
    else if (all->sampled > 0)
        table_add(table, "");
}

static void print_rows(const struct profile *profile, const GList *rows, int32_t most,
                       const struct page *page)
{
    struct file all = {0};
    for (const GList *link = rows; link; link = link->next)
        file_add(&all, link->data);
    struct table *table = table_create();
    if (all.mpi_time > 0) {
        table_add_column(table, "MPI-IO", TABLE_NUMBER);
        table_add_optional_column(table, "Calls", TABLE_NUMBER, 2);
        table_add_optional_column(table, "Written", TABLE_NUMBER, 1);
        table_add_optional_column(table, "Read", TABLE_NUMBER, 1);
    }
    if (all.sampled > 0) {
        table_add_column(table, "Sampled", TABLE_NUMBER);
        table_add_optional_column(table, "Blocked", TABLE_NUMBER, 2);
    }
    table_add_column(table, "File", TABLE_TEXT);
    if (all.sampled > 0)
        table_add_optional_column(table, "Most in", TABLE_TEXT, 3);
    for (; rows && most > 0; rows = rows->next, most--)
        add_row(table, profile, rows->data, &all);
    table_print(table, page);
    table_destroy(table);
    page_note(page, "Times are means per rank.%s",
              all.sampled > 0 ? " Sampled: in system calls outside MPI, running or blocked." : "");
    if (rows)
        page_note(page, "Not shown: %s. To show all: --all",
                  units_counted(g_list_length((GList *)rows), "file").text);
}

static void print_counts(const struct outside *outside, const struct page *page)
{
    if (!outside->ranks)
        return;
    page_line(page, "Outside MPI, the mean rank ran for %s and was blocked for %s.",
              units_time(outside->cpu_time).text, units_time(outside->blocked).text);
    if (!isnan(outside->read + outside->written))
        page_line(page, "Its system calls read %s and wrote %s, with MPI-IO%s.",
                  units_bytes(outside->read).text, units_bytes(outside->written).text,
                  outside->may_include_messages ? ", pipes and perhaps MPI's messages"
                                                : " and pipes");
}

static bool has_file_calls(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->node_count; i++)
        if (profile->nodes[i].ranks_present && node_is_file_call(&profile->nodes[i]))
            return true;
    return false;
}

enum status files_print(const struct listing *listing, const struct listing_options *options,
                        const struct page *page)
{
    const struct profile *profile = listing->profile;
    int32_t most = options->all ? INT32_MAX : SHOWN_FILES;
    g_autoptr(GHashTable) files = gather(profile, options->filters);
    g_autoptr(GHashTable) series = files_new();
    g_autoptr(GList) each = g_hash_table_get_values(files);
    g_autoptr(GList) rows =
        g_list_sort(options->all ? g_list_copy(each) : join_series(each, series), longest_first);
    bool lists_sites = !rows || has_file_calls(profile);
    enum status status = command_number("--top", options->top, 1, &most);
    if (!status && lists_sites)
        status = listing_print(listing, options, page);
    if (status)
        return status;
    if (rows && lists_sites)
        page_blank(page);
    if (rows)
        print_rows(profile, rows, most, page);
    struct outside outside = {0};
    if (profile == profile_file_profile(listing->file))
        status = outside_read(listing->file, &outside);
    print_counts(&outside, page);
    if (profile_frame_time(profile) == NONE)
        page_note(page, "pmpiprof --sample shows the files of read(), write(), stdio and Fortran.");
    return status;
}
