#include "io/export/relations.h"

#include "io/gaps.h"
#include "io/text/headings.h"
#include "io/text/labels.h"
#include "io/text/progress.h"
#include "io/text/units.h"

#include <inttypes.h>
#include <math.h>

enum { SPREAD_CELLS = 7 };

struct relation_filling {
    const struct relation *relation;
    const struct source *source;
    const struct profile *profile;
    const GPtrArray *names; /* of the metrics that have columns */
    uint32_t *metrics;      /* for each of those: its index in the profile, or NONE */
    struct cell *cells;
    size_t cell_count;
    struct relation_sink sink;
    enum status status; /* once the sink has failed, it gets no more rows */
};

static void put(struct relation_filling *row, struct cell cell)
{
    row->cells[row->cell_count++] = cell;
}

static void put_nulls(struct relation_filling *row, size_t count)
{
    while (count-- > 0)
        put(row, cell_null());
}

static void put_fields(struct relation_filling *row, const struct table_schema *table,
                       const void *record)
{
    for (const struct table_field *field = table->fields; field->name; field++)
        put(row, cell_of_field(field, record));
}

static enum status end_row(struct relation_filling *row)
{
    if (!row->status)
        row->status = row->sink.row(row->cells, row->cell_count, row->sink.context);
    row->cell_count = 0;
    return row->status;
}

static void append_name(GString *text, const void *context, uint32_t node)
{
    const struct profile *profile = context;
    g_string_append(text, profile->nodes[node].name);
}

/* `address` keeps a cell's text. */
static void put_frame(struct relation_filling *row, const struct site *site, GString *address)
{
    g_string_printf(address, "0x%" PRIx64, site->offset);
    put(row, cell_known_text(site->function));
    put(row, cell_known_text(site->file));
    put(row, site->line ? cell_integer(site->line) : cell_null());
    put(row,
        site->module == NONE ? cell_null() : cell_text(row->profile->modules[site->module].path));
    put(row, cell_text(address->str));
}

/* `label` and `address` keep the cells' text. */
static void put_site(struct relation_filling *row, uint32_t index, GString *label, GString *address)
{
    if (index == NONE) {
        put_nulls(row, 6);
        return;
    }
    label_site(g_string_truncate(label, 0), row->profile, index);
    put(row, cell_text(label->str));
    put_frame(row, &row->profile->sites[index], address);
}

static void put_visits(struct relation_filling *row, struct visits visits)
{
    if (!visits.count) {
        put_nulls(row, 4);
        return;
    }
    put(row, cell_measure(UNIT_NANOSECONDS, visits_mean(visits)));
    put(row, cell_amount(UNIT_NANOSECONDS, visits.min));
    put(row, cell_amount(UNIT_NANOSECONDS, visits.max));
    put(row, cell_measure(UNIT_NANOSECONDS, visits_deviation(visits)));
}

static void put_spread(struct relation_filling *row, uint32_t index, uint32_t node)
{
    if (!profile_measured(row->profile, index)) {
        put_nulls(row, SPREAD_CELLS);
        return;
    }
    const struct metric *metric = &row->profile->metrics[index];
    struct spread spread = profile_spread(row->profile, index, node);
    put(row, cell_amount(metric->unit, spread.sum));
    put(row, cell_if(spread_has_range(spread), cell_amount(metric->unit, spread.min)));
    put(row, cell_if(spread_has_range(spread), cell_amount(metric->unit, spread.max)));
    put(row, cell_measure(metric->unit, spread_mean(spread, metric->ranks)));
    put(row, cell_if(spread_has_deviation(spread),
                     cell_measure(metric->unit, spread_deviation(spread, metric->ranks))));
    put(row, cell_rank(spread.min_rank));
    put(row, cell_rank(spread.max_rank));
}

static enum status fill_nodes(struct relation_filling *row)
{
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(GString) site = g_string_new(NULL);
    g_autoptr(GString) address = g_string_new(NULL);
    for (uint32_t i = 0; !row->status && i < row->profile->node_count; i++) {
        if (!row->source->present[i])
            continue;
        progress_show("Reading nodes", i, row->profile->node_count);
        const struct node *node = &row->profile->nodes[i];
        lineage_append(&row->source->lineage, g_string_truncate(path, 0), i, '/', append_name,
                       row->profile);
        put(row, cell_index(i));
        put(row, cell_index(node_as_row(node).parent));
        put(row, cell_integer(row->source->lineage.depths[i]));
        put(row, cell_text(node_kind_name(node->kind)));
        put(row, cell_integer(node_kind_in_tree(node->kind)));
        put(row, cell_text(node->name));
        put(row, cell_text(path->str));
        put_site(row, node->site, site, address);
        put(row, cell_amount(UNIT_COUNT, node_as_row(node).number));
        put(row, cell_integer(node->ranks_present));
        put_visits(row, profile_visits(row->profile, i));
        put(row, cell_index(node_part_of(node)));
        for (size_t k = 0; k < row->names->len; k++)
            put_spread(row, row->metrics[k], i);
        end_row(row);
    }
    progress_end();
    return row->status;
}

static enum status fill_callers(struct relation_filling *row)
{
    const struct profile *profile = row->profile;
    g_autoptr(GString) address = g_string_new(NULL);
    for (uint32_t i = 0; !row->status && i < profile->node_count; i++) {
        if (!row->source->present[i] || profile->nodes[i].kind != NODE_CALL_PATH)
            continue;
        int64_t level = 0;
        for (uint32_t at = profile->nodes[i].site; at != NONE; at = profile->sites[at].caller) {
            put(row, cell_index(i));
            put(row, cell_integer(++level));
            put_frame(row, &profile->sites[at], address);
            end_row(row);
        }
    }
    return row->status;
}

static enum status put_rank(const struct rank *rank, void *context)
{
    struct relation_filling *row = context;
    struct rank_head head = rank_head(rank);
    put_fields(row, &head_table, &head);
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        put(row, profile_knows_total(row->profile, total, rank->totals[total])
                     ? cell_amount(total_unit(total), rank->totals[total])
                     : cell_null());
    return end_row(row);
}

static enum status fill_ranks(struct relation_filling *row)
{
    return source_each_rank(row->source, 0, put_rank, row);
}

static enum status put_timeline(const struct rank *rank, void *row)
{
    put(row, cell_integer(rank->id));
    put_fields(row, &timeline_table, &rank->timeline);
    return end_row(row);
}

static enum status fill_timelines(struct relation_filling *row)
{
    return source_each_rank(row->source, RANK_TRACING, put_timeline, row);
}

static void put_values(struct relation_filling *row, const struct rank *rank, uint32_t entry)
{
    for (size_t k = 0; k < row->names->len; k++)
        put(row, row->metrics[k] == NONE ? cell_null()
                                         : source_value(row->source, rank, row->metrics[k], entry));
}

static enum status put_entries(const struct rank *rank, void *context)
{
    struct relation_filling *row = context;
    const struct rank_table *table = &rank_tables[row->relation->table];
    struct entries entries = rank_entries(rank, table);
    for (uint32_t i = 0; !row->status && i < entries.count; i++) {
        put(row, cell_integer(rank->id));
        if (table->is_numbered)
            put(row, cell_integer(i));
        put_fields(row, &table->table, entries.first + i * table->table.record_size);
        if (row->relation->then == THEN_METRICS)
            put_values(row, rank, i);
        end_row(row);
    }
    return row->status;
}

static enum status fill_entries(struct relation_filling *row)
{
    return source_each_rank(row->source, rank_part(row->relation->table), put_entries, row);
}

static enum status fill_metrics(struct relation_filling *row)
{
    g_auto(GStrv) node_columns = metric_stems_in_nodes(row->names);
    g_auto(GStrv) rank_columns = metric_stems_in_rows(row->names);
    for (size_t k = 0; k < row->names->len; k++) {
        if (row->metrics[k] == NONE)
            continue;
        const struct metric *metric = &row->profile->metrics[row->metrics[k]];
        put(row, cell_text(metric->name));
        put(row, cell_text(unit_as_shown(metric->unit)));
        put(row, cell_text(rule_words[metric->rule]));
        put(row, cell_text(metric_roles[metric->role].name));
        put(row, cell_text(node_columns[k]));
        put(row, cell_text(rank_columns[k]));
        end_row(row);
    }
    return row->status;
}

static enum status fill_sizes(struct relation_filling *row)
{
    for (uint32_t node = 0; node < row->profile->node_count; node++) {
        const uint64_t *sizes = row->profile->nodes[node].sizes;
        for (int size = 0; sizes && size < SIZE_CLASSES; size++) {
            if (!sizes[size])
                continue;
            int64_t end = INT64_C(1) << size;
            put(row, cell_index(node));
            put(row, cell_integer(end / 2));
            put(row, size == SIZE_CLASSES - 1 ? cell_null() : cell_integer(end - 1));
            put(row, cell_amount(UNIT_COUNT, sizes[size]));
            end_row(row);
        }
    }
    return row->status;
}

static void put_inlined(struct relation_filling *row, const struct site *site)
{
    g_autofree char *address = g_strdup_printf("0x%" PRIx64, site->offset);
    for (uint32_t level = 0; level < site->inlined_count; level++) {
        const struct inlined *inlined = &row->profile->inlined[site->first_inlined + level];
        put(row, cell_text(row->profile->modules[site->module].path));
        put(row, cell_text(address));
        put(row, cell_integer(level));
        put(row, cell_known_text(inlined->function));
        put(row, cell_known_text(inlined->call_file));
        put(row, inlined->call_line ? cell_integer(inlined->call_line) : cell_null());
        end_row(row);
    }
}

/* Sites that differ only in their callers share their entries. */
static enum status fill_inlined(struct relation_filling *row)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < row->profile->site_count; i++) {
        const struct site *site = &row->profile->sites[i];
        if (site->inlined_count && site->module != NONE &&
            g_hash_table_add(seen, &row->profile->inlined[site->first_inlined]))
            put_inlined(row, site);
    }
    return row->status;
}

static enum status fill_metadata(struct relation_filling *row)
{
    for (uint32_t i = 0; i < row->profile->fact_count; i++) {
        const struct fact *fact = &row->profile->facts[i];
        /* A seed or a hash too large for SQL's integers must not be rounded. */
        struct figure digits = units_fixed(fact->number.natural, 0);
        bool too_large = fact->type == FACT_UNSIGNED && fact->number.natural > INT64_MAX;
        put(row, cell_text(fact_scope_words[fact->scope]));
        put(row, cell_text(fact->key));
        put(row, too_large ? cell_text(digits.text) : cell_of_fact(fact));
        end_row(row);
    }
    return row->status;
}

static enum status fill_warnings(struct relation_filling *row)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < row->profile->warning_count; i++) {
        label_warning(g_string_truncate(text, 0), &row->profile->warnings[i]);
        put(row, cell_text(text->str));
        end_row(row);
    }
    return row->status;
}

struct cell cell_of_digest(const struct digest_field *field, const void *record)
{
    if (field->type == DIGEST_TEXT)
        return cell_known_text(digest_field_text(field, record));
    double number = digest_field_number(field, record);
    if (isnan(number))
        return cell_null();
    return field->type == DIGEST_REAL ? cell_real(number) : cell_integer((int64_t)number);
}

static enum status end_digest_row(struct relation_filling *row, const struct digest_field *fields,
                                  const void *record)
{
    for (const struct digest_field *field = fields; field->name; field++)
        if (*field->name)
            put(row, cell_of_digest(field, record));
    return end_row(row);
}

static enum status fill_run(struct relation_filling *row)
{
    put(row, cell_text(row->source->name));
    return end_digest_row(row, digest_job_fields, row->source->digest);
}

static enum status fill_findings(struct relation_filling *row)
{
    const struct digest *digest = row->source->digest;
    const struct digest_finding *largest = digest_main_finding(digest);
    for (unsigned i = 0; i < digest->findings->len; i++) {
        const struct digest_finding *finding =
            &g_array_index(digest->findings, struct digest_finding, i);
        put(row, cell_integer(i));
        put(row, cell_integer(finding == largest));
        end_digest_row(row, digest_finding_fields, finding);
    }
    return row->status;
}

static const char *digest_columns(const char *first, const struct digest_field *fields)
{
    g_autoptr(GString) names = g_string_new(first);
    for (const struct digest_field *field = fields; field->name; field++)
        if (*field->name)
            g_string_append_printf(names, " %s", field->name);
    return digest_text(names->str);
}

static const struct relation whole_job[] = {
    {"nodes", "a node, over all ranks", NODE_COLUMNS, THEN_METRIC_SPREADS, .fill = fill_nodes},
    {"callers", "a frame of a call path; the innermost is at level 1",
     "node level function file line module address", .fill = fill_callers},
    {"message_sizes", "a node's messages in one range of sizes", "node min_bytes max_bytes count",
     .fill = fill_sizes},
    {"inlined", "a function that was inlined around an address; level 0 is the innermost",
     "module address level function call_file call_line", .fill = fill_inlined},
    {"metrics", "a metric", "name unit rule role node_column rank_column", .fill = fill_metrics},
    {"metadata", "a fact of the run, a setting, or a key of the program", "scope key value",
     .fill = fill_metadata},
    {"warnings", "a warning", "text", .fill = fill_warnings},
};

static struct relation relation_of(enum table_id id)
{
    const struct rank_table *table = &rank_tables[id];
    bool is_rows = id == TABLE_ROWS;
    return (struct relation){is_rows ? "rank_values" : table->table.name,
                             table->table.help,
                             rank_table_columns(table),
                             is_rows ? THEN_METRICS : THEN_NOTHING,
                             id,
                             .fill = fill_entries};
}

const struct relation *all_relations(void)
{
    static struct relation all[COUNT_OF(whole_job) + 4 + TABLE_COUNT + 1];
    memcpy(all, whole_job, sizeof whole_job);
    struct relation *next = all + COUNT_OF(whole_job);
    *next++ = (struct relation){"runs",
                                "a profile",
                                digest_columns("profile", digest_job_fields),
                                .fill = fill_run,
                                .id_column = "batch_job",
                                .is_of_digest = true};
    *next++ = (struct relation){"findings", "something to fix, in the order of the summary",
                                digest_columns("finding is_main", digest_finding_fields),
                                .fill = fill_findings, .is_of_digest = true};
    *next++ = (struct relation){head_table.name, head_table.help, table_columns(NULL, &head_table),
                                THEN_TOTALS, .fill = fill_ranks};
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        *next++ = relation_of(id);
    *next = (struct relation){timeline_table.name, timeline_table.help,
                              table_columns("rank", &timeline_table), .fill = fill_timelines};
    return all;
}

GPtrArray *relation_metrics(const struct source *sources, size_t count)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        for (uint32_t metric = 0; metric < sources[i].profile->metric_count; metric++) {
            char *name = (char *)sources[i].profile->metrics[metric].name;
            if (g_hash_table_add(seen, name))
                g_ptr_array_add(names, name);
        }
    }
    return names;
}

GPtrArray *relation_headings(const struct relation *relation, const GPtrArray *metrics)
{
    GPtrArray *headings = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) fixed = g_strsplit(relation->columns, " ", -1);
    for (char **name = fixed; *name; name++)
        g_ptr_array_add(headings, g_strdup(*name));
    for (enum total total = 0; relation->then == THEN_TOTALS && total < TOTAL_COUNT; total++)
        g_ptr_array_add(headings, g_strdup(total_name(total)));
    if (relation->then != THEN_METRICS && relation->then != THEN_METRIC_SPREADS)
        return headings;
    const char *const *endings = relation->then == THEN_METRICS ? value_endings : spread_endings;
    g_auto(GStrv) stems = metric_stems(metrics, relation->columns, endings);
    for (char **stem = stems; *stem; stem++)
        for (const char *const *ending = endings; *ending; ending++)
            g_ptr_array_add(headings, g_strconcat(*stem, *ending, NULL));
    return headings;
}

enum status relation_fill(const struct relation *relation, const struct source *source,
                          const GPtrArray *metrics, struct relation_sink sink)
{
    g_autoptr(GPtrArray) headings = relation_headings(relation, metrics);
    g_autofree struct cell *cells = g_new(struct cell, headings->len);
    g_autofree uint32_t *indexes = g_new(uint32_t, metrics->len);
    for (unsigned i = 0; !relation->is_of_digest && i < metrics->len; i++)
        indexes[i] = profile_find_metric(profile_file_profile(source->file), metrics->pdata[i]);
    return relation->fill(&(struct relation_filling){.relation = relation,
                                                     .source = source,
                                                     .profile = source->profile,
                                                     .metrics = indexes,
                                                     .names = metrics,
                                                     .cells = cells,
                                                     .sink = sink});
}
