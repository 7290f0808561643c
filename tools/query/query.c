#include "tools/query/query.h"

#include "io/export/relations.h"
#include "tools/query/database.h"
#include "tools/query/results.h"
#include "tools/viewer/command.h"

#include <string.h>

enum { HELP_WIDTH = 78 };

static const char *const format_names[] = {"table", "csv", "json"};
static enum status (*const formats[])(FILE *out, void *statement) = {
    results_as_table, results_as_csv, results_as_json};

struct query {
    const char *sql, *output;
    size_t format;
    int32_t rank;
};

static void append_wrapped(GString *text, const char *word)
{
    size_t column = strlen(strrchr(text->str, '\n') + 1);
    g_string_append_printf(text, "%s %s", column + strlen(word) >= HELP_WIDTH ? "\n   " : "", word);
}

static char *describe(void)
{
    GString *text = g_string_new(
        "Runs one SELECT of SQLite over the profiles. For example:\n\n"
        "  h5-report query 'SELECT path, time FROM nodes ORDER BY time DESC LIMIT 5' run1\n\n"
        "Times are in seconds. In nodes, METRIC is the sum over ranks, and beside it are\n"
        "METRIC_min, _max, _mean, _stddev, _min_rank and _max_rank. The metrics are calls,\n"
        "time, main_time, self_time, time_before, bytes_sent, bytes_received,\n"
        "bytes_written, bytes_read, and any others that the job measured. The column run\n"
        "counts the profiles from 1. The tables, and what one row of each is:\n");
    g_autoptr(GPtrArray) metrics = g_ptr_array_new();
    for (const struct relation *relation = all_relations(); relation->name; relation++) {
        g_autoptr(GPtrArray) headings = relation_headings(relation, metrics);
        g_string_append_printf(text, "\n  %s: %s\n    run", relation->name, relation->help);
        for (unsigned i = 0; i < headings->len; i++)
            append_wrapped(text, headings->pdata[i]);
        if (relation->then == THEN_METRICS || relation->then == THEN_METRIC_SPREADS)
            append_wrapped(text, "METRIC...");
    }
    return g_string_free(text, FALSE);
}

static enum status answer(const struct query *query, const struct source *sources, size_t count)
{
    sqlite3 *database;
    sqlite3_stmt *statement;
    enum status status = database_prepare(query->sql, sources, count, &database, &statement);
    if (!status)
        status = command_write(query->output, formats[query->format], statement);
    sqlite3_finalize(statement);
    sqlite3_close(database);
    return status;
}

static enum status open_and_answer(const struct query *query, char **names, size_t count)
{
    struct source *sources = g_new0(struct source, count);
    enum status status = STATUS_OK;
    for (size_t i = 0; !status && i < count; i++) {
        struct profile_file *file = NULL;
        status = command_spare_input(names[i], query->output);
        if (!status)
            status = command_open(names[i], &file);
        if (!status)
            status = source_open(&sources[i], file, names[i], query->rank);
    }
    if (!status)
        status = answer(query, sources, count);
    for (size_t i = 0; i < count && sources[i].file; i++) {
        source_close(&sources[i]);
        profile_file_close(sources[i].file);
    }
    g_free(sources);
    return status;
}

/* SQL from a file may start with a comment, which would be taken for an option. Past its line end,
 * the comment is gone. */
static void skip_leading_comments(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        while (g_str_has_prefix(argv[i], "--") && strchr(argv[i], '\n'))
            argv[i] = strchr(argv[i], '\n') + 1;
}

int query_main(int argc, char **argv)
{
    g_autofree char *format = NULL, *output = NULL, *rank = NULL;
    g_autofree char *description = describe();
    const GOptionEntry options[] = {
        {"format", 'f', 0, G_OPTION_ARG_FILENAME, &format,
         "table, csv or json; by default the ending of FILE, or table", "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write to FILE, not to standard output",
         "FILE"},
        {"rank", 'r', 0, G_OPTION_ARG_FILENAME, &rank, "Only rank N", "N"},
        {0},
    };
    const struct usage usage = {"SQL PROFILE...", 2, 0, description, options, NULL};
    skip_leading_comments(argc, argv);
    enum status status = command_parse(&usage, &argc, argv);
    if (!status && g_file_test(argv[1], G_FILE_TEST_EXISTS))
        status = status_fail(STATUS_BAD_INPUT,
                             "%s is a file or folder, but the SQL comes first, as text. Usage: "
                             "h5-report query 'SELECT ...' PROFILE...",
                             argv[1]);
    struct query query = {.sql = argv[1], .output = output, .rank = ALL_RANKS};
    if (!status)
        status = command_choose_format(format, output, format_names, COUNT_OF(format_names),
                                       &query.format);
    if (!status)
        status = command_number("--rank", rank, 0, &query.rank);
    return command_exit(status ? status : open_and_answer(&query, argv + 2, (size_t)argc - 2));
}
