#include "tools/query/results.h"

#include "io/export/csv.h"
#include "io/export/json_writer.h"
#include "io/text/table.h"

#include <glib.h>
#include <inttypes.h>
#include <sqlite3.h>

/* A table is aligned in memory, so a long result is printed as several. */
enum { MOST_ROWS = 10000 };

struct cursor {
    sqlite3_stmt *statement;
    FILE *out;
    int width;
    struct cell *cells;
    int result;
};

static struct cell cell_at(sqlite3_stmt *statement, int column)
{
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_INTEGER)
        return cell_integer(sqlite3_column_int64(statement, column));
    if (type == SQLITE_FLOAT)
        return cell_real(sqlite3_column_double(statement, column));
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return text ? cell_text(text) : cell_null();
}

static struct cursor cursor_open(sqlite3_stmt *statement, FILE *out)
{
    int width = sqlite3_column_count(statement);
    return (struct cursor){statement, out, width, g_new0(struct cell, width), SQLITE_ROW};
}

/* False at the end, after a failure, and once the output cannot be written. */
static bool cursor_next(struct cursor *cursor)
{
    cursor->result = ferror(cursor->out) ? SQLITE_DONE : sqlite3_step(cursor->statement);
    for (int i = 0; cursor->result == SQLITE_ROW && i < cursor->width; i++)
        cursor->cells[i] = cell_at(cursor->statement, i);
    return cursor->result == SQLITE_ROW;
}

static enum status cursor_close(struct cursor *cursor)
{
    g_free(cursor->cells);
    if (cursor->result == SQLITE_DONE)
        return STATUS_OK;
    return status_fail(STATUS_BAD_INPUT, "the query failed: %.300s",
                       sqlite3_errmsg(sqlite3_db_handle(cursor->statement)));
}

/* The row at hand decides the alignment. Text is the guess for a null, as it can be shortened. */
static struct table *start_table(const struct cursor *cursor)
{
    struct table *table = table_create();
    for (int i = 0; i < cursor->width; i++) {
        bool number = cursor->cells[i].type == CELL_INTEGER || cursor->cells[i].type == CELL_REAL;
        table_add_optional_column(table, sqlite3_column_name(cursor->statement, i),
                                  number ? TABLE_NUMBER : TABLE_TEXT, i);
    }
    return table;
}

static void add_cell(struct table *table, struct cell cell)
{
    if (cell.type == CELL_INTEGER)
        table_add_format(table, "%" PRId64, cell.integer);
    else if (cell.type == CELL_REAL)
        table_add_format(table, cell.real >= 1e6 && cell.real < 1e18 ? "%.0f" : "%.6g", cell.real);
    else
        table_add(table, cell.type == CELL_TEXT ? cell.text : "-");
}

enum status results_as_table(FILE *out, void *statement)
{
    struct page page = page_of(out);
    struct cursor cursor = cursor_open(statement, out);
    bool more = cursor_next(&cursor);
    while (more || cursor.result == SQLITE_DONE) {
        struct table *table = start_table(&cursor);
        for (int row = 0; more && row < MOST_ROWS; row++, more = cursor_next(&cursor))
            for (int i = 0; i < cursor.width; i++)
                add_cell(table, cursor.cells[i]);
        table_print(table, &page);
        table_destroy(table);
        if (!more)
            break;
        page_blank(&page);
    }
    return cursor_close(&cursor);
}

enum status results_as_csv(FILE *out, void *statement)
{
    struct cursor cursor = cursor_open(statement, out);
    for (int i = 0; i < cursor.width; i++)
        cursor.cells[i] = cell_text(sqlite3_column_name(statement, i));
    do
        csv_put_row(out, cursor.cells, (size_t)cursor.width);
    while (cursor_next(&cursor));
    return cursor_close(&cursor);
}

/* A join can give two columns one name, and readers of JSON would keep only one of them. */
static GPtrArray *distinct_keys(sqlite3_stmt *statement)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *name = sqlite3_column_name(statement, i);
        char *key = g_strdup(name);
        for (int copy = 2; g_hash_table_contains(taken, key); copy++) {
            g_free(key);
            key = g_strdup_printf("%s:%d", name, copy);
        }
        g_hash_table_add(taken, key);
        g_ptr_array_add(keys, key);
    }
    return keys;
}

enum status results_as_json(FILE *out, void *statement)
{
    g_autoptr(GPtrArray) keys = distinct_keys(statement);
    struct cursor cursor = cursor_open(statement, out);
    struct json_writer json = {.out = out};
    json_open(&json, NULL, '[');
    while (cursor_next(&cursor)) {
        json_open_line(&json, NULL, '{');
        for (int i = 0; i < cursor.width; i++)
            json_put_cell(&json, keys->pdata[i], cursor.cells[i]);
        json_close(&json, '}');
    }
    enum status status = cursor_close(&cursor);
    /* A result that failed is left open, so that no reader takes it for whole. */
    fputs(status ? "\n" : "]\n", out);
    return status;
}
