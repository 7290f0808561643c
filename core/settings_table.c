#include "core/settings_table.h"

#include "core/recipes.h"
#include "core/spelling.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define QUOTED(text) #text
#define TEXT_OF(macro) QUOTED(macro)
#define FIELD(field) .name = #field, .offset = offsetof(struct settings, field)

static const char *view_name(size_t index)
{
    static const char *const names[] = {"summary", "tree",      "flat",     "sites",  "ranks",
                                        "loops",   "intervals", "counters", "samples"};
    return index < COUNT_OF(names) ? names[index] : NULL;
}

static const char *tool_name(size_t index)
{
    static const char *const names[] = {"caliper", "nvtx", "roctx", "itt"};
    return index < COUNT_OF(names) ? names[index] : NULL;
}

static const struct setting_hint tool_hints[] = {
    {"nsight", "nvtx"}, {"nsys", "nvtx"},     {"nvidia", "nvtx"}, {"vtune", "itt"},
    {"intel", "itt"},   {"rocprof", "roctx"}, {"amd", "roctx"},   {0}};

static const char *reader_name(size_t index)
{
    static const char *const names[] = {"user", "group", "all"};
    return index < COUNT_OF(names) ? names[index] : NULL;
}

const struct setting settings_table[] = {
    {FIELD(output), .kind = SETTING_PATH, .fallback = "", .unset = "a name unique to the run",
     .help = "The folder for the profile and its reports."},
    {FIELD(quiet), .deadline = UNTIL_THE_END, .kind = SETTING_SWITCH, .fallback = "off",
     .help = "Print no summary when the job ends. Warnings are still printed."},
    {FIELD(recipe), .deadline = UNTIL_THE_END, .kind = SETTING_NAMES, .keyword = recipe_name,
     .fallback = "", .unset = "none", .help = "Bundles of settings for common questions."},
    {FIELD(report), .deadline = UNTIL_THE_END, .kind = SETTING_NAMES, .keyword = view_name,
     .fallback = "", .unset = "none",
     .help = "Views of h5-report to print when the job ends, in place of the summary."},
    {FIELD(report_to), .deadline = UNTIL_THE_END, .kind = SETTING_PATH, .fallback = "stderr",
     .help = "Where those views go: stderr, stdout or a file."},
    {FIELD(enable), .deadline = UNTIL_FIRST_EVENT, .kind = SETTING_SWITCH, .fallback = "on",
     .help = "Profile the job. When off, nothing is recorded or written."},
    {FIELD(start_paused), .kind = SETTING_SWITCH, .fallback = "off",
     .help = "Pause from the end of MPI_Init until MPI_Pcontrol(1) or pmpiprof_resume."},
    {FIELD(sample), .deadline = UNTIL_THE_END, .kind = SETTING_SWITCH, .fallback = "off",
     .help = "Sample the call stack of every thread, to see inside code that has no regions."},
    {FIELD(sample_rate), .kind = SETTING_COUNT, .fallback = "100", .least = 1, .most = 100000,
     .help = "Samples per second that a thread runs or is blocked. The kernel's tick rate is a "
             "ceiling."},
    {FIELD(sample_delay), .kind = SETTING_COUNT, .fallback = "0", .least = 0, .most = 31536000,
     .help = "Seconds from the start of the recording to the first sample."},
    {FIELD(call_paths), .kind = SETTING_SWITCH, .fallback = "on",
     .help = "Split the calls of each MPI call site by all of their callers. Needs libunwind."},
    {FIELD(check_paths), .kind = SETTING_SWITCH, .fallback = "off",
     .help = "Compare the call path of every MPI call with a full unwind, and warn of any "
             "difference. It costs microseconds a call."},
    {FIELD(waits), .kind = SETTING_SWITCH, .fallback = "on",
     .help = "Find out why ranks wait, and keep a history of the run, in at most 1 MiB a rank."},
    {FIELD(trace), .kind = SETTING_SWITCH, .fallback = "off",
     .help = "Record a timeline of regions, kernels, MPI calls and messages, for Perfetto."},
    {FIELD(trace_memory), .kind = SETTING_COUNT, .fallback = "64", .least = 1, .most = 1024,
     .help = "MiB for each rank's timeline. Later events are dropped, and counted."},
    {FIELD(trace_ranks), .kind = SETTING_RANKS, .fallback = "", .unset = "the first 1024",
     .help = "The ranks that record a timeline: all, none, or a list such as 0-3,17,64-4095:64."},
    {FIELD(instrument), .kind = SETTING_PATTERNS, .fallback = "", .unset = "none",
     .help = "Count and time the functions that match these shell patterns, with no rebuild. For "
             "example: 'Fluid::*,solve@libflow,!*::size'. Needs x86-64."},
    {FIELD(instrument_file), .kind = SETTING_PATH, .fallback = "", .unset = "none",
     .help = "A file with more such patterns, one on each line."},
    {FIELD(throttle), .deadline = UNTIL_THE_END, .kind = SETTING_COUNT, .fallback = "100000",
     .least = 0, .most = 1000000000000,
     .help = "Calls after which an instrumented function of under a microsecond is "
             "counted but not timed; 0 times all."},
    {FIELD(kokkos_fence), .kind = SETTING_SWITCH, .fallback = "off",
     .help = "Make Kokkos wait for each kernel, so that a device kernel's time is more than its "
             "launch. Kernels then no longer overlap."},
    {FIELD(openmp), .kind = SETTING_SWITCH, .fallback = "on",
     .help = "Record OpenMP parallel regions with their waits, and target regions."},
    {FIELD(cuda), .kind = SETTING_SWITCH, .fallback = "on",
     .help =
         "Record CUDA's calls, and the kernels, copies and fills on NVIDIA's GPUs. Needs CUPTI."},
    {FIELD(cupti_library), .kind = SETTING_PATH, .fallback = "",
     .unset = "the one that fits the program and the driver",
     .help = "The CUPTI to record them with, even if the program has loaded one for itself."},
    {FIELD(cpu), .deadline = UNTIL_THE_END, .kind = SETTING_SWITCH, .fallback = "off",
     .help = "Measure CPU time at each node of the call tree: in all, in the program and in the "
             "kernel."},
    {FIELD(memory), .deadline = UNTIL_THE_END, .kind = SETTING_SWITCH, .fallback = "off",
     .help = "Measure page faults at each node of the call tree, and the peak resident size."},
    {FIELD(papi), .deadline = UNTIL_THE_END, .kind = SETTING_NAMES, .fallback = "", .unset = "none",
     .help =
         "PAPI events to count at each node of the call tree, such as PAPI_TOT_INS,PAPI_TOT_CYC."},
    {FIELD(callers), .deadline = UNTIL_THE_END, .kind = SETTING_COUNT, .fallback = "1", .least = 1,
     .most = 16,
     .help = "Stack frames that tell MPI calls apart. More than 1 needs libunwind, and costs more "
             "per call."},
    {FIELD(own_code), .deadline = UNTIL_THE_END, .kind = SETTING_NAMES,
     .fallback = DEFAULT_OWN_CODE,
     .help = "The code that reports treat as yours: the words executable and scripts, and shell "
             "patterns for libraries or source files, such as libflow*."},
    {FIELD(ranges), .kind = SETTING_SWITCH, .fallback = "on",
     .help = "Record the program's NVTX and ROCTX ranges as regions and intervals."},
    {FIELD(skip_domains), .kind = SETTING_NAMES, .fallback = "", .unset = "none",
     .help = "NVTX domains whose ranges are left out: names or shell patterns, such as NCCL,cu*."},
    {FIELD(forward), .deadline = UNTIL_THE_END, .kind = SETTING_NAMES, .keyword = tool_name,
     .hints = tool_hints, .fallback = "", .unset = "none",
     .help = "Other profilers that get the regions too."},
    {FIELD(caliper_library), .kind = SETTING_PATH, .fallback = "",
     .unset = "libcaliper.so.2, wherever the dynamic linker finds it",
     .help = "The Caliper to forward to, unless the program has loaded one."},
    {FIELD(report_ranks), .deadline = UNTIL_THE_END, .kind = SETTING_RANKS, .fallback = "",
     .unset = "the first 1024",
     .help = "The ranks that get a text report: all, none, or a list such as 0-3,17,64-4095:64."},
    {FIELD(archive), .kind = SETTING_PATH, .can_be_off = true, .fallback = SETTING_OFF,
     .help = "A folder that takes one file for each job, or off."},
    {FIELD(archive_only), .kind = SETTING_SWITCH, .fallback = "on",
     .help = "With an archive and no output, print no summary and leave nothing else. pmpiprof "
             "turns it off where the archive is the cluster's default."},
    {FIELD(archive_readers), .kind = SETTING_NAMES, .keyword = reader_name, .fallback = "user",
     .help = "Who may read that file."},
    {FIELD(energy_meter), .kind = SETTING_PATH, .can_be_off = true, .fallback = "",
     .unset = "Cray's counter, or else RAPL",
     .help = "A file that counts each host's joules, a powercap folder, or off."},
    {FIELD(live_dir), .deadline = UNTIL_FIRST_EVENT, .kind = SETTING_PATH, .fallback = "",
     .unset = "TMPDIR, or another local folder",
     .help = "The folder on each host for the data of a running job."},
    {FIELD(cycle_counter), .deadline = UNTIL_FIRST_EVENT, .kind = SETTING_SWITCH, .fallback = "on",
     .help = "Time with the processor's cycle counter, if it is steady. When off, with the slower "
             "CLOCK_MONOTONIC, for hosts whose counter jumps."},
    {FIELD(max_nodes), .deadline = UNTIL_THE_END, .kind = SETTING_COUNT,
     .fallback = TEXT_OF(DEFAULT_MAX_NODES), .least = 1, .most = 100000000,
     .help = "Nodes of the call tree that one process records, and that the merged tree has. "
             "Visits to further nodes go to an overflow node."},
    {FIELD(max_paths), .kind = SETTING_COUNT, .fallback = TEXT_OF(DEFAULT_MAX_PATHS), .least = 1,
     .most = 1000000,
     .help = "Call paths that one process records, and that the merged profile has. Calls by "
             "further ones count at their call site, as 'too many paths'."},
    {FIELD(max_rows), .kind = SETTING_COUNT, .fallback = "100000000", .least = 1,
     .most = 1000000000000,
     .help = "Ranks times nodes of the call tree up to which every rank record is kept. "
             "Statistics over ranks stay exact beyond it."},
    {FIELD(writer_ranks), .kind = SETTING_COUNT, .fallback = "256", .least = 1, .most = 1000000000,
     .help = "Ranks whose data one writer saves at the end of a job. It is raised to a power of "
             "two that leaves at most 64 writers."},
    {FIELD(helper_seconds), .deadline = UNTIL_THE_END, .kind = SETTING_COUNT, .fallback = "1800",
     .least = 1, .most = 604800,
     .help = "Seconds that rank 0 waits for h5-report to write the profile after MPI_Finalize. "
             "The writers of a large job first wait as long for their own."},
};

const size_t settings_count = COUNT_OF(settings_table);
_Static_assert(COUNT_OF(settings_table) <= SETTINGS_MOST, "raise SETTINGS_MOST");

const struct setting *setting_find(const char *name, size_t length)
{
    for (size_t i = 0; i < settings_count; i++)
        if (spelling_matches(name, length, settings_table[i].name))
            return &settings_table[i];
    return NULL;
}

const struct setting *setting_nearest(const char *name)
{
    const char *names[COUNT_OF(settings_table)];
    for (size_t i = 0; i < settings_count; i++)
        names[i] = settings_table[i].name;
    const char *nearest = spelling_nearest(name, names, settings_count);
    return setting_find(nearest, strlen(nearest));
}

const char *setting_keywords(const struct setting *setting, char text[SETTING_DESCRIPTION_SIZE])
{
    char *end = stpcpy(text, setting->keyword(0));
    for (size_t i = 1; setting->keyword(i); i++)
        end = stpcpy(stpcpy(end, ", "), setting->keyword(i));
    return text;
}

const char *setting_variable(const struct setting *setting, char text[SETTING_NAME_SIZE])
{
    snprintf(text, SETTING_NAME_SIZE, "PMPIPROF_%s", setting->name);
    for (char *letter = text; *letter; letter++)
        if (*letter >= 'a' && *letter <= 'z')
            *letter = (char)(*letter - 'a' + 'A');
    return text;
}

const char *setting_flag(const struct setting *setting, char text[SETTING_NAME_SIZE])
{
    snprintf(text, SETTING_NAME_SIZE, "%s", setting->name);
    for (char *letter = text; *letter; letter++)
        if (*letter == '_')
            *letter = '-';
    return text;
}

const char *setting_usage(const struct setting *setting, char text[SETTING_USAGE_SIZE])
{
    static const char *const values[] = {
        [SETTING_SWITCH] = "",      [SETTING_COUNT] = " N",     [SETTING_PATH] = " PATH",
        [SETTING_RANKS] = " RANKS", [SETTING_NAMES] = " NAMES", [SETTING_PATTERNS] = " PATTERNS"};
    char flag[SETTING_NAME_SIZE];
    snprintf(text, SETTING_USAGE_SIZE, "--%s%s%s", setting->kind == SETTING_SWITCH ? "[no-]" : "",
             setting_flag(setting, flag), values[setting->kind]);
    return text;
}

const char *setting_describe(const struct setting *setting, char text[SETTING_DESCRIPTION_SIZE])
{
    char limits[SETTING_DESCRIPTION_SIZE / 2] = "";
    if (setting->keyword)
        snprintf(limits, sizeof limits, " Takes %.240s.", setting_keywords(setting, text));
    if (setting->kind == SETTING_COUNT)
        snprintf(limits, sizeof limits, " From %" PRIu64 " to %" PRIu64 ".", setting->least,
                 setting->most);
    snprintf(text, SETTING_DESCRIPTION_SIZE, "%s%s Default: %s.", setting->help, limits,
             setting->unset ? setting->unset : setting->fallback);
    return text;
}
