/* The public functions for the program's own facts. */
#include "core/record/names.h"
#include "core/record/recorder.h"
#include "libpmpi/include/pmpiprof.h"

#include <string.h>

enum { TEXT_LIMIT = 65536 };

static int refuse(int code, const char *key, const char *cause)
{
    recorder_warn("the metadata '%.60s' was ignored: %s", key ? key : "", cause);
    return code;
}

static int set(const char *key, struct fact fact)
{
    if (!key || !*key)
        return refuse(PMPIPROF_ERROR_NAME, key, "its key is null or empty");
    if (strnlen(key, NAME_LIMIT + 1) > NAME_LIMIT)
        return refuse(PMPIPROF_ERROR_NAME, key, "its key is longer than 4,096 bytes");
    if (fact.type == FACT_TEXT && !fact.text)
        return refuse(PMPIPROF_ERROR_ARGUMENT, key, "its value is null");
    if (fact.type == FACT_TEXT && strnlen(fact.text, TEXT_LIMIT + 1) > TEXT_LIMIT)
        return refuse(PMPIPROF_ERROR_LIMIT, key, "its value is longer than 65,536 bytes");
    if (recorder_stopped())
        return PMPIPROF_ERROR_FINALIZED;
    names_check(key);
    fact.scope = FACT_PROGRAM;
    fact.key = key;
    return recorder_set_fact(&fact) ? PMPIPROF_SUCCESS : PMPIPROF_ERROR_LIMIT;
}

EXPORT int pmpiprof_metadata_set_string(const char *key, const char *value)
{
    return set(key, (struct fact){.type = FACT_TEXT, .text = value});
}

EXPORT int pmpiprof_metadata_set_int(const char *key, int64_t value)
{
    return set(key, (struct fact){.type = FACT_INTEGER, .number.integer = value});
}

EXPORT int pmpiprof_metadata_set_uint(const char *key, uint64_t value)
{
    return set(key, (struct fact){.type = FACT_UNSIGNED, .number.natural = value});
}

EXPORT int pmpiprof_metadata_set_double(const char *key, double value)
{
    return set(key, (struct fact){.type = FACT_REAL, .number.real = value});
}
