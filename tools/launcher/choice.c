#include "tools/launcher/choice.h"

#include "tools/launcher/python.h"

/* For a command that is not linked to an MPI itself. If this is wrong, the library says so. */
static const struct mpi *guess(char **command)
{
    const struct mpi *mpi = python_mpi(command[0]);
    for (char **word = command + 1; !mpi && *word; word++) /* as in `numactl ./app` */
        mpi = program_named_mpi(*word);
    return mpi ? mpi : mpi_of_mpirun();
}

static bool take(const struct mpi *mpi, struct build *build)
{
    struct build found;
    if (!mpi || !builds_find(mpi, &found))
        return false;
    *build = found;
    return true;
}

enum status choice_of_build(const struct options *options, const struct program *program,
                            struct build *build)
{
    const char *name = options->command[0];
    if (program->is_static)
        return status_fail(STATUS_BAD_INPUT,
                           "%s is statically linked, so it runs unprofiled. To profile it, link it "
                           "dynamically to the C library, and to MPI or to libpmpiprof.a",
                           name);
    if (options->mpi && !take(options->mpi, build))
        return status_fail(STATUS_BAD_INPUT,
                           "--mpi names %s and this pmpiprof is for %s, so %s runs unprofiled",
                           options->mpi->name, builds_describe(), name);
    if (options->mpi)
        return STATUS_OK;
    if (!program->mpi && builds_are_several())
        take(guess(options->command), build);
    if (!program->mpi || take(program->mpi, build) || take(&mpis[MPI_UNKNOWN], build))
        return STATUS_OK;
    return status_fail(
        STATUS_BAD_INPUT,
        "%s is built for %s (%s) and this pmpiprof for %s, so it runs unprofiled. To "
        "profile it, install a build for %s too",
        name, program->mpi->name, program->mpi_library, builds_describe(), program->mpi->name);
}
