#include "tools/query/database.h"

#include "io/export/relations.h"

struct loading {
    sqlite3 *database;
    const struct source *sources;
    size_t count;
    const GPtrArray *metrics;
    sqlite3_stmt *insert;
};

static enum status check(sqlite3 *database, int result)
{
    if (result == SQLITE_OK || result == SQLITE_DONE)
        return STATUS_OK;
    return status_fail(STATUS_SYSTEM, "cannot load the profiles into SQLite: %s%s",
                       sqlite3_errmsg(database),
                       result == SQLITE_FULL ? ". Set TMPDIR to a folder with more room" : "");
}

static enum status execute(sqlite3 *database, const char *sql)
{
    return check(database, sqlite3_exec(database, sql, NULL, NULL, NULL));
}

static enum status create_table(const struct loading *loading, const struct relation *relation)
{
    g_autoptr(GPtrArray) headings = relation_headings(relation, loading->metrics);
    sqlite3_str *text = sqlite3_str_new(loading->database);
    sqlite3_str_appendf(text, "CREATE TABLE %s (run", relation->name);
    for (unsigned i = 0; i < headings->len; i++)
        sqlite3_str_appendf(text, ", \"%w\"", (const char *)headings->pdata[i]);
    sqlite3_str_appendall(text, ")");
    char *sql = sqlite3_str_finish(text);
    enum status status = sql ? execute(loading->database, sql) : status_no_memory();
    sqlite3_free(sql);
    return status;
}

static int bind_cell(sqlite3_stmt *insert, int place, struct cell cell)
{
    if (cell.type == CELL_INTEGER)
        return sqlite3_bind_int64(insert, place, cell.integer);
    if (cell.type == CELL_REAL)
        return sqlite3_bind_double(insert, place, cell.real);
    if (cell.type == CELL_TEXT)
        return sqlite3_bind_text(insert, place, cell.text, -1, SQLITE_STATIC);
    return sqlite3_bind_null(insert, place);
}

static enum status insert_row(const struct cell *cells, size_t count, void *context)
{
    struct loading *loading = context;
    int result = SQLITE_OK;
    for (size_t i = 0; result == SQLITE_OK && i < count; i++)
        result = bind_cell(loading->insert, (int)i + 2, cells[i]);
    if (result == SQLITE_OK)
        result = sqlite3_step(loading->insert);
    enum status status = check(loading->database, result);
    sqlite3_reset(loading->insert);
    return status;
}

static enum status fill_table(struct loading *loading, const struct relation *relation)
{
    g_autoptr(GPtrArray) headings = relation_headings(relation, loading->metrics);
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT INTO %s VALUES (?", relation->name);
    for (unsigned i = 0; i < headings->len; i++)
        g_string_append(sql, ", ?");
    g_string_append_c(sql, ')');
    enum status status = check(loading->database, sqlite3_prepare_v2(loading->database, sql->str,
                                                                     -1, &loading->insert, NULL));
    for (size_t run = 0; !status && run < loading->count; run++) {
        sqlite3_bind_int64(loading->insert, 1, (sqlite3_int64)run + 1);
        status = relation_fill(relation, &loading->sources[run], loading->metrics,
                               (struct relation_sink){insert_row, loading});
    }
    sqlite3_finalize(loading->insert);
    return status;
}

/* A statement needs a table if it is not valid without it. The authorizer would hear nothing of a
 * table that only a USING clause reads, and a table's name may be a column's too. */
static enum status fill_if_needed(struct loading *loading, const struct relation *relation,
                                  const char *sql)
{
    g_autofree char *drop = g_strconcat("DROP TABLE ", relation->name, NULL);
    enum status status = execute(loading->database, drop);
    sqlite3_stmt *statement;
    bool needed = sqlite3_prepare_v2(loading->database, sql, -1, &statement, NULL) != SQLITE_OK;
    sqlite3_finalize(statement);
    if (!status)
        status = create_table(loading, relation);
    return !status && needed ? fill_table(loading, relation) : status;
}

static enum status fill_tables(struct loading *loading, const char *sql)
{
    enum status status = execute(loading->database, "BEGIN");
    for (const struct relation *relation = all_relations(); !status && relation->name; relation++)
        status = fill_if_needed(loading, relation, sql);
    /* For walks up and down the tree. SQLite makes the indexes for joins by itself. */
    static const char finish[] = "CREATE INDEX nodes_by_id ON nodes (node);"
                                 "CREATE INDEX nodes_by_parent ON nodes (parent); ANALYZE; COMMIT";
    return status ? status : execute(loading->database, finish);
}

static int allow_reading(void *context, int action, const char *first, const char *second,
                         const char *schema, const char *view)
{
    (void)context, (void)first, (void)second, (void)schema, (void)view;
    bool reads = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_FUNCTION ||
                 action == SQLITE_RECURSIVE;
    return reads ? SQLITE_OK : SQLITE_DENY;
}

static enum status refuse_sql(sqlite3 *database, int result)
{
    if (result == SQLITE_AUTH || result == SQLITE_OK)
        return status_fail(STATUS_BAD_INPUT, "bad SQL: a query can only read, with SELECT");
    const char *message = sqlite3_errmsg(database);
    bool unknown =
        g_str_has_prefix(message, "no such table") || g_str_has_prefix(message, "no such column");
    return status_fail(STATUS_BAD_INPUT, "bad SQL: %.300s%s", message,
                       unknown ? ". For the tables and their columns: h5-report query --help" : "");
}

static enum status prepare_query(sqlite3 *database, const char *sql, sqlite3_stmt **statement)
{
    sqlite3_set_authorizer(database, allow_reading, NULL);
    const char *rest;
    int result = sqlite3_prepare_v2(database, sql, -1, statement, &rest);
    if (result != SQLITE_OK || !sqlite3_stmt_readonly(*statement))
        return refuse_sql(database, result);
    if (!*statement)
        return status_fail(STATUS_BAD_INPUT, "bad SQL: it is empty");
    if (sqlite3_bind_parameter_count(*statement) > 0)
        return status_fail(STATUS_BAD_INPUT, "bad SQL: it has a parameter, which nothing sets");
    sqlite3_stmt *another;
    result = sqlite3_prepare_v2(database, rest, -1, &another, NULL);
    sqlite3_finalize(another);
    if (result != SQLITE_OK || another)
        return status_fail(STATUS_BAD_INPUT, "bad SQL: a query is one statement, but more follows");
    return STATUS_OK;
}

/* With no name, the database is in memory while it is small, and then in a file without a name. */
static enum status open_database(sqlite3 **database)
{
    int result = sqlite3_open_v2("", database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (result != SQLITE_OK)
        return check(*database, result);
    sqlite3_db_config(*database, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_db_config(*database, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    return execute(*database, "PRAGMA journal_mode = OFF; PRAGMA cache_size = -65536");
}

enum status database_prepare(const char *sql, const struct source *sources, size_t count,
                             sqlite3 **database, sqlite3_stmt **statement)
{
    *statement = NULL;
    enum status status = open_database(database);
    g_autoptr(GPtrArray) metrics = relation_metrics(sources, count);
    struct loading loading = {*database, sources, count, metrics, NULL};
    for (const struct relation *relation = all_relations(); !status && relation->name; relation++)
        status = create_table(&loading, relation);
    /* First against empty tables, so that a slip is not found after minutes of loading. */
    if (!status)
        status = prepare_query(*database, sql, statement);
    g_clear_pointer(statement, sqlite3_finalize);
    if (status)
        return status;
    sqlite3_set_authorizer(*database, NULL, NULL);
    status = fill_tables(&loading, sql);
    return status ? status : prepare_query(*database, sql, statement);
}
