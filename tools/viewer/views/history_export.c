/* The tables of h5-report history, for programs. Times are in seconds. */
#include "io/export/csv.h"
#include "io/export/json_writer.h"
#include "tools/viewer/views/history_parts.h"

#include <glib.h>

/* A table on its way out. In JSON it is an array of objects. */
struct flat_table {
    struct json_writer json;
    bool as_json, has_rows;
    bool is_empty; /* its rows only give the headings */
    GPtrArray *keys;
    GArray *cells;
};

static struct flat_table open_table(bool as_json, bool is_empty, FILE *out)
{
    struct flat_table table = {.json.out = out,
                               .as_json = as_json,
                               .is_empty = is_empty,
                               .keys = g_ptr_array_new_with_free_func(g_free),
                               .cells = g_array_new(FALSE, FALSE, sizeof(struct cell))};
    if (as_json)
        json_open(&table.json, NULL, '[');
    return table;
}

/* Takes over the key. */
static void put(struct flat_table *table, char *key, struct cell cell)
{
    g_ptr_array_add(table->keys, key);
    g_array_append_val(table->cells, cell);
}

static void put_headings(const struct flat_table *table)
{
    struct cell *headings = g_new(struct cell, table->keys->len);
    for (unsigned i = 0; i < table->keys->len; i++)
        headings[i] = cell_text(table->keys->pdata[i]);
    csv_put_row(table->json.out, headings, table->keys->len);
    g_free(headings);
}

static void end_row(struct flat_table *table)
{
    const struct cell *cells = &g_array_index(table->cells, struct cell, 0);
    if (!table->as_json && !table->has_rows)
        put_headings(table);
    if (table->as_json && !table->is_empty) {
        json_open_line(&table->json, NULL, '{');
        for (unsigned i = 0; i < table->keys->len; i++)
            json_put_cell(&table->json, table->keys->pdata[i], cells[i]);
        json_close(&table->json, '}');
    } else if (!table->is_empty) {
        csv_put_row(table->json.out, cells, table->cells->len);
    }
    table->has_rows = true;
    g_ptr_array_set_size(table->keys, 0);
    g_array_set_size(table->cells, 0);
}

static void close_table(struct flat_table *table)
{
    if (table->as_json) {
        json_close(&table->json, ']');
        fputc('\n', table->json.out);
    }
    g_ptr_array_unref(table->keys);
    g_array_unref(table->cells);
}

static void put_gauge(struct flat_table *table, const struct gauge *gauge,
                      const struct grid_cell *cell)
{
    const char *kind = gauge->is_level                   ? ""
                       : gauge->unit == UNIT_NANOSECONDS ? "_share"
                                                         : "_per_second";
    put(table, g_strconcat(gauge->name, kind, "_mean", NULL),
        cell->ranks ? cell_real(grid_mean(cell)) : cell_null());
    put(table, g_strconcat(gauge->name, kind, "_max", NULL),
        cell->ranks ? cell_real(cell->most) : cell_null());
    put(table, g_strconcat(gauge->name, kind, "_max_rank", NULL),
        cell->ranks ? cell_integer(cell->most_rank) : cell_null());
}

void history_export_job(const struct history_grid *grid, bool as_json, FILE *out)
{
    struct flat_table table = open_table(as_json, !grid->ranks_with_history, out);
    for (uint32_t column = 0; column < grid->columns; column++) {
        put(&table, g_strdup("start"), cell_measure(UNIT_NANOSECONDS, column * grid->column_time));
        put(&table, g_strdup("duration"), cell_measure(UNIT_NANOSECONDS, grid->column_time));
        for (enum gauge_id gauge = 0; gauge < GAUGE_COUNT; gauge++)
            put_gauge(&table, &gauges[gauge], grid_cell(grid, gauge, grid->rows, column));
        end_row(&table);
    }
    close_table(&table);
}

void history_export_rank(const struct rank *rank, bool as_json, FILE *out)
{
    struct flat_table table = open_table(as_json, !rank->bin_count, out);
    const struct bin *bins = rank->bin_count ? rank->bins : &(struct bin){0};
    for (uint32_t i = 0; i < MAX(rank->bin_count, 1); i++) {
        for (const struct table_field *field = rank_tables[TABLE_BINS].table.fields; field->name;
             field++)
            put(&table, g_strdup(field->name), cell_of_field(field, &bins[i]));
        end_row(&table);
    }
    close_table(&table);
}
