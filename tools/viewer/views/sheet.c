#include "tools/viewer/views/sheet.h"

#include "io/gaps.h"
#include "io/text/labels.h"
#include "tools/analysis/ratios.h"
#include "tools/viewer/command.h"
#include "tools/viewer/views/caveats.h"
#include "tools/viewer/views/measures.h"
#include "tools/viewer/views/site_origins.h"

#include <math.h>

static void add_field(struct sheet *sheet, struct field field)
{
    g_array_append_val(sheet->fields, field);
}

static void add_metric(struct sheet *sheet, uint32_t index, const char *heading, int order,
                       bool usual)
{
    const struct metric *metric = &sheet->rows->metrics[index];
    add_field(sheet,
              (struct field){metric->name, heading ? heading : metric->name, metric->unit, index,
                             metric->rule == RULE_PEAK ? PART_PEAK : PART_USUAL,
                             index == sheet->metric ? 0 : order, usual || index == sheet->metric});
}

static void add_per_second(struct sheet *sheet, uint32_t metric)
{
    g_autofree char *made = g_strconcat(sheet->rows->metrics[metric].name, "/s", NULL);
    const char *key = g_intern_string(made);
    add_field(sheet, (struct field){key, key, UNIT_COUNT, metric, PART_PER_SECOND,
                                    metric == sheet->metric ? 0 : 3, true});
}

/* Leaves the counter's columns, the calls and the time as the usual ones. */
static void keep_to_counter(struct sheet *sheet)
{
    for (unsigned i = 0; i < sheet->fields->len; i++) {
        struct field *field = &g_array_index(sheet->fields, struct field, i);
        field->usual &= field->metric == sheet->metric || field->metric <= METRIC_TIME;
    }
}

static void add_spread(struct sheet *sheet)
{
    bool several = sheet->rows->rank_count > 1;
    uint32_t metric = sheet->metric;
    enum unit unit = sheet->rows->metrics[metric].unit;
    int order = sheet->options->metric ? 1 : 2;
    add_field(sheet, (struct field){"mean", "Mean", unit, metric, PART_MEAN, order,
                                    several && metric != METRIC_TIME});
    add_field(sheet, (struct field){"min", "Min", unit, metric, PART_MIN, order + 2, several});
    add_field(sheet, (struct field){"max", "Max", unit, metric, PART_MAX, order, several});
    add_field(sheet, (struct field){"max_rank", "Max rank", UNIT_COUNT, metric, PART_MAX_RANK,
                                    order, several});
    add_field(sheet,
              (struct field){"stddev", "Stddev", unit, metric, PART_DEVIATION, order + 5, several});
    add_field(sheet,
              (struct field){"imbalance", "Max-mean", unit, metric, PART_IMBALANCE, 1, false});
    add_field(sheet, (struct field){"ranks", "Ranks", UNIT_COUNT, NONE, PART_RANKS, 8, several});
}

static void add_visits(struct sheet *sheet)
{
    static const struct field fields[] = {
        {"visit_mean", "Call mean", UNIT_NANOSECONDS, NONE, PART_VISIT_MEAN, 7, true},
        {"visit_min", "Call min", UNIT_NANOSECONDS, NONE, PART_VISIT_MIN, 10, true},
        {"visit_max", "Call max", UNIT_NANOSECONDS, NONE, PART_VISIT_MAX, 9, true},
        {"visit_stddev", "Call stddev", UNIT_NANOSECONDS, NONE, PART_VISIT_DEVIATION, 11, true},
    };
    bool is_loop = sheet->listing.kind == NODE_LOOP;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        struct field field = fields[i];
        field.order = is_loop && field.part != PART_VISIT_DEVIATION ? 1 : field.order;
        add_field(sheet, field);
    }
}

/* Every profile has these, so only the waiting of call sites shows without being asked for. */
static void add_inferred(struct sheet *sheet)
{
    for (uint32_t i = BUILT_IN_METRICS; i < sheet->rows->metric_count; i++) {
        const struct metric *metric = &sheet->rows->metrics[i];
        bool is_waiting = metric->role == ROLE_WAIT_TIME;
        if (measure_is_inferred(metric))
            add_metric(sheet, i, is_waiting ? "Waiting" : NULL, 1,
                       is_waiting && sheet->listing.shape == SHAPE_SITES);
    }
}

/* Whether a metric adds little to the columns Time, samples and blocked_time. */
static bool time_shows(const struct sheet *sheet, uint32_t metric)
{
    enum metric_role role = sheet->rows->metrics[metric].role;
    return metric == sheet->sample_time || role == ROLE_SAMPLE_TIME ||
           role == ROLE_MAIN_FRAME_TIME || role == ROLE_BLOCKED_SAMPLES;
}

static void list_fields(struct sheet *sheet)
{
    enum listing_shape shape = sheet->listing.shape;
    bool files = shape == SHAPE_FILES, nests = shape == SHAPE_TREE || shape == SHAPE_NAMES;
    if (sheet->listing.kind == NODE_COMMUNICATOR)
        add_field(sheet, (struct field){"size", "Size", UNIT_COUNT, NONE, PART_SIZE, 0, true});
    add_metric(sheet, METRIC_CALLS, "Calls", 2, true);
    add_metric(sheet, METRIC_TIME, "Time", 0, true);
    add_field(sheet, (struct field){"percent", "% run", UNIT_COUNT, NONE, PART_SHARE, 1, true});
    add_metric(sheet, METRIC_SELF_TIME, "Self", 1, nests);
    add_metric(sheet, METRIC_MAIN_TIME, "Main thread", 12, false);
    if (!sheet->listing.counter)
        add_spread(sheet);
    add_metric(sheet, METRIC_BYTES_SENT, "Sent", nests ? 5 : 3, true);
    add_metric(sheet, METRIC_BYTES_RECEIVED, "Received", 6, true);
    add_metric(sheet, METRIC_BYTES_WRITTEN, "Written", files ? 1 : 6, true);
    add_metric(sheet, METRIC_BYTES_READ, "Read", files ? 1 : 6, true);
    add_field(sheet, (struct field){"rate", "Rate", UNIT_BYTES, NONE, PART_RATE, 0, files});
    add_metric(sheet, METRIC_TIME_BEFORE, "Before", 7, shape == SHAPE_SITES);
    /* Whoever measured these wants to see them. */
    for (uint32_t i = 0; i < ratio_count; i++)
        if (ratio_is_measured(&ratios[i], sheet->rows))
            add_field(sheet, (struct field){ratios[i].key, ratios[i].heading, UNIT_COUNT, i,
                                            PART_RATIO, 1, true});
    for (uint32_t metric = BUILT_IN_METRICS; metric < sheet->rows->metric_count; metric++) {
        if (measure_is_inferred(&sheet->rows->metrics[metric]))
            continue;
        add_metric(sheet, metric, NULL, 3, !time_shows(sheet, metric));
        if (sheet->rows->metrics[metric].role == ROLE_COUNTER)
            add_per_second(sheet, metric);
    }
    add_visits(sheet);
    add_inferred(sheet);
    if (sheet->listing.counter) {
        add_spread(sheet);
        keep_to_counter(sheet);
    }
}

/* Goes by the metric's number, since a counter may have the name of any other key. */
static const struct field *usual_sort(const struct sheet *sheet)
{
    bool by_self = sheet->listing.shape == SHAPE_NAMES && !sheet->options->metric;
    uint32_t metric = by_self ? METRIC_SELF_TIME : sheet->metric;
    const struct field *field = &g_array_index(sheet->fields, struct field, 0);
    while (field->metric != metric || (field->part != PART_USUAL && field->part != PART_PEAK))
        field++;
    return field;
}

static enum status choose_sort(struct sheet *sheet)
{
    if (!sheet->options->sort) {
        sheet->sort = usual_sort(sheet);
        return STATUS_OK;
    }
    size_t count = sheet->fields->len, index = 0;
    g_autofree const char **keys = g_new(const char *, count + 2);
    for (size_t i = 0; i < count; i++)
        keys[i] = g_array_index(sheet->fields, struct field, i).key;
    keys[count] = "name";
    keys[count + 1] = "order";
    enum status status =
        command_choose("key to sort by", sheet->options->sort, keys, count + 2, &index);
    sheet->sort_by_name = index == count;
    if (!status && index < count) {
        struct field *field = &g_array_index(sheet->fields, struct field, index);
        field->usual = true;
        field->order = 0;
        sheet->sort = field;
    }
    return status;
}

static double *times_in_run(const struct sheet *sheet)
{
    const struct listing *listing = &sheet->listing;
    const struct groups *groups = &sheet->groups;
    g_autofree double *by_node = measure_in_run(groups->profile ? listing->profile : sheet->rows);
    if (!groups->profile)
        return g_steal_pointer(&by_node);
    double *by_group = g_new(double, groups->profile->node_count);
    for (uint32_t group = 0; group < groups->profile->node_count; group++)
        by_group[group] = NAN;
    for (uint32_t node = 0; node < listing->profile->node_count; node++) {
        uint32_t group = groups->group_of[node];
        if (group != NONE && groups->outermost[node] && !isnan(by_node[node]))
            by_group[group] = fmax(by_group[group], 0) + by_node[node];
    }
    return by_group;
}

static enum status make_tree(struct sheet *sheet)
{
    const struct listing *listing = &sheet->listing;
    enum status status = call_tree_make(&sheet->tree, listing->profile);
    sheet->rows = call_tree_rows(&sheet->tree);
    return status || !listing->file ? status
                                    : call_tree_measure_spreads(&sheet->tree, listing->file);
}

static enum status add_open_calls(struct sheet *sheet)
{
    const struct profile *profile = sheet->listing.profile;
    struct open_calls open;
    enum status status = caveats_read_open_calls(sheet->listing.file, profile, &open);
    for (uint32_t i = 0; open.by_node && i < profile->node_count; i++)
        sheet->in_open_calls += profile->nodes[i].parent == NONE ? open.by_node[i] : 0;
    g_free(open.by_node);
    return status;
}

static enum status make_rows(struct sheet *sheet)
{
    const struct listing *listing = &sheet->listing;
    if (listing->shape == SHAPE_TREE && !listing->counter && !sheet->options->recorded)
        return make_tree(sheet);
    if (listing->shape == SHAPE_TREE || listing->shape == SHAPE_OUTSIDE_TREE)
        return STATUS_OK;
    enum group_key key = listing->shape == SHAPE_NAMES ? GROUP_BY_NAME : GROUP_BY_SITE;
    enum status status = groups_make(&sheet->groups, listing->profile, key);
    sheet->rows = sheet->groups.profile;
    if (!status && key == GROUP_BY_SITE)
        sheet->origins = site_origins(&sheet->groups, listing->profile);
    return status || !listing->file ? status
                                    : groups_measure_spreads(&sheet->groups, listing->file);
}

enum status sheet_open(struct sheet *sheet, const struct listing *listing,
                       const struct listing_options *options)
{
    *sheet = (struct sheet){.listing = *listing,
                            .rows = listing->profile,
                            .sample_time = profile_frame_time(listing->profile),
                            .metric = listing->counter ? listing->counter : METRIC_TIME,
                            .fields = g_array_new(FALSE, FALSE, sizeof(struct field)),
                            .top = INT32_MAX,
                            .depth = INT32_MAX,
                            .options = options,
                            .lines = g_array_new(FALSE, FALSE, sizeof(struct line))};
    enum status status = make_rows(sheet);
    if (!status && sheet->tree.rows && listing->file)
        status = add_open_calls(sheet);
    if (!status)
        status = command_number("--top", options->top, 1, &sheet->top);
    if (!status)
        status = command_number("--depth", options->depth, 1, &sheet->depth);
    if (!status && options->metric)
        status = command_metric(sheet->rows, options->metric, &sheet->metric);
    if (status)
        return status;
    sheet->times_in_run = times_in_run(sheet);
    list_fields(sheet);
    return choose_sort(sheet);
}

void sheet_clear(struct sheet *sheet)
{
    groups_clear(&sheet->groups);
    call_tree_clear(&sheet->tree);
    g_free(sheet->times_in_run);
    g_clear_pointer(&sheet->origins, g_ptr_array_unref);
    g_array_unref(sheet->fields);
    g_array_unref(sheet->lines);
}

static bool has_only_sums(const struct sheet *sheet, uint32_t metric, uint32_t node)
{
    return sheet->groups.profile ? sheet->groups.only_sums[node]
                                 : !call_tree_knows_spread(&sheet->tree, metric, node);
}

static long double spread_value(const struct sheet *sheet, const struct field *field, uint32_t node)
{
    uint32_t metric = measure_shown(sheet->rows, field->metric, sheet->rows->nodes[node].kind);
    uint32_t ranks = metric == NONE ? 0 : sheet->rows->metrics[metric].ranks;
    if (!ranks || (sheet->rows->metrics[metric].role == ROLE_WAIT_TIME &&
                   isnan(measure_waiting(sheet->rows, node))))
        return NAN;
    struct spread spread = profile_spread(sheet->rows, metric, node);
    if (field->part == PART_PEAK && call_tree_knows_spread(&sheet->tree, metric, node))
        return spread.max;
    if (field->part == PART_USUAL && field->unit != UNIT_NANOSECONDS)
        return (long double)spread.sum;
    if (field->part == PART_USUAL || field->part == PART_MEAN)
        return spread_mean(spread, ranks);
    if (has_only_sums(sheet, metric, node) || spread.max == 0 || !spread_has_range(spread))
        return NAN;
    switch (field->part) {
    case PART_MIN:
        return spread.min;
    case PART_MAX:
        return spread.max;
    case PART_MAX_RANK:
        return spread.max_rank < 0 ? NAN : (double)spread.max_rank;
    case PART_DEVIATION:
        return spread_known_deviation(spread, ranks);
    default:
        return MAX((double)spread.max - spread_mean(spread, ranks), 0);
    }
}

static long double file_rate(const struct sheet *sheet, uint32_t node)
{
    uint128 bytes = profile_spread(sheet->rows, METRIC_BYTES_WRITTEN, node).sum +
                    profile_spread(sheet->rows, METRIC_BYTES_READ, node).sum;
    uint128 time = profile_spread(sheet->rows, METRIC_TIME, node).sum;
    return bytes && time ? (double)bytes * 1e9 / (double)time : NAN;
}

/* Ranks work side by side, so the job takes as long as the slowest. */
static long double per_second(const struct sheet *sheet, uint32_t metric, uint32_t node)
{
    uint128 count = profile_spread(sheet->rows, metric, node).sum;
    uint64_t time = profile_spread(sheet->rows, METRIC_TIME, node).max;
    return count && time && !has_only_sums(sheet, METRIC_TIME, node)
               ? (double)count * 1e9 / (double)time
               : NAN;
}

long double sheet_value(const struct sheet *sheet, const struct field *field, uint32_t node)
{
    const struct node *row = &sheet->rows->nodes[node];
    double run = measure_whole_run(sheet->rows);
    const struct visits visits = profile_visits(sheet->rows, node);
    bool timed = visits.count && measure_has_time(row->kind);
    switch (field->part) {
    case PART_SHARE:
        return run > 0 ? sheet->times_in_run[node] / run : NAN;
    case PART_RANKS:
        return has_only_sums(sheet, METRIC_TIME, node) ? NAN : (double)row->ranks_present;
    case PART_VISIT_MEAN:
        return timed ? visits_mean(visits) : NAN;
    case PART_VISIT_MIN:
        return timed ? (double)visits.min : NAN;
    case PART_VISIT_MAX:
        return timed ? (double)visits.max : NAN;
    case PART_VISIT_DEVIATION:
        return timed ? visits_deviation(visits) : NAN;
    case PART_RATE:
        return file_rate(sheet, node);
    case PART_PER_SECOND:
        return per_second(sheet, field->metric, node);
    case PART_RATIO:
        return ratio_at(&ratios[field->metric], sheet->rows, node);
    case PART_SIZE:
        return row->number;
    default:
        return spread_value(sheet, field, node);
    }
}

void sheet_label(const struct sheet *sheet, uint32_t node, GString *label)
{
    const struct node *row = &sheet->rows->nodes[node];
    if (sheet->tree.rows && (kind_is(row->kind, KIND_DERIVED) || row->kind == NODE_MPI))
        call_tree_label(&sheet->tree, node, label);
    else
        label_row(label, sheet->listing.profile, row);
    if (sheet->origins && sheet->origins->pdata[node])
        g_string_append(label, sheet->origins->pdata[node]);
}

/* Inside a chain, offsets would take the room of the names that say something. */
static void label_link(const struct sheet *sheet, const struct node *frame, GString *label)
{
    if (call_tree_function(&sheet->tree, frame)->has_symbol || frame->site != NONE)
        call_tree_label_function(&sheet->tree, frame, label);
    else if (!g_str_has_suffix(label->str, "... > "))
        g_string_append(label, "...");
    else
        return;
    g_string_append(label, " > ");
}

void sheet_label_line(const struct sheet *sheet, struct line line, GString *label)
{
    const struct node *nodes = sheet->rows->nodes;
    g_autoptr(GPtrArray) links = g_ptr_array_new();
    for (uint32_t node = line.node; node != line.first; node = nodes[node].parent)
        g_ptr_array_add(links, (void *)&nodes[nodes[node].parent]);
    for (unsigned i = links->len; i-- > 0;)
        label_link(sheet, links->pdata[i], label);
    if (nodes[line.node].kind == NODE_FRAME)
        call_tree_label_function(&sheet->tree, &nodes[line.node], label);
    else
        sheet_label(sheet, line.node, label);
}
