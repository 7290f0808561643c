/* The globals of a .cali file, as facts. */
#include "io/cali/reading.h"
#include "io/gaps.h"

static bool take_prefix(const char **key, const char *prefix)
{
    bool has_it = g_str_has_prefix(*key, prefix);
    *key += has_it ? strlen(prefix) : 0;
    return has_it;
}

static void read_number(struct fact *fact, const struct cali_attribute *attribute, bool is_signed)
{
    char *end;
    gint64 integer;
    double real = g_ascii_strtod(fact->text, &end);
    if (attribute->is_real && end != fact->text && !*end) {
        fact->type = FACT_REAL;
        fact->number.real = real;
    } else if (!is_signed && cali_whole_number(fact->text, UINT64_MAX, &fact->number.natural)) {
        fact->type = FACT_UNSIGNED;
    } else if (g_ascii_string_to_signed(fact->text, 10, INT64_MIN, INT64_MAX, &integer, NULL)) {
        fact->type = FACT_INTEGER;
        fact->number.integer = integer;
    }
    fact->text = fact->type == FACT_TEXT ? fact->text : "";
}

/* The innermost value of a key comes first, and stands. */
static enum status add_global(const struct reading *reading, const struct cali_global *global)
{
    const struct cali_file *file = &reading->file;
    const struct cali_attribute *attribute =
        CALI_AT(file, attributes, cali_attribute, global->attribute);
    struct fact fact = {.scope = FACT_PROGRAM, .key = attribute->name, .text = global->data};
    if (take_prefix(&fact.key, CALI_SETTING_PREFIX))
        fact.scope = FACT_SETTING;
    else if (!take_prefix(&fact.key, CALI_PROGRAM_PREFIX) &&
             take_prefix(&fact.key, CALI_OWN_PREFIX))
        fact.scope = FACT_RUN;
    if (attribute->properties & CALI_HIDDEN ||
        profile_find_fact(reading->profile, fact.scope, fact.key))
        return STATUS_OK;
    const char *type = CALI_AT(file, nodes, cali_node, attribute->node)->notes.of[NOTE_TYPE];
    if (attribute->is_number)
        read_number(&fact, attribute, strcmp(type, "uint") != 0);
    return profile_set_fact(reading->profile, &fact);
}

static const char *find_global(const struct cali_file *file, const char *name)
{
    for (unsigned i = 0; i < file->globals->len; i++) {
        const struct cali_global *global = CALI_AT(file, globals, cali_global, i);
        if (strcmp(CALI_AT(file, attributes, cali_attribute, global->attribute)->name, name) == 0)
            return global->data;
    }
    return NULL;
}

/* Leaves `*count` as it is if there is no such global. */
static enum status read_count(const struct cali_file *file, const char *name, uint32_t *count)
{
    const char *text = find_global(file, name);
    uint64_t number = *count;
    if (text && !cali_whole_number(text, CALI_MOST_RANKS, &number))
        return status_fail(STATUS_BAD_DATA, "%s: its global %s is '%.64s', not a number up to %d",
                           file->path, name, text, CALI_MOST_RANKS);
    *count = (uint32_t)number;
    return STATUS_OK;
}

static enum status add_run_fact(const struct reading *reading, const char *key, const char *text)
{
    if (!text || profile_find_fact(reading->profile, FACT_RUN, key))
        return STATUS_OK;
    return profile_set_fact(reading->profile,
                            &(struct fact){.scope = FACT_RUN, .key = key, .text = text});
}

/* Adiak writes a list as "[./lulesh,-i,10]". */
static char *command_of(const char *list)
{
    if (!list || *list != '[' || !g_str_has_suffix(list, "]"))
        return g_strdup(list);
    return g_strdelimit(g_strndup(list + 1, strlen(list) - 2), ",", ' ');
}

static char *date_of(const char *seconds)
{
    uint64_t number;
    if (!cali_whole_number(seconds, UINT32_MAX, &number))
        return NULL;
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc((gint64)number);
    return g_date_time_format(date, "%Y-%m-%dT%H:%M:%SZ");
}

/* These keys are those of Adiak, the library that gives Caliper its metadata. */
static enum status add_run_facts(const struct reading *reading)
{
    const struct cali_file *file = &reading->file;
    const char *executable = find_global(file, "executable");
    executable = executable ? executable : find_global(file, "executablepath");
    g_autofree char *command = command_of(find_global(file, "cmdline"));
    g_autofree char *date = date_of(find_global(file, "launchdate"));
    g_autofree char *program = executable ? g_path_get_basename(executable) : NULL;
    const char *const facts[][2] = {{"command", command ? command : executable},
                                    {"program", program},
                                    {"date", date},
                                    {"user", find_global(file, "user")}};
    enum status status = STATUS_OK;
    for (size_t i = 0; !status && i < COUNT_OF(facts); i++)
        status = add_run_fact(reading, facts[i][0], facts[i][1]);
    return status;
}

enum status cali_read_metadata(struct reading *reading)
{
    const struct cali_file *file = &reading->file;
    struct profile *profile = reading->profile;
    enum status status = STATUS_OK;
    for (unsigned i = 0; !status && i < file->globals->len; i++)
        status = add_global(reading, CALI_AT(file, globals, cali_global, i));
    if (!status)
        status = add_run_facts(reading);
    const char *size = find_global(file, CALI_JOB_SIZE) ? CALI_JOB_SIZE : "jobsize";
    if (!status)
        status = read_count(file, size, &reading->stated_size);
    profile->rank_count = profile->finished_count = reading->stated_size;
    if (!status)
        status = read_count(file, CALI_RANK_COUNT, &profile->rank_count);
    if (!status)
        status = read_count(file, CALI_FINISHED_COUNT, &profile->finished_count);
    return status ? status : read_count(file, CALI_HOST_COUNT, &reading->import->host_count);
}
