#include "tools/query/database.h"

#include "io/export/relations.h"

/* A table that the statement uses. */
struct used_table {
    const struct relation *relation;
    sqlite3_stmt *insert;
};

struct database {
    sqlite3 *sqlite;
    const char *sql;
    const GPtrArray *metrics;
    GArray *used;         /* of struct used_table */
    sqlite3_stmt *insert; /* of the table that is being filled */
    sqlite3_stmt *statement;
    bool has_failed;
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

static enum status create_table(const struct database *database, const struct relation *relation)
{
    g_autoptr(GPtrArray) headings = relation_headings(relation, database->metrics);
    sqlite3_str *text = sqlite3_str_new(database->sqlite);
    sqlite3_str_appendf(text, "CREATE TABLE %s (run", relation->name);
    for (unsigned i = 0; i < headings->len; i++)
        sqlite3_str_appendf(text, ", \"%w\"%s", (const char *)headings->pdata[i],
                            g_strcmp0(headings->pdata[i], relation->id_column) ? "" : " INTEGER");
    sqlite3_str_appendall(text, ")");
    char *sql = sqlite3_str_finish(text);
    enum status status = sql ? execute(database->sqlite, sql) : status_no_memory();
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
    struct database *database = context;
    int result = SQLITE_OK;
    for (size_t i = 0; result == SQLITE_OK && i < count; i++)
        result = bind_cell(database->insert, (int)i + 2, cells[i]);
    if (result == SQLITE_OK)
        result = sqlite3_step(database->insert);
    enum status status = check(database->sqlite, result);
    database->has_failed = status != STATUS_OK;
    sqlite3_reset(database->insert);
    return status;
}

static enum status prepare_insert(const struct database *database, struct used_table *table)
{
    g_autoptr(GPtrArray) headings = relation_headings(table->relation, database->metrics);
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT INTO %s VALUES (?", table->relation->name);
    for (unsigned i = 0; i < headings->len; i++)
        g_string_append(sql, ", ?");
    g_string_append_c(sql, ')');
    return check(database->sqlite,
                 sqlite3_prepare_v2(database->sqlite, sql->str, -1, &table->insert, NULL));
}

/* A statement needs a table if it is not valid without it. The authorizer would hear nothing of a
 * table that only a USING clause reads, and a table's name may be a column's too. */
static enum status note_if_used(struct database *database, const struct relation *relation)
{
    g_autofree char *drop = g_strconcat("DROP TABLE ", relation->name, NULL);
    enum status status = execute(database->sqlite, drop);
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(database->sqlite, database->sql, -1, &statement, NULL) != SQLITE_OK)
        g_array_append_vals(database->used, &(struct used_table){.relation = relation}, 1);
    sqlite3_finalize(statement);
    return status ? status : create_table(database, relation);
}

static struct used_table *used_at(const struct database *database, unsigned index)
{
    return &g_array_index(database->used, struct used_table, index);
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

enum status database_open(struct database **opened, const char *sql, const GPtrArray *metrics)
{
    struct database *database = *opened = g_new(struct database, 1);
    *database = (struct database){.sql = sql,
                                  .metrics = metrics,
                                  .used = g_array_new(FALSE, FALSE, sizeof(struct used_table))};
    enum status status = open_database(&database->sqlite);
    for (const struct relation *relation = all_relations(); !status && relation->name; relation++)
        status = create_table(database, relation);
    /* First against empty tables, so that a slip is not found after minutes of loading. */
    if (!status)
        status = prepare_query(database->sqlite, sql, &database->statement);
    g_clear_pointer(&database->statement, sqlite3_finalize);
    if (status)
        return status;
    sqlite3_set_authorizer(database->sqlite, NULL, NULL);
    status = execute(database->sqlite, "BEGIN");
    for (const struct relation *relation = all_relations(); !status && relation->name; relation++)
        status = note_if_used(database, relation);
    for (unsigned i = 0; !status && i < database->used->len; i++)
        status = prepare_insert(database, used_at(database, i));
    return status;
}

void database_close(struct database *database)
{
    for (unsigned i = 0; i < database->used->len; i++)
        sqlite3_finalize(used_at(database, i)->insert);
    g_array_unref(database->used);
    sqlite3_finalize(database->statement);
    sqlite3_close(database->sqlite);
    g_free(database);
}

static bool uses_table(const struct database *database, bool of_digest)
{
    for (unsigned i = 0; i < database->used->len; i++)
        if (used_at(database, i)->relation->is_of_digest == of_digest)
            return true;
    return false;
}

bool database_needs_digests(const struct database *database)
{
    return uses_table(database, true);
}

bool database_needs_files(const struct database *database)
{
    return uses_table(database, false);
}

static void remove_run(struct database *database, int64_t run)
{
    for (unsigned i = 0; !database->has_failed && i < database->used->len; i++) {
        g_autofree char *sql = g_strdup_printf("DELETE FROM %s WHERE run = %" G_GINT64_FORMAT,
                                               used_at(database, i)->relation->name, run);
        database->has_failed = execute(database->sqlite, sql) != STATUS_OK;
    }
}

enum status database_add(struct database *database, int64_t run, const struct source *source)
{
    enum status status = STATUS_OK;
    for (unsigned i = 0; !status && i < database->used->len; i++) {
        database->insert = used_at(database, i)->insert;
        sqlite3_bind_int64(database->insert, 1, run);
        status = relation_fill(used_at(database, i)->relation, source, database->metrics,
                               (struct relation_sink){insert_row, database});
    }
    if (status)
        remove_run(database, run);
    return status;
}

bool database_has_failed(const struct database *database)
{
    return database->has_failed;
}

enum status database_finish(struct database *database, sqlite3_stmt **statement)
{
    /* For walks up and down the tree. SQLite makes the indexes for joins by itself. */
    static const char finish[] = "CREATE INDEX nodes_by_id ON nodes (node);"
                                 "CREATE INDEX nodes_by_parent ON nodes (parent); ANALYZE; COMMIT";
    enum status status = execute(database->sqlite, finish);
    if (!status)
        status = prepare_query(database->sqlite, database->sql, &database->statement);
    *statement = database->statement;
    return status;
}
