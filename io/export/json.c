#include "io/export/json.h"

#include "io/export/json_parts.h"
#include "io/gaps.h"
#include "io/text/headings.h"
#include "io/text/labels.h"

#include <string.h>

#define OWN_KEY "pmpiprof"

void json_put_fact(struct json_writer *json, const char *key, const struct fact *fact)
{
    if (fact->type == FACT_INTEGER)
        json_put_integer(json, key, fact->number.integer);
    else if (fact->type == FACT_UNSIGNED)
        json_put_amount(json, key, UNIT_COUNT, fact->number.natural);
    else if (fact->type == FACT_REAL)
        json_put_real(json, key, fact->number.real);
    else
        json_put_text(json, key, fact->text);
}

static void put_facts(struct json_writer *json, const struct profile *profile,
                      enum fact_scope scope)
{
    for (uint32_t i = 0; i < profile->fact_count; i++) {
        const struct fact *fact = &profile->facts[i];
        if (fact->scope != scope)
            continue;
        const char *key = strcmp(fact->key, OWN_KEY) == 0 ? OWN_KEY " (program)" : fact->key;
        json_put_fact(json, key, fact);
    }
}

void json_put_metadata(struct json_writer *json, const struct profile *profile)
{
    json_open_line(json, "metadata", '{');
    put_facts(json, profile, FACT_PROGRAM);
    json_open(json, OWN_KEY, '{');
    put_facts(json, profile, FACT_RUN);
    json_open(json, "settings", '{');
    put_facts(json, profile, FACT_SETTING);
    json_close(json, '}');
    json_close(json, '}');
    json_close(json, '}');
}

void json_put_warnings(struct json_writer *json, const struct profile *profile)
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_open_line(json, "warnings", '[');
    for (uint32_t i = 0; i < profile->warning_count; i++) {
        label_warning(g_string_truncate(text, 0), &profile->warnings[i]);
        json_put_text(json, NULL, text->str);
    }
    json_close(json, ']');
}

static void put_metrics(struct json_writer *json, const struct profile *profile)
{
    json_open_line(json, "metrics", '[');
    for (uint32_t i = 0; i < profile->metric_count; i++)
        json_put_text(json, NULL, profile->metrics[i].name);
    json_close(json, ']');
    json_open_line(json, "units", '{');
    for (uint32_t i = 0; i < profile->metric_count; i++)
        json_put_text(json, profile->metrics[i].name, unit_as_shown(profile->metrics[i].unit));
    json_close(json, '}');
    json_open_line(json, "rules", '{');
    for (uint32_t i = 0; i < profile->metric_count; i++)
        json_put_text(json, profile->metrics[i].name, rule_words[profile->metrics[i].rule]);
    json_close(json, '}');
}

static void put_totals(struct json_writer *json, const struct profile *profile)
{
    json_open_line(json, "rank_totals", '{');
    for (enum total total = 0; total < TOTAL_COUNT; total++) {
        json_open(json, total_name(total), '{');
        json_put_spread(json, total_unit(total), profile->totals[total],
                        profile_knows_total(profile, total, profile->totals[total].min)
                            ? profile->rank_count
                            : 0);
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void put_field(struct json_export *export, const char *key, const struct table_field *field,
                      const void *record)
{
    if (!field_is_known(field, record))
        json_put_null(&export->json, key);
    else if (field_is_node(field))
        json_put_node_id(export, key, (uint32_t)field_get(field, record));
    else if (field->type == FIELD_FLAG)
        json_put_bool(&export->json, key, field_get(field, record));
    else if (field->type == FIELD_UINT64)
        json_put_amount(&export->json, key, field->unit, field_get(field, record));
    else
        json_put_cell(&export->json, key, cell_of_field(field, record));
}

static void put_rank_id(struct json_export *export, const struct rank *rank)
{
    json_put_integer(&export->json, NULL, rank->id);
}

static void put_rank_details(struct json_export *export, const struct rank *rank)
{
    struct json_writer *json = &export->json;
    json_open_line(json, NULL, '{');
    struct rank_head head = rank_head(rank);
    for (const struct table_field *field = head_table.fields; field->name; field++)
        put_field(export, field_heading(field), field, &head);
    for (enum total total = 0; total < TOTAL_COUNT; total++) {
        if (profile_knows_total(export->profile, total, rank->totals[total]))
            json_put_amount(json, total_name(total), total_unit(total), rank->totals[total]);
        else
            json_put_null(json, total_name(total));
    }
    json_close(json, '}');
}

static void put_address(struct json_writer *json, const char *key, int32_t value, int32_t any,
                        int32_t unknown)
{
    if (value == any)
        json_put_text(json, key, "any");
    else if (value == unknown)
        json_put_null(json, key);
    else
        json_put_integer(json, key, value);
}

static void put_positions(struct json_export *export, const struct rank *rank, bool in_call)
{
    struct json_writer *json = &export->json;
    for (uint32_t i = 0; i < rank->position_count; i++) {
        const struct position *position = &rank->positions[i];
        if (position->in_call != in_call)
            continue;
        json_open_line(json, NULL, '{');
        json_put_integer(json, "rank", rank->id);
        json_put_integer(json, "thread", position->thread);
        json_put_node_id(export, "node", position->node);
        json_put_amount(json, "seconds", UNIT_NANOSECONDS, position->nanoseconds);
        if (in_call) {
            json_put_node_id(export, "call_path", position->path);
            put_address(json, "peer", position->peer, PEER_ANY, PEER_UNKNOWN);
            put_address(json, "tag", position->tag, TAG_ANY, TAG_UNKNOWN);
        }
        json_close(json, '}');
    }
}

static void put_open_calls(struct json_export *export, const struct rank *rank)
{
    put_positions(export, rank, true);
}

static void put_outside_mpi(struct json_export *export, const struct rank *rank)
{
    put_positions(export, rank, false);
}

static void put_entries(struct json_export *export, const struct rank *rank,
                        const struct rank_table *table)
{
    struct entries entries = rank_entries(rank, table);
    for (uint32_t i = 0; i < entries.count; i++) {
        json_open_line(&export->json, NULL, '{');
        json_put_integer(&export->json, table_owner(table)->name, rank->id);
        for (const struct table_field *field = table->table.fields; field->name; field++)
            put_field(export, field->name, field, entries.first + i * table->table.record_size);
        json_close(&export->json, '}');
    }
}

/* The arrays that each rank adds to: a table as it is, or what `put` writes. */
static const struct rank_list {
    const char *key;
    unsigned parts;
    void (*put)(struct json_export *export, const struct rank *rank);
    const struct rank_table *table;
} rank_lists[] = {
    {"rank_ids", 0, .put = put_rank_id},
    {"rank_details", 0, .put = put_rank_details},
    {"open", RANK_POSITIONS, .put = put_open_calls},
    {"outside_mpi", RANK_POSITIONS, .put = put_outside_mpi},
};

static enum status put_rank_list(struct json_export *export, const struct rank_list *list)
{
    struct rank rank = {0};
    enum status status = STATUS_OK;
    json_open_line(&export->json, list->key, '[');
    uint32_t count = profile_listed_ranks(export->profile);
    for (uint32_t i = 0; !status && i < count; i++) {
        status = profile_file_read_rank(export->source->file, export->source->first_index + i,
                                        list->parts, &rank);
        if (!status && list->table)
            put_entries(export, &rank, list->table);
        else if (!status)
            list->put(export, &rank);
    }
    json_close(&export->json, ']');
    rank_clear(&rank);
    return status;
}

static enum status put_profile(struct json_export *export)
{
    struct json_writer *json = &export->json;
    const struct profile *profile = export->profile;
    json_open(json, NULL, '{');
    json_put_integer(json, "format_version", PROFILE_FORMAT_VERSION);
    json_put_bool(json, "complete",
                  profile_is_complete(profile_file_profile(export->source->file)));
    json_put_integer(json, "ranks", profile->rank_count);
    json_put_integer(json, "job_size", profile->job_size);
    json_put_metadata(json, profile);
    json_put_warnings(json, profile);
    put_metrics(json, profile);
    put_totals(json, profile);
    enum status status = STATUS_OK;
    for (size_t i = 0; !status && i < COUNT_OF(rank_lists); i++)
        status = put_rank_list(export, &rank_lists[i]);
    for (enum table_id id = 0; !status && id < TABLE_COUNT; id++) {
        const struct rank_table *table = &rank_tables[id];
        if (table->in_json)
            status = put_rank_list(
                export, &(struct rank_list){table->table.name, rank_part(id), .table = table});
    }
    if (!status)
        status = json_put_nodes(export);
    /* An export that failed is left open, so that no reader takes it for whole. */
    if (!status)
        json_close(json, '}');
    fputc('\n', json->out);
    return status;
}

static enum status put_source(const struct source *source, const struct export_request *request)
{
    struct json_export export = {
        .json.out = request->out, .source = source, .profile = source->profile};
    json_number_nodes(&export);
    enum status status = put_profile(&export);
    g_free(export.order);
    g_free(export.ids);
    g_free(export.next_paths);
    return status;
}

enum status export_json(const struct export_request *request)
{
    return source_export(request, put_source);
}
