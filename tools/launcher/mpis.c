#include "tools/launcher/mpis.h"

#include "core/compiler.h"
#include "core/settings_value.h"
#include "core/spelling.h"

#include <fnmatch.h>
#include <stdlib.h>

const struct mpi mpis[] = {[MPI_OPEN] = {"openmpi", "Open MPI"},
                           [MPI_MPICH] = {"mpich", "MPICH"},
                           [MPI_STANDARD_ABI] = {"mpiabi", "MPI ABI"},
                           [MPI_UNKNOWN] = {"mpi", "MPI"}};

/* Spectrum MPI derives from Open MPI. Intel MPI, MVAPICH and Cray's MPI share MPICH's binary
 * interface, and its version 12. */
static const struct {
    const char *pattern;
    int mpi;
} libraries[] = {
    {"libmpi.so.[24]0", MPI_OPEN},    {"libmpi_mpifh*.so*", MPI_OPEN},
    {"libmpi_usempi*", MPI_OPEN},     {"libmpi_ibm*.so*", MPI_OPEN},
    {"libmpich*.so*", MPI_MPICH},     {"libmpi.so.12", MPI_MPICH},
    {"libmpifort*.so.12", MPI_MPICH}, {"libmpi_cray.so*", MPI_MPICH},
    {"libmpi_*.so.12", MPI_MPICH},    {"libmpi_abi.so*", MPI_STANDARD_ABI},
};

const struct mpi *mpi_of_library(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (fnmatch(libraries[i].pattern, name, 0) == 0)
            return &mpis[libraries[i].mpi];
    return NULL;
}

/* Slurm sets PMI_RANK too, but the second name is Hydra's alone. */
const struct mpi *mpi_of_mpirun(void)
{
    if (getenv("OMPI_COMM_WORLD_RANK"))
        return &mpis[MPI_OPEN];
    return getenv("MPI_LOCALRANKID") || getenv("PALS_RANKID") ? &mpis[MPI_MPICH] : NULL;
}

const struct mpi *mpi_named(const char *text)
{
    struct phrase word = phrase_trim(phrase_of(text));
    for (size_t i = 0; i < MPI_COUNT; i++)
        if (spelling_matches(word.start, word.length, mpis[i].tag) ||
            spelling_matches(word.start, word.length, mpis[i].name))
            return &mpis[i];
    return NULL;
}
