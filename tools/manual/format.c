/* The tables of profile.h5 and of SQL, and what their words mean, in Markdown. */
#include "io/export/relations.h"
#include "io/hdf5/layout.h"
#include "tools/manual/sections.h"

#define TABLES_HEADING "| Table | Column | Type | Meaning |\n| --- | --- | --- | --- |\n"

static void write_fields(FILE *out, const char *start, const struct table_field *field)
{
    for (; field->name; field++)
        fprintf(out, "%s `%s`%s | %s%s%s | %s%s |\n", start, field->name, field->since ? " †" : "",
                field_type_words[field->type], field->has_unit ? ", " : "",
                field->has_unit ? unit_words[field->unit] : "", field->help,
                field->is_optional ? "; all ones if not measured" : "");
}

static void write_table(FILE *out, const struct table_schema *table, unsigned since)
{
    fprintf(out, "| `%s`%s | | | *One entry is %s.* |\n", table->name, since ? " †" : "",
            table->help);
    write_fields(out, "| |", table->fields);
}

void write_attributes(FILE *out)
{
    fputs("| Attribute | Type | Meaning |\n| --- | --- | --- |\n", out);
    write_fields(out, "|", job_attributes);
}

void write_job_tables(FILE *out)
{
    const struct table_schema *const tables[] = {
        &node_table,   &visit_table, &spread_table, &metric_table,  &total_table,       &site_table,
        &module_table, &size_table,  &fact_table,   &warning_table, &warning_rank_table};
    fputs(TABLES_HEADING, out);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        write_table(out, tables[i], 0);
    write_table(out, &inlined_table, 2);
}

/* A table with one entry for each rank, then those in which it says where a rank's entries are. */
static void write_family(FILE *out, const struct table_schema *heads)
{
    fputs(TABLES_HEADING, out);
    write_table(out, heads, 0);
    const struct rank_table *end = rank_tables + TABLE_COUNT;
    for (const struct rank_table *table = rank_tables; table < end; table++) {
        g_autofree char *first = span_first_name(table), *count = span_count_name(table);
        if (span_group(table) == heads->name)
            fprintf(out, "| | `%s`, `%s` | uint64, uint32 | Its entries in `%s` |\n", first, count,
                    table->table.name);
    }
    for (const struct rank_table *table = rank_tables; table < end; table++) {
        if (span_group(table) != heads->name)
            continue;
        write_table(out, &table->table, table->since);
        fprintf(out, "| | `%s` | int32 | The rank whose entry it is |\n", table_owner(table)->name);
    }
}

void write_rank_tables(FILE *out)
{
    write_family(out, &head_table);
}

void write_timeline_tables(FILE *out)
{
    write_family(out, &timeline_table);
}

void write_roles(FILE *out)
{
    fputs("| Role | Unit | Rule | Meaning |\n| --- | --- | --- | --- |\n", out);
    for (const struct role *role = &metric_roles[ROLE_CALLS]; role < metric_roles + ROLE_COUNT;
         role++)
        if (role != &metric_roles[ROLE_OTHER])
            fprintf(out, "| `%s` | %s | `%s` | %s%s |\n", role->name, unit_words[role->unit],
                    rule_words[role->rule], role->help,
                    role->traits & ROLE_IS_METER ? " (a meter)" : "");
}

void write_kinds(FILE *out)
{
    fputs("| Kind | In the tree | Has meters |\n| --- | --- | --- |\n", out);
    for (enum node_kind kind = 0; kind < NODE_KIND_COUNT; kind++)
        if (kind != NODE_OTHER && kind != NODE_OTHER_FLAT && !kind_is(kind, KIND_DERIVED))
            fprintf(out, "| `%s` | %s | %s |\n", node_kind_name(kind),
                    node_kind_in_tree(kind) ? "yes" : "no",
                    kind_is(kind, KIND_METERED) ? "yes" : "no");
}

void write_relations(FILE *out)
{
    g_autoptr(GPtrArray) no_metrics = g_ptr_array_new();
    fputs("| Table | One row is | Columns |\n| --- | --- | --- |\n", out);
    for (const struct relation *relation = all_relations(); relation->name; relation++) {
        g_autoptr(GPtrArray) headings = relation_headings(relation, no_metrics);
        g_ptr_array_add(headings, NULL);
        g_autofree char *columns = g_strjoinv(" ", (char **)headings->pdata);
        bool has_metrics = relation->then == THEN_METRICS || relation->then == THEN_METRIC_SPREADS;
        fprintf(out, "| `%s` | %s | `%s`%s |\n", relation->name, relation->help, columns,
                has_metrics ? ", then the metrics" : "");
    }
}
