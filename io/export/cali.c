#include "io/export/cali.h"

#include "io/export/cali_writer.h"
#include "io/export/own_values.h"
#include "io/export/source.h"
#include "io/gaps.h"
#include "io/text/labels.h"
#include "io/text/units.h"

#include <inttypes.h>

enum {
    VALUE_PROPERTIES = CALI_AS_VALUE | CALI_NO_EVENTS,
    GLOBAL_PROPERTIES = CALI_GLOBAL | CALI_OF_PROCESS | CALI_NO_EVENTS,
};

/* A metric or a total. Values that must not be added to those of the host's tree go `aside`, under
 * attributes that Caliper's tools pass over. */
struct quantity {
    const struct metric *metric; /* null for a total */
    const char *name;
    enum unit unit;
    uint64_t attributes[2][STATISTIC_COUNT]; /* by `aside`; 0 until it is defined */
};

struct exporter {
    const struct source *source;
    const struct profile *profile;
    struct cali_writer writer;
    bool per_rank;
    struct quantity *metrics, totals[TOTAL_COUNT];
    uint64_t *steps, *functions; /* by node: its own node in the file, and its MPI function's */
    uint64_t rank_attribute;
};

/* As Caliper's own configurations name them, so that scripts and Thicket find the same columns. */
static char *attribute_name(const struct exporter *exporter, const struct quantity *quantity,
                            enum cali_statistic kind, bool aside)
{
    const struct metric *metric = quantity->metric;
    bool is_time = metric && (metric->role == ROLE_TIME || metric->role == ROLE_SELF_TIME);
    const char *form = metric && metric_includes_children(metric) ? "inclusive#sum#" : "sum#";
    return g_strconcat(!metric ? "total#" : "", aside && metric ? "aside#" : "",
                       exporter->per_rank ? "" : cali_statistic_words[kind],
                       exporter->per_rank ? "" : "#",
                       metric && metric->rule == RULE_PEAK ? "max#" : form,
                       is_time ? "time.duration" : quantity->name, NULL);
}

static char *alias_of(const struct exporter *exporter, const struct metric *metric,
                      enum cali_statistic kind)
{
    static const char *const reserved[] = {"path", "rank", "nid",    "name", "node",
                                           "file", "line", "region", NULL};
    static const char *const words[] = {"Total", "Min", "Max", "Avg"};
    bool is_own_time = metric->role == ROLE_SELF_TIME;
    const char *name = is_own_time ? "time" : metric->name;
    const char *ending = metric_includes_children(metric) ? " (inc)" : "";
    if (exporter->per_rank)
        return g_strconcat(g_strv_contains(reserved, name) ? "metric_" : "", name, ending, NULL);
    if (is_own_time || metric->role == ROLE_TIME)
        ending = is_own_time ? " (exc)" : "";
    return g_strconcat(words[kind], " ", name, kind == STATISTIC_SUM ? "" : "/rank", ending, NULL);
}

static uint64_t attribute_of(struct exporter *exporter, struct quantity *quantity,
                             enum cali_statistic kind, bool aside)
{
    static const char *const units[] = {"count", "sec", "Byte"};
    uint64_t *attribute = &quantity->attributes[aside][kind];
    if (*attribute)
        return *attribute;
    struct cali_writer *writer = &exporter->writer;
    const struct metric *metric = quantity->metric;
    bool is_shown = !aside && kind <= STATISTIC_MEAN;
    bool is_real = kind == STATISTIC_MEAN || kind == STATISTIC_VARIANCE ||
                   (quantity->unit == UNIT_NANOSECONDS && kind < STATISTIC_MEAN);
    uint64_t at = is_real ? CALI_ID_DOUBLE : CALI_ID_UINT;
    at = cali_put_note(writer, at, NOTE_UNIT, units[quantity->unit]);
    at = cali_put_note(writer, at, NOTE_METRIC, quantity->name);
    at = cali_put_note(writer, at, NOTE_ROLE,
                       metric ? metric_roles[metric->role].name : CALI_ROLE_TOTAL);
    if (metric)
        at = cali_put_note(writer, at, NOTE_RULE, rule_words[metric->rule]);
    if (metric && metric->optional)
        at = cali_put_number(writer, at, NOTE_MEASURED, metric->ranks);
    at = cali_put_note(writer, at, NOTE_STATISTIC, cali_statistic_words[kind]);
    g_autofree char *alias = is_shown && metric ? alias_of(exporter, metric, kind) : NULL;
    if (alias)
        at = cali_put_note(writer, at, NOTE_ALIAS, alias);
    g_autofree char *name = attribute_name(exporter, quantity, kind, aside);
    *attribute = cali_put_attribute(
        writer, at, name, VALUE_PROPERTIES | (is_shown ? CALI_AGGREGATABLE : CALI_HIDDEN));
    return *attribute;
}

static void add_amount(struct exporter *exporter, struct quantity *quantity,
                       enum cali_statistic kind, bool aside, uint128 amount)
{
    bool is_time = quantity->unit == UNIT_NANOSECONDS && kind < STATISTIC_MEAN;
    cali_add_value(&exporter->writer, attribute_of(exporter, quantity, kind, aside),
                   units_fixed(amount, is_time ? 9 : 0).text);
}

static void add_real(struct exporter *exporter, struct quantity *quantity, enum cali_statistic kind,
                     bool aside, double real)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    cali_add_value(&exporter->writer, attribute_of(exporter, quantity, kind, aside),
                   g_ascii_formatd(text, sizeof text, "%.15g", real));
}

static void add_spread(struct exporter *exporter, struct quantity *quantity, bool aside,
                       struct spread spread, uint32_t ranks)
{
    double unit = quantity->unit == UNIT_NANOSECONDS ? 1e9 : 1;
    add_amount(exporter, quantity, STATISTIC_SUM, aside, spread.sum);
    add_real(exporter, quantity, STATISTIC_MEAN, aside, spread_mean(spread, ranks) / unit);
    if (!spread_has_range(spread))
        return;
    add_amount(exporter, quantity, STATISTIC_MIN, aside, spread.min);
    add_amount(exporter, quantity, STATISTIC_MAX, aside, spread.max);
    if (spread.max && spread_has_deviation(spread))
        add_real(exporter, quantity, STATISTIC_VARIANCE, aside,
                 fmax(spread.squares, 0) / ranks / unit / unit);
    if (spread.max && spread.max_rank >= 0 && spread.min_rank >= 0) {
        add_amount(exporter, quantity, STATISTIC_MIN_RANK, aside, (uint32_t)spread.min_rank);
        add_amount(exporter, quantity, STATISTIC_MAX_RANK, aside, (uint32_t)spread.max_rank);
    }
}

static uint64_t put_site(struct exporter *exporter, uint64_t at, const struct site *site)
{
    struct cali_writer *writer = &exporter->writer;
    if (site->module != NONE)
        at = cali_put_note(writer, at, NOTE_MODULE, exporter->profile->modules[site->module].path);
    at = cali_put_number(writer, at, NOTE_OFFSET, site->offset);
    at = *site->function ? cali_put_note(writer, at, NOTE_FUNCTION, site->function) : at;
    at = *site->file ? cali_put_note(writer, at, NOTE_FILE, site->file) : at;
    at = site->line ? cali_put_number(writer, at, NOTE_LINE, site->line) : at;
    return site->is_own ? cali_put_note(writer, at, NOTE_OWN_CODE, "yes") : at;
}

/* What the node is lies in hidden nodes, between its parent's step and its own. Hatchet merges
 * children of one name and keeps one's values, so each has a label of its own. */
static uint64_t put_step(struct exporter *exporter, uint32_t index, uint64_t region,
                         GHashTable *labels)
{
    struct cali_writer *writer = &exporter->writer;
    const struct node *node = &exporter->profile->nodes[index];
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%" PRIu32 "/", node->parent);
    size_t prefix = text->len;
    label_node(text, exporter->profile, index);
    bool in_tree = node_kind_in_tree(node->kind);
    const char *label = (in_tree ? cali_unique(labels, text->str) : text->str) + prefix;
    uint64_t at = node->parent == NONE ? CALI_ROOT : exporter->steps[node->parent];
    at = cali_put_note(writer, at, NOTE_KIND, node_kind_name(node->kind));
    if (strcmp(label, node->name) != 0 || !in_tree)
        at = cali_put_note(writer, at, NOTE_NAME, node->name);
    at = node->number ? cali_put_number(writer, at, NOTE_NUMBER, node->number) : at;
    at = node->classes ? cali_put_number(writer, at, NOTE_CLASSES, node->classes) : at;
    if (node->site != NONE)
        at = put_site(exporter, at, &exporter->profile->sites[node->site]);
    return in_tree ? cali_put_node(writer, at, region, label)
                   : cali_put_note(writer, at, NOTE_ROW, "yes");
}

static void put_tree(struct exporter *exporter)
{
    struct cali_writer *writer = &exporter->writer;
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    uint64_t region =
        cali_put_attribute(writer, CALI_ID_STRING, "region", CALI_NESTED | CALI_OF_THREAD);
    uint64_t function =
        cali_put_attribute(writer, CALI_ID_STRING, CALI_MPI_FUNCTION, CALI_OF_THREAD);
    for (uint32_t i = 0; i < exporter->profile->node_count; i++) {
        const struct node *node = &exporter->profile->nodes[i];
        if (!exporter->source->present[i] || kind_is(node->kind, KIND_PART))
            continue;
        exporter->steps[i] = put_step(exporter, i, region, labels);
        if (node->kind == NODE_MPI)
            exporter->functions[i] = cali_put_node(writer, CALI_ROOT, function, node->name);
    }
}

/* A metric that is zero everywhere has no column. Its attribute says that it was measured. */
static bool has_column(const struct profile *profile, uint32_t index)
{
    const struct metric *metric = &profile->metrics[index];
    return metric->ranks && (metric->optional || packed_has_values(&metric->spreads) ||
                             index == METRIC_TIME || index == METRIC_SELF_TIME);
}

/* Hatchet adds up "time" along the tree, so a node on another clock has only "time (inc)". */
static bool is_aside(const struct profile *profile, uint32_t metric, uint32_t node)
{
    enum node_kind kind = profile->nodes[node].kind;
    return !node_kind_in_tree(kind) || !metric_applies(&profile->metrics[metric], kind) ||
           (metric != METRIC_TIME && is_on_another_clock(profile, metric, node));
}

static void start_row(struct exporter *exporter, uint32_t node)
{
    cali_add_reference(&exporter->writer, exporter->steps[node]);
    if (exporter->functions[node])
        cali_add_reference(&exporter->writer, exporter->functions[node]);
}

static bool has_total(const struct exporter *exporter, enum total total)
{
    return profile_knows_total(exporter->profile, total, exporter->profile->totals[total].max);
}

static void put_statistics(struct exporter *exporter)
{
    const struct profile *profile = exporter->profile;
    struct cali_writer *writer = &exporter->writer;
    uint64_t present = cali_put_attribute(writer, CALI_ID_UINT, cali_note_names[NOTE_PRESENT],
                                          VALUE_PROPERTIES | CALI_HIDDEN);
    for (uint32_t node = 0; node < profile->node_count && !ferror(writer->out); node++) {
        if (!exporter->steps[node])
            continue;
        start_row(exporter, node);
        cali_add_value(writer, present, units_fixed(profile->nodes[node].ranks_present, 0).text);
        for (uint32_t i = 0; i < profile->metric_count; i++) {
            struct spread spread = profile_spread(profile, i, node);
            bool aside = is_aside(profile, i, node);
            if (has_column(profile, i) && (spread.max || !aside))
                add_spread(exporter, &exporter->metrics[i], aside, spread,
                           profile->metrics[i].ranks);
        }
        cali_end_record(writer, "ctx");
    }
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        if (has_total(exporter, total))
            add_spread(exporter, &exporter->totals[total], true, profile->totals[total],
                       profile->rank_count);
    cali_end_record(writer, "ctx");
}

static void end_rank_row(struct exporter *exporter, const struct rank *rank)
{
    cali_add_value(&exporter->writer, exporter->rank_attribute,
                   units_fixed((uint32_t)rank->id, 0).text);
    cali_end_record(&exporter->writer, "ctx");
}

static void put_head(struct exporter *exporter, const struct rank *rank)
{
    struct cali_writer *writer = &exporter->writer;
    uint64_t at = cali_put_note(writer, CALI_ROOT, NOTE_FINISHED, rank->finished ? "yes" : "no");
    at = cali_put_note(writer, at, NOTE_HOST, rank->host);
    at = cali_put_note(writer, at, NOTE_EXECUTABLE, rank->executable);
    cali_add_reference(writer, cali_put_number(writer, at, NOTE_PID, (uint32_t)rank->pid));
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        if (has_total(exporter, total))
            add_amount(exporter, &exporter->totals[total], STATISTIC_SUM, true,
                       rank->totals[total]);
    end_rank_row(exporter, rank);
}

static int by_node(const void *left, const void *right, void *rows)
{
    return COMPARE(((struct row *)rows)[*(const uint32_t *)left].node,
                   ((struct row *)rows)[*(const uint32_t *)right].node);
}

/* In the order of the nodes, which is that of their first visits. */
static enum status put_rank(const struct rank *rank, void *context)
{
    struct exporter *exporter = context;
    const struct profile *profile = exporter->profile;
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t row = 0; row < rank->row_count; row++)
        if (exporter->steps[rank->rows[row].node])
            g_array_append_val(order, row);
    g_array_sort_with_data(order, by_node, rank->rows);
    for (unsigned k = 0; k < order->len; k++) {
        uint32_t row = g_array_index(order, uint32_t, k), node = rank->rows[row].node;
        start_row(exporter, node);
        for (uint32_t i = 0; i < profile->metric_count; i++)
            if (has_column(profile, i) &&
                (!profile->metrics[i].optional || rank->columns[i].measured))
                add_amount(exporter, &exporter->metrics[i], STATISTIC_SUM,
                           is_aside(profile, i, node), rank_value(rank, i, row));
        end_rank_row(exporter, rank);
    }
    put_head(exporter, rank);
    return STATUS_OK;
}

static uint64_t put_fact(struct cali_writer *writer, uint64_t at, const struct fact *fact)
{
    static const char *const reserved[] = {CALI_JOB_SIZE, CALI_MPI_FUNCTION, "region", "path",
                                           "time.unit",   "cali.channel",    NULL};
    static const uint64_t types[] = {CALI_ID_STRING, CALI_ID_INT, CALI_ID_UINT, CALI_ID_DOUBLE};
    bool is_reserved = g_strv_contains(reserved, fact->key) || strchr(fact->key, '#') ||
                       g_str_has_prefix(fact->key, CALI_OWN_PREFIX) ||
                       g_str_has_prefix(fact->key, "cali.attribute.");
    for (enum cali_note note = 0; note < NOTE_COUNT; note++)
        is_reserved |= strcmp(fact->key, cali_note_names[note]) == 0;
    const char *prefixes[] = {CALI_OWN_PREFIX, CALI_SETTING_PREFIX,
                              is_reserved ? CALI_PROGRAM_PREFIX : ""};
    g_autofree char *key = g_strconcat(prefixes[fact->scope], fact->key, NULL);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (fact->type == FACT_REAL)
        g_ascii_dtostr(number, sizeof number, fact->number.real);
    else if (fact->type == FACT_INTEGER)
        snprintf(number, sizeof number, "%" PRId64, fact->number.integer);
    else
        snprintf(number, sizeof number, "%" PRIu64, fact->number.natural);
    uint64_t attribute = cali_put_attribute(writer, types[fact->type], key, GLOBAL_PROPERTIES);
    return cali_put_node(writer, at, attribute, fact->type == FACT_TEXT ? fact->text : number);
}

static void put_globals(struct exporter *exporter)
{
    const struct profile *profile = exporter->profile;
    uint32_t hosts = profile_file_host_count(exporter->source->file);
    const struct {
        const char *name;
        uint32_t count;
    } counts[] = {{CALI_JOB_SIZE, profile->job_size},
                  {CALI_RANK_COUNT, profile->rank_count},
                  {CALI_FINISHED_COUNT, profile->finished_count},
                  {CALI_HOST_COUNT, MIN(hosts, profile->rank_count)}};
    uint64_t at = CALI_ROOT;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        uint64_t attribute = cali_put_attribute(&exporter->writer, CALI_ID_INT, counts[i].name,
                                                GLOBAL_PROPERTIES | (i ? CALI_HIDDEN : 0));
        at = cali_put_node(&exporter->writer, at, attribute, units_fixed(counts[i].count, 0).text);
    }
    for (uint32_t i = profile->fact_count; i-- > 0;)
        at = put_fact(&exporter->writer, at, &profile->facts[i]);
    cali_add_reference(&exporter->writer, at);
    cali_end_record(&exporter->writer, "globals");
}

static enum status require_rows(const struct rank *rank, void *context)
{
    (void)context;
    if (rank->has_rows)
        return STATUS_OK;
    return status_fail(STATUS_BAD_INPUT,
                       "the profile keeps only the totals of rank %" PRId32 ", because the job "
                       "passed the setting max_rows. Export it without --per-rank",
                       rank->id);
}

static enum status put_rows(struct exporter *exporter)
{
    const struct profile *profile = exporter->profile;
    for (uint32_t i = 0; i < profile->metric_count; i++) {
        const struct metric *metric = &profile->metrics[i];
        exporter->metrics[i] = (struct quantity){metric, metric->name, metric->unit, {{0}}};
        if (metric->ranks)
            attribute_of(exporter, &exporter->metrics[i], STATISTIC_SUM, !has_column(profile, i));
    }
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        exporter->totals[total] =
            (struct quantity){NULL, total_name(total), total_unit(total), {{0}}};
    put_tree(exporter);
    if (!exporter->per_rank) {
        put_statistics(exporter);
        return STATUS_OK;
    }
    exporter->rank_attribute = cali_put_attribute(&exporter->writer, CALI_ID_INT,
                                                  cali_note_names[NOTE_RANK], VALUE_PROPERTIES);
    return source_each_rank(exporter->source, RANK_ROWS, put_rank, exporter);
}

static enum status put_export(const struct source *source, const struct export_request *request)
{
    const struct profile *profile = source->profile;
    bool per_rank = request->per_rank || request->rank != ALL_RANKS;
    enum status status = per_rank ? profile_file_require_ranks(source->file) : STATUS_OK;
    if (!status && per_rank)
        status = source_each_rank(source, 0, require_rows, NULL);
    if (status)
        return status;
    g_autofree struct quantity *metrics = g_new(struct quantity, profile->metric_count);
    g_autofree uint64_t *steps = g_new0(uint64_t, profile->node_count);
    g_autofree uint64_t *functions = g_new0(uint64_t, profile->node_count);
    struct exporter exporter = {.source = source,
                                .profile = profile,
                                .per_rank = per_rank,
                                .metrics = metrics,
                                .steps = steps,
                                .functions = functions};
    cali_writer_open(&exporter.writer, request->out);
    status = put_rows(&exporter);
    if (!status)
        put_globals(&exporter);
    cali_writer_close(&exporter.writer);
    return status;
}

enum status export_cali(const struct export_request *request)
{
    return source_export(request, put_export);
}
