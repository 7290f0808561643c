/* pmpiprof: becomes the user's program, with the profiler preloaded. */
#include "tools/launcher/choice.h"
#include "tools/launcher/collect.h"
#include "tools/launcher/environment.h"
#include "tools/launcher/functions.h"
#include "tools/launcher/help.h"
#include "tools/launcher/options.h"
#include "tools/launcher/program.h"
#include "tools/launcher/survey.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The last two are those of a shell. */
enum { EXIT_REFUSED = 2, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* Every rank says it: mpirun may kill the others as soon as the first one fails. */
static int refuse(void)
{
    fprintf(stderr, "pmpiprof: %s\n", status_message());
    return EXIT_REFUSED;
}

/* MPI's own variables come first: under mpirun inside a Slurm job, Slurm's counts hosts. */
static bool speaks_for_job(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                            "PALS_RANKID", "SLURM_PROCID"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *rank = getenv(variables[i]);
        if (rank)
            return strcmp(rank, "0") == 0;
    }
    return true;
}

static int explain_failed_start(const char *name, int error)
{
    bool exists = access(name, F_OK) == 0;
    if (error == ENOENT && exists && strchr(name, '/'))
        fprintf(stderr,
                "pmpiprof: cannot run %s: its interpreter is missing. If it is a script, check its "
                "#! line, and its line ends\n",
                name);
    else if (error == ENOENT && exists)
        fprintf(stderr, "pmpiprof: cannot run %s: it is not on PATH. Try: ./%s\n", name, name);
    else
        fprintf(stderr, "pmpiprof: cannot run %s: %s\n", name, strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static enum status preload(const struct options *options, const struct program *program)
{
    struct build build;
    if (builds_default(&build))
        return STATUS_SYSTEM;
    if (choice_of_build(options, program, &build)) {
        if (speaks_for_job())
            fprintf(stderr, "pmpiprof: %s\n", status_message());
        return STATUS_OK;
    }
    /* A command without MPI may be a script, or env, that starts the program. */
    bool may_use_asan = program->uses_asan || !program->mpi;
    enum status status = environment_preload(build.path);
    return !status && may_use_asan ? environment_allow_asan() : status;
}

static int run(const struct options *options)
{
    char **command = options->command;
    struct program program = program_examine(command[0]);
    if (!program.has_profiler && preload(options, &program))
        return refuse();
    execvp(command[0], command);
    return explain_failed_start(command[0], errno);
}

int main(int argc, char **argv)
{
    (void)argc;
    struct options options;
    if (options_parse(argv, &options) || environment_pass_flags(&options))
        return refuse();
    enum status status = STATUS_OK;
    bool all_found = true;
    switch (options.action) {
    case ACTION_RUN:
        if ((options_value(&options, "instrument") || options_value(&options, "instrument_file")) &&
            functions_check())
            return refuse();
        return run(&options);
    case ACTION_FUNCTIONS:
        status = functions_list(options.command, &all_found);
        break;
    case ACTION_COLLECT:
        status = collect_job(options.command);
        break;
    case ACTION_LIST:
        status = collect_list(options.command);
        break;
    case ACTION_CLEAN:
        status = collect_clean(options.command);
        break;
    case ACTION_HELP:
        help_print();
        break;
    case ACTION_SURVEY:
        survey_print();
        break;
    case ACTION_VERSION:
        printf("pmpiprof " PMPIPROF_VERSION ", for %s\n", builds_describe());
        break;
    }
    if (status)
        return refuse();
    if (fflush(stdout) == 0)
        return all_found ? EXIT_SUCCESS : EXIT_FAILURE;
    status_fail(STATUS_SYSTEM, "cannot write to standard output: %s", strerror(errno));
    return refuse();
}
