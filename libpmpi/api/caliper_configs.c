#include "libpmpi/api/caliper_configs.h"

#include "core/record/recorder.h"
#include "core/spelling.h"
#include "libpmpi/api/caliper_syntax.h"
#include "libpmpi/include/pmpiprof.h"
#include "libpmpi/include/pmpiprof/compat/bridge.h"
#include "libpmpi/job/answer.h"

#include <stdlib.h>
#include <string.h>

static const struct config {
    const char *name;
    const char *settings;
    bool writes_file; /* in Caliper, a file of its own format and no report */
    const char *description;
} configs[] = {
    {"runtime-report", "runtime-report", false, "Print the call tree with its times"},
    {"mpi-report", "mpi-report", false, "Print the time of each MPI call site"},
    {"loop-report", "loop-report", false, "Print the time per iteration over the run"},
    {"sample-report", "sample-report", false, "Sample call stacks, and print them"},
    {"event-trace", "event-trace", true, "Record a timeline, which h5-report exports for Perfetto"},
    {"sample-profile", "sample", true, "Sample call stacks, and write profile.h5"},
    {"hatchet-sample-profile", "sample", true, "Sample call stacks, and write profile.h5"},
    {"runtime-profile", "", true, "Write profile.h5"},
    {"hatchet-region-profile", "", true, "Write profile.h5, which h5-report exports for Hatchet"},
    {"spot", "", true, "Write profile.h5"},
};

/* What pmpiprof always records or shows. */
static const char *const always_on[] = {"aggregate_across_ranks",
                                        "async_events",
                                        "calc.inclusive",
                                        "comm.stats",
                                        "loop.stats",
                                        "mpi.message.count",
                                        "mpi.message.size",
                                        "profile.kokkos",
                                        "profile.mpi",
                                        "region.count",
                                        "region.stats",
                                        "summary",
                                        "time.exclusive",
                                        "time.inclusive",
                                        "time.variance",
                                        "timeseries",
                                        "trace.kokkos",
                                        "trace.mpi",
                                        "use.mpi"};

static const struct {
    const char *name, *setting;
} options[] = {
    {"output", "report_to"},   {"mem.highwatermark", "memory"},     {"mem.pages", "memory"},
    {"papi.counters", "papi"}, {"sample.frequency", "sample_rate"}, {"sampling", "sample"},
};

/* Caliper 2.15's other names. A program may ask for the channel of such a config, and must not be
 * handed such an option as one of its own. */
static const char *const other_configs[] = {
    "cuda-activity-profile", "cuda-activity-report", "nvprof", "nvtx", "openmp-report",
    "rocm-activity-profile", "rocm-activity-report", "roctx"};
static const char other_options[] =
    "adiak.import_categories,alloc.stats,callpath,cuda.activities,cuda.gputime,cuda.memcpy,"
    "exclude_regions,include_branches,include_regions,io.bytes,io.bytes.read,io.bytes.written,"
    "io.read.bandwidth,io.write.bandwidth,iteration_interval,level,load,main_thread_only,"
    "max_column_width,mem.bandwidth,mem.read.bandwidth,mem.write.bandwidth,memcpy,mpi.exclude,"
    "mpi.include,node.order,openmp.efficiency,openmp.threads,openmp.times,order_as_visited,"
    "order_by_time,outdir,output.append,output.format,papi.topdown.all,papi.topdown.toplevel,"
    "perf.topdown.all,perf.topdown.toplevel,print.metadata,profile.cuda,profile.hip,"
    "rocm.activities,rocm.activity.stats,rocm.alloc.stats,rocm.counters,rocm.gputime,"
    "show_kernels,show_regions,show_thread_type,show_threads,source.function,source.location,"
    "source.module,target_loops,time_interval,timeseries.iteration_interval,timeseries.maxrows,"
    "timeseries.metrics,timeseries.target_loops,timeseries.time_interval,topdown.all,"
    "topdown.toplevel,trace.cuda,trace.io,trace.openmp,umpire.allocators,umpire.filter,"
    "umpire.totals,";

struct translation {
    struct settings *settings;
    bool for_real;
};

static bool spells(struct phrase word, const char *keyword)
{
    return spelling_matches(word.start, word.length, keyword);
}

static bool is_always_on(struct phrase name)
{
    for (size_t i = 0; i < COUNT_OF(always_on); i++)
        if (spells(name, always_on[i]))
            return true;
    return false;
}

EXPORT const char *pmpiprof_caliper_config(size_t index, int description)
{
    if (index >= COUNT_OF(configs))
        return NULL;
    return description ? configs[index].description : configs[index].name;
}

#define LACKS "Caliper's '%s' has no equivalent in pmpiprof, and was ignored"

EXPORT void pmpiprof_caliper_lacks(const char *what)
{
    char shown[PHRASE_SHOWN_SIZE];
    recorder_warn(LACKS, phrase_show(phrase_of(what ? what : ""), shown));
}

static enum status ignore(const struct translation *translation, struct phrase name)
{
    char shown[PHRASE_SHOWN_SIZE];
    if (translation->for_real)
        answer_warn(LACKS, phrase_show(name, shown));
    return STATUS_OK;
}

static enum status set_metadata(const struct translation *translation, struct phrase list)
{
    struct caliper_item item;
    enum status status;
    while (!(status = caliper_next_item(&list, &item)) && item.name.length) {
        char *key = strndup(item.name.start, item.name.length);
        char *value = strndup(item.value.start, item.value.length);
        if (spells(item.name, "file") || spells(item.name, "keys"))
            ignore(translation, phrase_of("metadata(file)"));
        else if (translation->for_real)
            pmpiprof_metadata_set_string(key, value);
        free(key);
        free(value);
    }
    return status;
}

static enum status set(struct settings *settings, const char *name, struct caliper_item item)
{
    char *value = item.value.length ? strndup(item.value.start, item.value.length) : NULL;
    enum status status = settings_set(settings, name, value);
    free(value);
    char shown[PHRASE_SHOWN_SIZE];
    return status ? status_fail(status, "%s: %s", phrase_show(item.name, shown), status_message())
                  : STATUS_OK;
}

static enum status translate_option(const struct translation *translation,
                                    const struct config *config, struct caliper_item item)
{
    if (spells(item.name, "metadata"))
        return set_metadata(translation, item.value);
    if (spells(item.name, "output") && config && config->writes_file)
        return ignore(translation, item.name);
    if (spells(item.name, "profile.mpi") && spells(item.value, "false"))
        return ignore(translation, phrase_of("profile.mpi=false"));
    if (is_always_on(item.name))
        return STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (spells(item.name, options[i].name))
            return set(translation->settings, options[i].setting, item);
    return ignore(translation, item.name);
}

static enum status translate_config(const struct translation *translation,
                                    const struct config *config, struct phrase list)
{
    enum status status = settings_apply_strictly(translation->settings, config->settings);
    if (config->writes_file && translation->for_real)
        answer_warn("Caliper's '%s' gives profile.h5, not a file of Caliper's. To make one, run: "
                    "h5-report export --format cali -o FILE.cali PROFILE",
                    config->name);
    struct caliper_item item;
    while (!status && !(status = caliper_next_item(&list, &item)) && item.name.length)
        status = translate_option(translation, config, item);
    return status;
}

static const struct config *find_config(struct phrase name)
{
    for (size_t i = 0; i < COUNT_OF(configs); i++)
        if (spells(name, configs[i].name))
            return &configs[i];
    return NULL;
}

/* Options that stand outside any config are defaults, so they go first wherever they stand. */
static enum status translate_pass(const struct translation *translation, struct phrase list,
                                  bool of_configs)
{
    enum status status = STATUS_OK;
    struct caliper_item item;
    while (!status && !(status = caliper_next_item(&list, &item)) && item.name.length) {
        const struct config *config = find_config(item.name);
        if (config && of_configs)
            status = translate_config(translation, config, item.value);
        else if (!config && !of_configs)
            status = translate_option(translation, NULL, item);
    }
    return status;
}

enum status caliper_translate(const char *text, struct settings *settings, bool for_real)
{
    const struct translation translation = {settings, for_real};
    enum status status = translate_pass(&translation, phrase_of(text), false);
    return status ? status : translate_pass(&translation, phrase_of(text), true);
}

const char *caliper_config_named(struct phrase name)
{
    for (size_t i = 0; i < COUNT_OF(other_configs); i++)
        if (spells(name, other_configs[i]))
            return other_configs[i];
    const struct config *config = find_config(name);
    return config ? config->name : NULL;
}

bool caliper_knows(struct phrase name)
{
    char shown[PHRASE_SHOWN_SIZE];
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (spells(name, options[i].name))
            return true;
    return is_always_on(name) || spells(name, "metadata") || caliper_config_named(name) ||
           caliper_has_config(other_options, phrase_show(name, shown));
}

bool caliper_has_config(const char *text, const char *config)
{
    struct phrase list = phrase_of(text);
    struct caliper_item item;
    while (!caliper_next_item(&list, &item) && item.name.length)
        if (spells(item.name, config))
            return true;
    return false;
}
