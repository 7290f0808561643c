#include "io/export/folded.h"

#include "core/spelling.h"
#include "io/export/own_values.h"
#include "io/export/source.h"
#include "io/text/safe.h"
#include "io/text/units.h"
#include "io/tree/call_tree.h"

#include <string.h>

/* In place of a metric: the time of the work on devices, which `time` leaves out. */
#define ON_DEVICES (NONE - 1)
#define ON_DEVICES_NAME "device_time"

/* The format has no escapes. A semicolon would start a frame, and a number after a space would be
 * read as the first count of a differential graph. */
static void append_frame(GString *text, const void *tree, uint32_t row)
{
    size_t start = text->len;
    g_autoptr(GString) label = g_string_new(NULL);
    call_tree_label(tree, row, label);
    text_append_safe(text, label->str);
    char *frame = g_strdelimit(text->str + start, ";", ',');
    char *space = strrchr(frame, ' ');
    if (space && !space[1 + strspn(space + 1, G_CSET_DIGITS ".")])
        *space = '_';
}

static enum status find_metric(const struct source *source, const char *word, uint32_t *metric)
{
    const struct profile *profile = source->profile;
    g_autofree char *bare = g_strstrip(g_strdup(word));
    *metric = profile_find_metric(profile_file_profile(source->file), word);
    g_autoptr(GString) all = g_string_new(NULL);
    for (uint32_t i = 0; *metric == NONE && i < profile->metric_count; i++) {
        if (spelling_matches(bare, strlen(bare), profile->metrics[i].name))
            *metric = i;
        g_string_append_printf(all, "%s%s", i ? ", " : "", profile->metrics[i].name);
    }
    if (*metric == NONE && spelling_matches(bare, strlen(bare), ON_DEVICES_NAME)) {
        *metric = ON_DEVICES;
        return STATUS_OK;
    }
    if (*metric == NONE)
        return status_fail(STATUS_BAD_INPUT, "%s has no metric '%.64s': it has %s", source->name,
                           bare, all->str);
    if (!profile->metrics[*metric].ranks)
        return status_fail(STATUS_BAD_INPUT, "%s has no values of %s: it could not be measured",
                           source->name, bare);
    if (profile->metrics[*metric].rule == RULE_PEAK)
        return status_fail(STATUS_BAD_INPUT,
                           "%s is a peak, and a flame graph needs a metric that adds up", bare);
    return STATUS_OK;
}

static uint128 *device_times(const struct profile *profile)
{
    uint128 *times = g_new0(uint128, profile->node_count);
    for (uint32_t node = 0; node < profile->node_count; node++)
        if (kind_is(profile->nodes[node].kind, KIND_OWN_CLOCK))
            times[node] = profile_spread(profile, METRIC_SELF_TIME, node).sum;
    return times;
}

static void put_rows(const struct call_tree *tree, uint32_t metric, FILE *out)
{
    const struct profile *rows = call_tree_rows(tree);
    struct lineage lineage = lineage_of(rows);
    uint128 *values = metric == ON_DEVICES ? device_times(rows) : own_values(rows, metric);
    g_autoptr(GString) stack = g_string_new(NULL);
    for (uint32_t row = 0; row < rows->node_count; row++) {
        if (!values[row])
            continue;
        lineage_append(&lineage, g_string_truncate(stack, 0), row, ';', append_frame, tree);
        fprintf(out, "%s %s\n", stack->str, units_fixed(values[row], 0).text);
    }
    g_free(values);
    lineage_clear(&lineage);
}

/* The stacks of samples are whole as they were recorded, with those inside MPI calls. */
static bool is_of_samples(const struct profile *profile, uint32_t metric)
{
    for (uint32_t node = 0; metric != ON_DEVICES && node < profile->node_count; node++)
        if (kind_is(profile->nodes[node].kind, KIND_SAMPLED) &&
            profile_spread(profile, metric, node).max)
            return true;
    return false;
}

static enum status put_stacks(const struct source *source, const struct export_request *request)
{
    uint32_t metric = METRIC_TIME;
    struct call_tree tree = {.recorded = source->profile};
    enum status status =
        request->metric ? find_metric(source, request->metric, &metric) : STATUS_OK;
    if (!status && !request->recorded && !is_of_samples(source->profile, metric))
        status = call_tree_make(&tree, source->profile);
    if (!status)
        put_rows(&tree, metric, request->out);
    call_tree_clear(&tree);
    return status;
}

enum status export_folded(const struct export_request *request)
{
    return source_export(request, put_stacks);
}
