#include "tools/query/query.h"

#include "io/export/relations.h"
#include "io/text/progress.h"
#include "tools/query/database.h"
#include "tools/query/results.h"
#include "tools/viewer/command.h"
#include "tools/viewer/digests.h"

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
        "counts the profiles from 1. An archive's folder stands for all its profiles. Of\n"
        "several, one that cannot be read is named and skipped. The tables, and what one\n"
        "row of each is:\n");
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

static enum status write_answer(const struct query *query, struct database *database)
{
    sqlite3_stmt *statement;
    enum status status = database_finish(database, &statement);
    return status ? status : command_write(query->output, formats[query->format], statement);
}

/* Reads only what the query needs, so damage elsewhere in the profile does not matter. */
static enum status answer_one(const struct query *query, struct listed_job *job,
                              struct source *source)
{
    g_autoptr(GPtrArray) metrics = relation_metrics(source, 1);
    struct database *database;
    enum status status = database_open(&database, query->sql, metrics);
    if (!status && database_needs_digests(database))
        status = digests_read_one(job, source->file);
    source->digest = job->digest;
    if (!status)
        status = database_add(database, 1, source);
    if (!status)
        status = write_answer(query, database);
    database_close(database);
    return status;
}

static enum status open_source(const struct query *query, const struct listed_job *job,
                               struct source *source)
{
    struct profile_file *file;
    enum status status = command_open(job->name, &file);
    return status ? status : source_open(source, file, job->name, query->rank);
}

static void close_source(struct source *source)
{
    if (!source->file)
        return;
    source_close(source);
    profile_file_close(source->file);
}

static GPtrArray *metrics_of(const GArray *jobs)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < jobs->len; i++) {
        const struct digest *digest = jobs_at(jobs, i)->digest;
        for (unsigned k = 0; digest && k < digest->metrics->len; k++)
            if (g_hash_table_add(seen, digest->metrics->pdata[k]))
                g_ptr_array_add(names, digest->metrics->pdata[k]);
    }
    return names;
}

/* One file is open at a time, and none if the digests have all that the query needs. */
static enum status add_jobs(const struct query *query, GArray *jobs, struct database *database)
{
    bool needs_files = database_needs_files(database) || query->rank != ALL_RANKS;
    for (unsigned i = 0; i < jobs->len; i++) {
        struct listed_job *job = jobs_at(jobs, i);
        if (job->fault)
            continue;
        progress_show("Loading jobs", i, jobs->len);
        struct source source = {.name = job->name};
        enum status status = needs_files ? open_source(query, job, &source) : STATUS_OK;
        source.digest = job->digest;
        if (!status)
            status = database_add(database, i + 1, &source);
        close_source(&source);
        if (database_has_failed(database))
            return status;
        if (status)
            job_skip(job);
    }
    return STATUS_OK;
}

static bool any_is_sound(const GArray *jobs)
{
    for (unsigned i = 0; i < jobs->len; i++)
        if (!jobs_at(jobs, i)->fault)
            return true;
    return false;
}

static enum status answer_many(const struct query *query, GArray *jobs)
{
    digests_read(jobs, false);
    digests_skip_copies(jobs, false);
    if (!any_is_sound(jobs))
        return jobs_report_faults(jobs);
    g_autoptr(GPtrArray) metrics = metrics_of(jobs);
    struct database *database;
    enum status status = database_open(&database, query->sql, metrics);
    if (!status)
        status = add_jobs(query, jobs, database);
    if (!status)
        status = jobs_report_faults(jobs);
    if (!status)
        status = write_answer(query, database);
    database_close(database);
    return status;
}

static enum status open_and_answer(const struct query *query, char **names, size_t count)
{
    g_autoptr(GArray) jobs = jobs_list(names, count);
    enum status status = jobs_spare(jobs, query->output);
    if (status)
        return status;
    if (jobs->len > 1 || jobs_at(jobs, 0)->is_archived)
        return answer_many(query, jobs);
    struct source source = {0};
    status = open_source(query, jobs_at(jobs, 0), &source);
    if (!status)
        status = answer_one(query, jobs_at(jobs, 0), &source);
    close_source(&source);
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
