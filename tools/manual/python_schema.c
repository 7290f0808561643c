/* The Python package needs none of the rest of pmpiprof, so it has a copy of what it must know. */
#include "io/export/json_writer.h"
#include "io/export/source.h"
#include "io/hdf5/layout.h"
#include "tools/manual/sections.h"

static void put_column(struct json_writer *json, const struct table_field *field)
{
    json_open(json, field_heading(field), '{');
    json_put_text(json, "name", field->name);
    json_put_text(json, "type", field_type_words[field->type]);
    if (field->has_unit && !field->is_date)
        json_put_text(json, "unit", unit_words[field->unit]);
    if (field->target == TO_NODE_OR_NONE)
        json_put_bool(json, "has_gaps", true);
    if (field->known_if)
        json_put_text(json, "known_if", field->known_if->name);
    if (field->is_optional)
        json_put_bool(json, "is_optional", true);
    if (field->since)
        json_put_bool(json, "is_new", true);
    json_close(json, '}');
}

/* Leaves the table's object open. */
static void open_table(struct json_writer *json, const struct table_schema *table,
                       const struct table_field *owner)
{
    json_open_line(json, table->name, '{');
    json_open(json, "columns", '{');
    if (owner)
        put_column(json, owner);
    for (const struct table_field *field = table->fields; field->name; field++)
        put_column(json, field);
    json_close(json, '}');
}

static void put_tables(struct json_writer *json)
{
    json_open(json, "tables", '{');
    open_table(json, &head_table, NULL);
    json_close(json, '}');
    open_table(json, &timeline_table, NULL);
    json_close(json, '}');
    for (const struct rank_table *table = rank_tables; table < rank_tables + TABLE_COUNT; table++) {
        g_autofree char *first = span_first_name(table), *count = span_count_name(table);
        open_table(json, &table->table, table_owner(table));
        json_put_text(json, "heads", span_group(table));
        json_put_text(json, "first", first);
        json_put_text(json, "count", count);
        if (table->since)
            json_put_bool(json, "is_new", true);
        if (table->is_numbered)
            json_put_text(json, "number", table->entry);
        json_close(json, '}');
    }
    json_close(json, '}');
}

void write_python_schema(FILE *out)
{
    struct json_writer json = {.out = out};
    json_open(&json, NULL, '{');
    json_put_text(&json, "about", "Written by the build target update-docs");
    json_put_integer(&json, "path_depth", PATH_DEPTH);
    json_put_integer(&json, "size_classes", SIZE_CLASSES);
    json_open(&json, "totals", '[');
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        json_put_text(&json, NULL, total_name(total));
    json_close(&json, ']');
    put_tables(&json);
    json_close(&json, '}');
    fputc('\n', out);
}
