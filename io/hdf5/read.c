/* Opens a profile, and reads what it says about the run. */
#include "io/hdf5/reader.h"
#include "io/own_code.h"
#include "io/text/headings.h"

#include <inttypes.h>
#include <malloc.h>

static void check_version(struct input *input)
{
    if (!input_has_attribute(input, WRITER_ATTRIBUTE) && input_ok(input))
        input_note(input, status_fail(STATUS_BAD_DATA,
                                      "%s is not a profile: it is the HDF5 file of another program",
                                      input->path));
    int64_t version;
    input_attribute(input, VERSION_ATTRIBUTE, FIELD_INT64, &version);
    if (version > PROFILE_FORMAT_VERSION && input_ok(input))
        input_note(input, status_fail(STATUS_BAD_DATA,
                                      "%s has format version %" PRId64 ", and this program reads "
                                      "up to version %d. Use a newer pmpiprof",
                                      input->path, version, PROFILE_FORMAT_VERSION));
    input_require(input, version > 0, VERSION_ATTRIBUTE, 0);
}

static void read_job(struct profile_file *file)
{
    struct job_record job = {0};
    for (const struct table_field *field = job_attributes; field->name; field++)
        input_attribute(file->input, field->name, field->type, (char *)&job + field->offset);
    struct profile *profile = file->profile;
    profile->job_size = job.job_size;
    profile->rank_count = job.rank_count;
    profile->finished_count = job.finished_count;
    profile->first_rank = job.first_rank;
    file->host_count = job.host_count;
    bool valid = job.job_size <= INT32_MAX && job.rank_count <= job.job_size &&
                 job.finished_count <= job.rank_count && job.host_count <= job.rank_count &&
                 (job.rank_count == 0 || is_rank_of(profile, job.first_rank));
    input_require(file->input, valid, "its counts of ranks", 0);
    /* Callers allocate by this count, so the file must really be that long. */
    file->ids = input_column_open(file->input, head_table.name, "id", FIELD_INT32, job.rank_count);
}

static void read_facts(struct input *input, struct profile *profile)
{
    struct input_table *table = input_table_open(input, &fact_table, fact_table.name, ANY_LENGTH);
    struct fact_record record;
    for (uint64_t i = 0; input_table_entry(table, i, &record); i++) {
        uint32_t scope = word_number(fact_scope_words, record.scope);
        uint32_t type = word_number(fact_type_words, record.type);
        if (scope == NONE || type == NONE)
            continue;
        struct fact fact = {.scope = scope,
                            .key = record.key,
                            .type = type,
                            .text = record.text,
                            .rank = record.rank};
        if (type == FACT_INTEGER)
            fact.number.integer = record.integer;
        else if (type == FACT_UNSIGNED)
            fact.number.natural = record.natural;
        else if (type == FACT_REAL)
            fact.number.real = record.real;
        require_memory(input, profile_set_fact(profile, &fact) == STATUS_OK);
    }
}

static void read_warnings(struct input *input, struct profile *profile)
{
    struct input_table *table =
        input_table_open(input, &warning_table, warning_table.name, ANY_LENGTH);
    struct input_table *ranks =
        input_table_open(input, &warning_rank_table, warning_rank_table.name, ANY_LENGTH);
    struct warning warning = {0};
    uint64_t next_rank = 0;
    for (uint64_t i = 0; input_table_entry(table, i, &warning); i++) {
        for (uint32_t k = 0; k < MIN(warning.rank_count, WARNING_RANKS); k++, next_rank++) {
            struct warning_rank_record record;
            input_table_read(ranks, next_rank, 1, &record);
            input_require(input, record.warning == i && record.rank >= 0, warning_rank_table.name,
                          next_rank);
            warning.ranks[k] = record.rank;
        }
        if (input_ok(input))
            require_memory(input, profile_add_warning(profile, &warning) == STATUS_OK);
    }
}

enum status profile_file_open(const char *path, struct profile_file **file)
{
    struct profile_file *open = g_new0(struct profile_file, 1);
    bool is_cali = cali_recognize(path);
    open->input = is_cali ? input_create(path) : input_open(path);
    open->profile = is_cali ? NULL : profile_create();
    open->metric_keys = g_ptr_array_new_with_free_func(g_free);
    if (is_cali) {
        input_note(open->input, cali_import(&open->import, path));
        open->profile = open->import.profile;
        open->host_count = open->import.host_count;
    } else if (require_memory(open->input, open->profile)) {
        check_version(open->input);
        read_job(open);
        read_file_tree(open);
        read_statistics(open);
        read_facts(open->input, open->profile);
        read_warnings(open->input, open->profile);
    }
    enum status status = open->input->status;
    if (status)
        g_clear_pointer(&open, profile_file_close);
    *file = open;
    return status;
}

void profile_file_close(struct profile_file *file)
{
    if (!file)
        return;
    input_close(file->input);
    if (file->import.profile)
        cali_import_clear(&file->import);
    else
        profile_destroy(file->profile);
    g_ptr_array_unref(file->metric_keys);
    g_free(file->values);
    g_free(file->measured);
    if (file->row_nodes)
        g_array_unref(file->row_nodes);
    g_free(file);
}

const struct profile *profile_file_profile(const struct profile_file *file)
{
    return file->profile;
}

char *profile_file_choose_own_code(struct profile_file *file, const char *choice)
{
    return own_code_mark(file->profile, choice);
}

void profile_file_drop_node_index(struct profile_file *file)
{
    profile_drop_node_index(file->profile);
}

void profile_file_drop_node_values(struct profile_file *file)
{
    profile_drop_node_values(file->profile);
    malloc_trim(0);
}

uint32_t profile_file_host_count(const struct profile_file *file)
{
    return file->host_count;
}
