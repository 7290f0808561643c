#include "io/cali/import.h"

#include "core/array.h"
#include "io/cali/reading.h"
#include "io/gaps.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Indexes of records and values have 32 bits. */
static const off_t largest_file = INT32_MAX;

enum { LEAST_ROOM = 1 << 16, ROOM_PER_BYTE = 4 };

bool cali_recognize(const char *path)
{
    const char *ending = strrchr(path, '.');
    if (ending && g_ascii_strcasecmp(ending, ".cali") == 0)
        return true;
    char start[16] = "";
    FILE *in = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!in)
        return false;
    start[fread(start, 1, sizeof start - 1, in)] = '\0';
    fclose(in);
    return g_str_has_prefix(cali_skip_preamble(start), "__rec=");
}

static enum status load(const char *path, char **text, size_t *size)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return status_fail(STATUS_SYSTEM, "cannot read %s: %s", path, g_strerror(errno));
    if (!S_ISREG(about.st_mode) || !about.st_size)
        return status_fail(STATUS_BAD_DATA, "%s is %s", path,
                           S_ISREG(about.st_mode) ? "empty" : "not a regular file");
    if (about.st_size > largest_file)
        return status_fail(STATUS_BAD_DATA, "%s is over 2 GiB. Aggregate it with cali-query first",
                           path);
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, text, size, &error))
        return status_fail(STATUS_SYSTEM, "cannot read %s: %s", path, error->message);
    return STATUS_OK;
}

static void add_gap(GString *gaps, bool is_lacking, const char *word, const char *separator)
{
    if (is_lacking)
        g_string_append_printf(gaps, "%s%s", gaps->len ? separator : "", word);
}

static enum status state_gaps(const struct reading *reading)
{
    struct profile *profile = reading->profile;
    bool lacks_ranks = !reading->import->ranks, lacks_hosts = !reading->import->host_count;
    g_autoptr(GString) gaps = g_string_new(NULL);
    add_gap(gaps, lacks_ranks, GAP_RANKS, " ");
    add_gap(gaps, lacks_hosts, GAP_HOSTS, " ");
    for (enum total total = 0; total < TOTAL_COUNT; total++)
        add_gap(gaps, !reading->has_total[total], total_name(total), " ");
    enum status status = profile_set_fact(
        profile, &(struct fact){.scope = FACT_RUN, .key = FACT_GAPS, .text = gaps->str});
    if (!status)
        status = profile_set_fact(
            profile, &(struct fact){.scope = FACT_RUN, .key = FACT_IMPORTED, .text = "cali"});

    g_string_truncate(gaps, 0);
    add_gap(gaps, lacks_ranks, "values of single ranks", ", ");
    add_gap(gaps, lacks_hosts, "hosts", ", ");
    add_gap(gaps, !reading->has_total[TOTAL_MPI], "MPI time", ", ");
    add_gap(gaps, !profile->metrics[METRIC_CALLS].ranks, "call counts", ", ");
    add_gap(gaps, !profile->metrics[METRIC_BYTES_SENT].ranks, "bytes sent", ", ");
    add_gap(gaps, profile_find_role(profile, ROLE_WAIT_TIME) == NONE, "wait times", ", ");
    add_gap(gaps, true, "call paths or history", ", ");
    return status ? status : profile_warn(profile, "this .cali file holds no %s", gaps->str);
}

static enum status warn_of_form(const struct reading *reading)
{
    const struct cali_file *file = &reading->file;
    enum status status = STATUS_OK;
    if (!file->has_globals)
        status = profile_warn(reading->profile, "the file has no globals, which Caliper writes "
                                                "last. It may be cut short");
    if (!status && file->is_joined)
        status = profile_warn(reading->profile, "the file is several files, end to end. Their "
                                                "values were added up");
    if (!status && file->other_channels)
        status = profile_warn(reading->profile,
                              "records of other channels than regionprofile were left out: %zu",
                              file->other_channels);
    return status;
}

static enum status understand(struct reading *reading)
{
    reading->room = LEAST_ROOM + ROOM_PER_BYTE * reading->file.size;
    for (unsigned i = 0; i < reading->file.records->len; i++)
        reading->has_ranks |= CALI_AT(&reading->file, records, cali_record, i)->rank >= 0;
    enum status status = cali_read_metadata(reading);
    if (!status)
        status = cali_choose_columns(reading);
    if (!status)
        status = cali_build_tree(reading);
    if (!status)
        status = cali_add_values(reading);
    if (!status)
        status = state_gaps(reading);
    return status ? status : warn_of_form(reading);
}

enum status cali_import(struct cali_import *import, const char *path)
{
    *import = (struct cali_import){.profile = profile_create()};
    g_autofree char *text = NULL;
    size_t size = 0;
    enum status status = import->profile ? load(path, &text, &size) : status_no_memory();
    if (status)
        return status;
    struct reading reading = {.import = import, .profile = import->profile};
    status = cali_parse(&reading.file, path, text, size);
    if (!status)
        status = understand(&reading);
    cali_file_clear(&reading.file);
    g_free(reading.columns);
    g_free(reading.is_in_mpi);
    g_free(reading.device_nodes);
    return status;
}

void cali_import_clear(struct cali_import *import)
{
    for (uint32_t i = 0; import->ranks && i < import->profile->rank_count; i++)
        rank_clear(&import->ranks[i]);
    g_free(import->ranks);
    profile_destroy(import->profile);
    *import = (struct cali_import){0};
}

/* Null if memory is short. */
static void *copy_of(const void *items, size_t count, size_t size)
{
    void *copy = array_create(count, size);
    return copy ? memcpy(copy, items, count * size) : NULL;
}

static bool copy_rows(const struct rank *held, struct rank *rank)
{
    rank->rows = copy_of(held->rows, held->row_count, sizeof *held->rows);
    rank->columns = array_create(held->column_count, sizeof *held->columns);
    if (!rank->rows || !rank->columns)
        return false;
    rank->row_count = held->row_count;
    rank->column_count = held->column_count;
    for (uint32_t i = 0; i < held->column_count; i++) {
        const uint64_t *values = held->columns[i].values;
        rank->columns[i].measured = held->columns[i].measured;
        if (values && !(rank->columns[i].values = copy_of(values, held->row_count, sizeof *values)))
            return false;
    }
    return true;
}

enum status cali_read_rank(const struct cali_import *import, uint32_t index, bool with_rows,
                           struct rank *rank)
{
    rank_clear(rank);
    if (!import->ranks) {
        *rank = (struct rank){.id = (int32_t)index, .finished = true};
        return STATUS_OK;
    }
    *rank = import->ranks[index];
    rank->rows = NULL;
    rank->columns = NULL;
    rank->row_count = rank->column_count = 0;
    return !with_rows || copy_rows(&import->ranks[index], rank) ? STATUS_OK : status_no_memory();
}

bool cali_read_values(const struct cali_import *import, uint32_t index, uint32_t metric,
                      uint64_t *by_node)
{
    if (!import->ranks)
        return false;
    const struct rank *rank = &import->ranks[index];
    for (uint32_t row = 0; row < rank->row_count; row++)
        by_node[rank->rows[row].node] = rank_value(rank, metric, row);
    return rank->columns[metric].measured;
}
