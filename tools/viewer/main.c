/* h5-report: finds the view that was asked for, and runs it. */
#include "core/spelling.h"
#include "tools/archive/archive.h"
#include "tools/compare/commands.h"
#include "tools/fleet/command.h"
#include "tools/query/query.h"
#include "tools/recover/commands.h"
#include "tools/viewer/command.h"
#include "tools/viewer/guard.h"
#include "tools/viewer/views/views.h"

#include <locale.h>
#include <malloc.h>
#include <string.h>
#include <unistd.h>

/* The first is the default. */
static const struct view {
    const char *name;
    int (*main)(int argc, char **argv);
    const char *help;
} views[] = {
    {"summary", summary_main, "Where the time went and what to fix, on one screen"},
    {"tree", nodes_main, "Regions, functions and MPI calls in one tree"},
    {"flat", nodes_main, "Totals by name, over the whole call tree"},
    {"sites", nodes_main, "MPI calls by the place in the code that makes them"},
    {"samples", samples_main, "Sampled stacks: top-down, bottom-up or by source line"},
    {"hot", hot_main, "The hottest sampled functions, as patterns for --instrument"},
    {"ranks", ranks_main, "Each rank or host, as a whole or in one piece of code"},
    {"waits", waits_main, "Who waits where, for whom, and because of which code"},
    {"critical-path", critical_path_main, "The code and messages that set the length of the run"},
    {"threads", threads_main, "OpenMP: parallel regions, imbalance, locks and serial code"},
    {"devices", devices_main, "GPUs: busy shares, streams, kernels, copies and blocking calls"},
    {"history", history_main, "The ranks over time: MPI time, calls, memory and file I/O"},
    {"binding", binding_main,
     "The CPUs that each rank and thread may use, and the host's topology"},
    {"memory", memory_main, "Each rank's peak of memory, and whether it keeps growing"},
    {"matrix", matrix_main, "Who sends to whom: a heat map, and the heaviest pairs"},
    {"sizes", sizes_main, "Histograms of message sizes, by call site"},
    {"communicators", nodes_main, "Time and bytes by communicator"},
    {"files", nodes_main, "File I/O by call site and by file name"},
    {"loops", nodes_main, "Time per iteration, and how it changes over the run"},
    {"intervals", nodes_main, "Tasks and other intervals that need not nest"},
    {"counters", nodes_main, "The program's own counters, with their rates"},
    {"diff", diff_main, "What changed between two runs; exit status 1 for a regression"},
    {"scaling", scaling_main, "Speed-up over numbers of ranks, and what stops scaling"},
    {"query", query_main, "SQL over one profile or many"},
    {"fleet", fleet_main, "An archive of jobs: core-hours lost, slower programs and slow hosts"},
    {"export", export_main, "The profile in a form that other programs read"},
    {"status", status_main, "Where the ranks of a running job are, and any deadlock"},
    {"recover", recover_main, "Make the profile from what a job left in its folder"},
    {"archive", archive_main, "File jobs in an archive, such as those that died on this host"},
};

static void print_help(FILE *out)
{
    fputs("Usage: h5-report [VIEW] [OPTION]... PROFILE\n"
          "\n"
          "Shows a profile that pmpiprof made. PROFILE is a job's output folder, the\n"
          "profile.h5 in it, or a .cali file of Caliper's. The default view is summary.\n"
          "\n"
          "Views:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(views); i++)
        fprintf(out, "  %-14s %s\n", views[i].name, views[i].help);
    fputs("\nh5-report VIEW --help lists the options of a view. See also h5-report(1).\n", out);
}

static const struct view *find_view(const char *word)
{
    g_autofree char *bare = g_strstrip(g_strdup(word));
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        if (spelling_matches(bare, strlen(bare), views[i].name))
            return &views[i];
    }
    return NULL;
}

/* Where the view is among the arguments, or 0. Options, or the profile, may come before it. */
static int view_position(int argc, char **argv)
{
    if (argc == 2 && access(argv[1], F_OK) == 0)
        return 0;
    if (find_view(argv[1]))
        return 1;
    if (argv[1][0] != '-')
        return argc > 2 && access(argv[1], F_OK) == 0 && find_view(argv[2]) ? 2 : 0;
    for (int i = 2; i < argc - 1; i++) {
        if (find_view(argv[i]))
            return i;
    }
    return 0;
}

static int refuse_view(const char *word)
{
    const char *names[COUNT_OF(views)];
    for (size_t i = 0; i < COUNT_OF(views); i++)
        names[i] = views[i].name;
    size_t index;
    return command_exit(command_choose("view", word, names, COUNT_OF(names), &index));
}

static int run_view(int argc, char **argv)
{
    int position = view_position(argc, argv);
    if (!position && argc > 2 && argv[1][0] != '-' && access(argv[1], F_OK) != 0 &&
        access(argv[argc - 1], F_OK) == 0)
        return refuse_view(argv[1]);
    const struct view *view = position ? find_view(argv[position]) : &views[0];
    if (position)
        memmove(&argv[position], &argv[position + 1], (size_t)(argc-- - position) * sizeof *argv);
    argv[0] = (char *)view->name;
    g_autofree char *command = g_strconcat("h5-report ", view->name, NULL);
    g_set_prgname(command);
    return guard_run(view->main, argc, argv);
}

int main(int argc, char **argv)
{
    /* Text is UTF-8 whatever the user's locale, and numbers never follow it. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* Left to itself, malloc raises this, and large arrays then stay resident once freed. */
    mallopt(M_MMAP_THRESHOLD, 256 * 1024);
    /* Otherwise the heap would grow and shrink again for each chunk that zlib packs. */
    mallopt(M_TRIM_THRESHOLD, 1024 * 1024);
    if (argc < 2) {
        print_help(stderr);
        return 2;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help(stdout);
        return 0;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("h5-report %s (profile format %d)\n", PMPIPROF_VERSION, PROFILE_FORMAT_VERSION);
        return 0;
    }
    return run_view(argc, argv);
}
