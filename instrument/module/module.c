/* The module's table of functions. */
#include "instrument/module/preview.h"
#include "instrument/module/process.h"

static struct pattern_set patterns;

static const char *read_patterns(const char *list, const char *file)
{
    return pattern_set_read(&patterns, list, file);
}

static void start(const struct instrumenter_host *host, bool before_main)
{
    process_start(&patterns, host, before_main);
}

static bool list(char *const paths[], size_t count)
{
    return preview_list(&patterns, paths, count);
}

EXPORT const struct instrumenter pmpiprof_instrumenter = {
    .version = PMPIPROF_VERSION,
    .read_patterns = read_patterns,
    .start = start,
    .add_library = process_add_library,
    .report = process_report,
    .list = list,
    .judge = preview_judge,
};
