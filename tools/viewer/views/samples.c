/* The view `samples`: sampled stacks from the top, from the bottom, or by source line. */
#include "io/export/own_values.h"
#include "io/rank_view.h"
#include "io/text/labels.h"
#include "io/text/table.h"
#include "io/text/units.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/caveats.h"
#include "tools/viewer/views/views.h"

enum { CALLERS_SHOWN = 4 };

struct request {
    gboolean bottom_up, lines, all;
    char *rank, *depth;
};

/* Summed over ranks. */
struct weight {
    double samples, time;
};

/* A row of the view. Frames of one name under one parent share it. */
struct entry {
    char *name;
    struct weight weight;
    GHashTable *children; /* by name */
};

struct source {
    const struct profile *profile;
    uint32_t samples, sample_time;    /* metrics */
    uint128 *own_samples, *own_times; /* by node: with none of the frames below it */
};

static void entry_free(void *pointer)
{
    struct entry *entry = pointer;
    g_hash_table_unref(entry->children);
    g_free(entry->name);
    g_free(entry);
}

static struct entry *entry_new(const char *name)
{
    struct entry *entry = g_new0(struct entry, 1);
    entry->name = g_strdup(name);
    entry->children = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
    return entry;
}

static void add_weight(struct weight *into, struct weight weight)
{
    into->samples += weight.samples;
    into->time += weight.time;
}

static struct entry *add_under(struct entry *parent, const char *name, struct weight weight)
{
    struct entry *entry = g_hash_table_lookup(parent->children, name);
    if (!entry) {
        entry = entry_new(name);
        g_hash_table_insert(parent->children, entry->name, entry);
    }
    add_weight(&entry->weight, weight);
    return entry;
}

static struct weight weight_of(const struct source *source, uint32_t node)
{
    return (struct weight){(double)profile_spread(source->profile, source->samples, node).sum,
                           (double)profile_spread(source->profile, source->sample_time, node).sum};
}

static struct weight own_weight_of(const struct source *source, uint32_t node)
{
    return (struct weight){(double)source->own_samples[node], (double)source->own_times[node]};
}

/* Adds one stack, with its regions, from either end. */
static void add_stack(struct entry *root, const struct source *source, uint32_t leaf,
                      bool bottom_up, int32_t depth)
{
    const struct node *nodes = source->profile->nodes;
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t node = leaf; node != NONE; node = nodes[node].parent)
        g_array_append_val(path, node);
    g_autoptr(GString) label = g_string_new(NULL);
    for (unsigned i = 0; i < path->len && i < (unsigned)depth; i++) {
        const struct node *node =
            &nodes[g_array_index(path, uint32_t, bottom_up ? i : path->len - 1 - i)];
        g_string_assign(label, node->name);
        if (!kind_is(node->kind, KIND_SAMPLED))
            g_string_append_printf(label, " [%s]", node_kind_name(node->kind));
        root = add_under(root, label->str, own_weight_of(source, leaf));
    }
}

static void add_line(struct entry *root, const struct source *source, uint32_t node)
{
    const struct profile *profile = source->profile;
    const struct node *row = &profile->nodes[node];
    g_autoptr(GString) label = g_string_new(NULL);
    if (row->site != NONE && !profile->sites[row->site].line && *profile->sites[row->site].function)
        g_string_printf(label, "%s (no line)", row->name);
    else
        label_site(label, profile, row->site);
    add_under(root, label->str, weight_of(source, node));
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = COMPARE(b->weight.time, a->weight.time);
    return order ? order : strcmp(a->name, b->name);
}

struct printing {
    struct table *table;
    double whole, least, ranks;
    uint64_t folded;
};

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_LEVELS
static void add_rows(struct printing *printing, const struct entry *parent, unsigned depth)
{
    g_autoptr(GList) sorted =
        g_list_sort(g_hash_table_get_values(parent->children), compare_entries);
    for (const GList *link = sorted; link; link = link->next) {
        const struct entry *entry = link->data;
        if (entry->weight.time < printing->least) {
            printing->folded++;
            continue;
        }
        table_add(printing->table, units_percent(entry->weight.time, printing->whole).text);
        table_add(printing->table, units_time(entry->weight.time / printing->ranks).text);
        table_add(printing->table, units_count((uint128)entry->weight.samples).text);
        table_add_nested(printing->table, depth, entry->name);
        add_rows(printing, entry, depth + 1);
    }
}

static void print_entries(const struct entry *root, uint32_t ranks, const struct request *request,
                          const struct page *page)
{
    struct printing printing = {.table = table_create(),
                                .whole = root->weight.time,
                                .least = request->all ? 0 : root->weight.time / 1000,
                                .ranks = ranks};
    const char *stacks = request->bottom_up ? "Function, then its callers" : "Function";
    table_add_column(printing.table, "% CPU", TABLE_NUMBER);
    table_add_column(printing.table, "Time", TABLE_NUMBER);
    table_add_column(printing.table, "Samples", TABLE_NUMBER);
    table_add_column(printing.table, request->lines ? "Line" : stacks, TABLE_TEXT);
    add_rows(&printing, root, 0);
    table_print(printing.table, page);
    table_destroy(printing.table);
    page_blank(page);
    page_note(page, "%% CPU: of the %s that %s stand for, on all threads%s. %s",
              units_time(root->weight.time / ranks).text,
              units_counted((uint64_t)root->weight.samples, "sample").text,
              ranks > 1 ? ", as a mean over ranks" : "",
              request->bottom_up || request->lines ? "Time in MPI counts at its call."
                                                   : "A function includes those that it calls.");
    if (printing.folded)
        page_note(page, "Folded: %s under 0.1%%. To unfold: --all",
                  units_counted(printing.folded, "row").text);
}

static enum status print_samples(const struct profile *profile, const char *name,
                                 const struct request *request, const struct page *page)
{
    enum { MOST_LEVELS = 8192 };
    int32_t depth = request->bottom_up ? CALLERS_SHOWN : MOST_LEVELS;
    if (command_number("--depth", request->depth, 1, &depth))
        return STATUS_BAD_INPUT;
    struct source source = {profile, profile_find_role(profile, ROLE_SAMPLES),
                            profile_find_role(profile, ROLE_SAMPLE_TIME), NULL, NULL};
    if (source.samples == NONE || source.sample_time == NONE ||
        !profile->metrics[source.samples].ranks)
        return status_fail(STATUS_BAD_INPUT,
                           "%s has no samples. Run the job with pmpiprof --sample", name);
    source.own_samples = own_values(profile, source.samples);
    source.own_times = own_values(profile, source.sample_time);
    struct entry *root = entry_new("");
    for (uint32_t i = 0; i < profile->node_count; i++) {
        add_weight(&root->weight, own_weight_of(&source, i));
        if (request->lines && profile->nodes[i].kind == NODE_LINE &&
            profile->nodes[i].ranks_present)
            add_line(root, &source, i);
        else if (!request->lines && source.own_samples[i])
            add_stack(root, &source, i, request->bottom_up, MIN(depth, MOST_LEVELS));
    }
    if (root->weight.samples > 0)
        print_entries(root, profile->metrics[source.samples].ranks, request, page);
    else
        page_note(page, "No sample was taken: there was too little CPU time after MPI_Init and "
                        "sample_delay. Run for longer, or raise --sample-rate.");
    entry_free(root);
    g_free(source.own_samples);
    g_free(source.own_times);
    return STATUS_OK;
}

static enum status show(struct profile_file *file, const char *name, void *context)
{
    const struct request *request = context;
    const struct page page = page_of(stdout);
    struct rank_view view = {0};
    int32_t rank = 0;
    if (request->lines && request->bottom_up)
        return status_fail(STATUS_BAD_INPUT, "choose one of --bottom-up and --lines");
    enum status status = command_number("--rank", request->rank, 0, &rank);
    if (!status && request->rank)
        status = rank_view_find(&view, file, rank);
    if (!status)
        status = print_samples(request->rank ? &view.profile : profile_file_profile(file), name,
                               request, &page);
    if (!status)
        caveats_print(profile_file_profile(file), name, &page);
    rank_view_clear(&view);
    return status;
}

int samples_main(int argc, char **argv)
{
    struct request request = {0};
    const GOptionEntry entries[] = {
        {"bottom-up", 'b', 0, G_OPTION_ARG_NONE, &request.bottom_up,
         "Start from the functions that use the time themselves", NULL},
        {"lines", 'l', 0, G_OPTION_ARG_NONE, &request.lines, "Show source lines", NULL},
        {"rank", 'r', 0, G_OPTION_ARG_FILENAME, &request.rank, "Show only rank N", "N"},
        {"depth", 'd', 0, G_OPTION_ARG_FILENAME, &request.depth,
         "Show at most N levels; 4 with --bottom-up", "N"},
        {"all", 'a', 0, G_OPTION_ARG_NONE, &request.all, "Also show rows under 0.1%", NULL},
        {0},
    };
    return command_show("Shows the stacks that pmpiprof --sample took, from main downwards.",
                        entries, argc, argv, show, &request);
}
