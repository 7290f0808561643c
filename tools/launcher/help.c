#include "tools/launcher/help.h"

#include "core/recipes.h"
#include "core/settings_table.h"

#include <stdio.h>
#include <string.h>

enum { MARGIN = 24, WIDTH = 80 };

static void print_flag(const char *flag, const char *help)
{
    int column = printf("  %-*s", MARGIN - 3, flag);
    while (*help) {
        int length = (int)strcspn(help, " ");
        if (column + 1 + length > WIDTH)
            column = printf("\n%*s", MARGIN - 1, "") - 1;
        column += printf(" %.*s", length, help);
        help += length;
        help += strspn(help, " ");
    }
    putchar('\n');
}

static void print_setting(const struct setting *setting)
{
    char usage[SETTING_USAGE_SIZE];
    char description[SETTING_DESCRIPTION_SIZE];
    print_flag(setting_usage(setting, usage), setting_describe(setting, description));
}

void help_print(void)
{
    puts("Usage: mpirun -n RANKS pmpiprof [FLAG]... [--] PROGRAM [ARGUMENT]...\n"
         "\n"
         "Runs an MPI program, unchanged, and profiles it. The job ends with a summary,\n"
         "and leaves a folder that h5-report reads.\n"
         "\n"
         "Settings:");
    for (size_t i = 0; i < settings_count; i++)
        print_setting(&settings_table[i]);
    puts("\nRecipes, for --recipe:");
    for (size_t i = 0; i < recipe_count; i++) {
        char text[SETTING_DESCRIPTION_SIZE];
        snprintf(text, sizeof text, "%s Sets %s.", recipes[i].question, recipes[i].settings);
        print_flag(recipes[i].name, text);
    }
    puts("\nOther flags:");
    print_flag("--alone", "The profiler sends no message, so only some ranks need run under it. "
                          "Name the folder with --output; h5-report recover merges the ranks.");
    print_flag(
        "--mpi NAME",
        "Use the build for openmpi, mpich or mpiabi, where a script hides the program's MPI.");
    print_flag("--collect FOLDER", "Run no program, but copy this host's live data of a running or "
                                   "dead job to its output folder. Run it once per host.");
    print_flag("--list-live", "List the live files on this host, by job.");
    print_flag("--clean-live [JOB]...", "Remove the live files of dead jobs from this host. What "
                                        "was not recovered or collected is lost.");
    print_flag("--list", "Print the settings, and the metrics and PAPI events that work here.");
    print_flag("--list-functions PROGRAM [PLUGIN]...",
               "Run nothing, but list what --instrument would patch, and why not the rest.");
    print_flag("-h, --help", "Print this help.");
    print_flag("--version", "Print the version, and the MPIs that builds are installed for.");
    puts("\n"
         "A setting is also a variable, such as PMPIPROF_LIVE_DIR=/scratch, and an item of\n"
         "PMPIPROF_CONFIG, such as 'quiet,callers=2'. A flag beats a variable, which beats\n"
         "an item. See also pmpiprof(1) and h5-report(1).");
}
