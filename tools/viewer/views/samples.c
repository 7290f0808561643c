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
    double samples, time, blocked;
};

/* A row of the view. Frames of one name under one parent share it. */
struct entry {
    char *name;
    struct weight weight;
    GHashTable *children; /* by name */
};

enum { SAMPLES, BLOCKED_SAMPLES, TIME, BLOCKED_TIME, PARTS };

struct source {
    const struct profile *profile;
    uint32_t metrics[PARTS]; /* older profiles lack those of blocked threads */
    uint128 *own[PARTS];     /* by node: with none of the frames below it */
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
    into->blocked += weight.blocked;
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

static struct weight weight_of(const struct source *source, uint32_t node, bool own)
{
    double parts[PARTS] = {0};
    for (int i = 0; i < PARTS; i++)
        if (source->metrics[i] != NONE)
            parts[i] =
                (double)(own ? source->own[i][node]
                             : profile_spread(source->profile, source->metrics[i], node).sum);
    return (struct weight){parts[SAMPLES] + parts[BLOCKED_SAMPLES], parts[TIME],
                           parts[BLOCKED_TIME]};
}

static unsigned find_frame(const struct node *nodes, const GArray *path, unsigned from,
                           const char *name)
{
    while (from < path->len && strcmp(nodes[g_array_index(path, uint32_t, from)].name, name) != 0)
        from++;
    return from;
}

static void append_part(GArray *into, const GArray *path, unsigned from, unsigned end)
{
    g_array_append_vals(into, &g_array_index(path, uint32_t, from), end - from);
}

/* A sample has its whole stack below the open visits. This gives one path from the top, in which an
 * instrumented function takes the place of its frame. One that made a tail call has no frame. */
static GArray *path_to(const struct node *nodes, uint32_t leaf)
{
    unsigned length = 0, visits = 0;
    for (uint32_t node = leaf; node != NONE; node = nodes[node].parent, length++)
        visits += !kind_is(nodes[node].kind, KIND_SAMPLED);
    g_autoptr(GArray) whole = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(uint32_t)), length);
    for (uint32_t node = leaf; node != NONE; node = nodes[node].parent)
        g_array_index(whole, uint32_t, --length) = node;

    GArray *path = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    unsigned next_visit = 0, next_frame = visits;
    for (unsigned i = 0; i < visits; i++) {
        const struct node *visit = &nodes[g_array_index(whole, uint32_t, i)];
        if (visit->kind == NODE_FUNCTION) {
            unsigned frame = find_frame(nodes, whole, next_frame, visit->name);
            if (frame == whole->len)
                continue;
            append_part(path, whole, next_frame, frame);
            next_frame = frame + 1;
        }
        append_part(path, whole, next_visit, i + 1);
        next_visit = i + 1;
    }
    append_part(path, whole, next_visit, visits);
    append_part(path, whole, next_frame, whole->len);
    return path;
}

/* Adds one stack, with its regions, from either end. */
static void add_stack(struct entry *root, const struct source *source, uint32_t leaf,
                      bool bottom_up, int32_t depth)
{
    const struct node *nodes = source->profile->nodes;
    g_autoptr(GArray) path = path_to(nodes, leaf);
    g_autoptr(GString) label = g_string_new(NULL);
    /* A system call and its file are no callers. */
    for (uint32_t node = leaf; bottom_up && node != NONE && nodes[node].kind != NODE_SAMPLE;
         node = nodes[node].parent)
        depth++;
    for (unsigned i = 0; i < path->len && i < (unsigned)depth; i++) {
        const struct node *node =
            &nodes[g_array_index(path, uint32_t, bottom_up ? path->len - 1 - i : i)];
        g_string_assign(label, node->name);
        if (node->kind == NODE_SYSTEM_CALL)
            label_row(g_string_truncate(label, 0), source->profile, node);
        else if (!kind_is(node->kind, KIND_SAMPLED))
            g_string_append_printf(label, " [%s]", node_kind_name(node->kind));
        root = add_under(root, label->str, weight_of(source, leaf, true));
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
    add_under(root, label->str, weight_of(source, node, false));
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
    bool shows_blocked;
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
        if (printing->shows_blocked)
            table_add(printing->table,
                      entry->weight.blocked > 0
                          ? units_time(entry->weight.blocked / printing->ranks).text
                          : "");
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
                                .ranks = ranks,
                                .shows_blocked = root->weight.blocked > 0};
    const char *share = printing.shows_blocked ? "% time" : "% CPU";
    const char *stacks = request->bottom_up ? "Function, then its callers" : "Function";
    table_add_column(printing.table, share, TABLE_NUMBER);
    table_add_column(printing.table, "Time", TABLE_NUMBER);
    if (printing.shows_blocked)
        table_add_column(printing.table, "Blocked", TABLE_NUMBER);
    table_add_column(printing.table, "Samples", TABLE_NUMBER);
    table_add_column(printing.table, request->lines ? "Line" : stacks, TABLE_TEXT);
    add_rows(&printing, root, 0);
    table_print(printing.table, page);
    table_destroy(printing.table);
    page_blank(page);
    page_note(page, "%s: of the %s that %s stand for, on all threads%s. %s", share,
              units_time(root->weight.time / ranks).text,
              units_counted((uint64_t)root->weight.samples, "sample").text,
              ranks > 1 ? ", as a mean over ranks" : "",
              request->bottom_up || request->lines ? "Time in MPI counts at its call."
                                                   : "A function includes those that it calls.");
    if (printing.shows_blocked)
        page_note(page,
                  "Blocked: the part of Time that was not spent on a core, nor waiting for one.");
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
    struct source source = {
        .profile = profile,
        .metrics = {[SAMPLES] = profile_find_role(profile, ROLE_SAMPLES),
                    [BLOCKED_SAMPLES] = profile_find_role(profile, ROLE_BLOCKED_SAMPLES),
                    [TIME] = profile_frame_time(profile),
                    [BLOCKED_TIME] = profile_find_role(profile, ROLE_BLOCKED_TIME)}};
    if (!profile_measured(profile, source.metrics[SAMPLES]) || source.metrics[TIME] == NONE)
        return status_fail(STATUS_BAD_INPUT,
                           "%s has no samples. Run the job with pmpiprof --sample", name);
    for (int i = 0; i < PARTS; i++)
        source.own[i] = source.metrics[i] == NONE ? NULL : own_values(profile, source.metrics[i]);
    struct entry *root = entry_new("");
    for (uint32_t i = 0; i < profile->node_count; i++) {
        add_weight(&root->weight, weight_of(&source, i, true));
        if (request->lines && profile->nodes[i].kind == NODE_LINE &&
            profile->nodes[i].ranks_present)
            add_line(root, &source, i);
        else if (!request->lines && weight_of(&source, i, true).samples > 0)
            add_stack(root, &source, i, request->bottom_up, MIN(depth, MOST_LEVELS));
    }
    if (root->weight.samples > 0)
        print_entries(root, profile->metrics[source.metrics[SAMPLES]].ranks, request, page);
    else
        page_note(page, "No sample was taken: there was too little time after MPI_Init and "
                        "sample_delay. Run for longer, or raise --sample-rate.");
    entry_free(root);
    for (int i = 0; i < PARTS; i++)
        g_free(source.own[i]);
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
