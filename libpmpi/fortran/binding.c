#include "libpmpi/fortran/binding.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { STATUS_OF_MISSING_SYMBOL = 127 };

struct sentinels mpif_sentinels, f08_sentinels;

static fortran_function *as_function(void *address)
{
    fortran_function *function;
    memcpy(&function, &address, sizeof function);
    return function;
}

/* As the library itself would bind the name: the program's definition comes first. */
static void *find_symbol(void *handle, const char *name)
{
    void *address = dlsym(RTLD_DEFAULT, name);
    return address || !handle ? address : dlsym(handle, name);
}

#if defined(OPEN_MPI)
static void find_sentinels(void *handle)
{
    void *in_place = find_symbol(handle, "mpi_fortran_in_place_");
    f08_sentinels.in_place = mpif_sentinels.in_place = in_place;
    f08_sentinels.status_ignore = mpif_sentinels.status_ignore = MPI_F_STATUS_IGNORE;
    f08_sentinels.statuses_ignore = mpif_sentinels.statuses_ignore = MPI_F_STATUSES_IGNORE;
}
#else
static const void *pointer_named(void *handle, const char *name)
{
    const void *const *pointer = find_symbol(handle, name);
    return pointer ? *pointer : NULL;
}

static void find_sentinels(void *handle)
{
    /* MPICH learns the addresses during the first Fortran call that needs one, which is too late.
     */
    fortran_function *initialize = as_function(find_symbol(handle, "mpirinitf_"));
    if (initialize && !mpif_sentinels.status_ignore)
        initialize();
    mpif_sentinels.in_place = pointer_named(handle, "MPIR_F_MPI_IN_PLACE");
    mpif_sentinels.statuses_ignore = MPI_F_STATUSES_IGNORE;
    mpif_sentinels.status_ignore = MPI_F_STATUS_IGNORE;
    f08_sentinels.in_place = find_symbol(handle, "MPIR_F08_MPI_IN_PLACE");
    f08_sentinels.status_ignore = find_symbol(handle, "MPIR_F08_MPI_STATUS_IGNORE_OBJ");
    f08_sentinels.statuses_ignore = find_symbol(handle, "MPIR_F08_MPI_STATUSES_IGNORE_OBJ");
}
#endif

static void *open_library(const struct fortran_library *library)
{
    void *handle = dlopen(library->soname, RTLD_LAZY);
    return handle ? handle : dlopen(library->path, RTLD_LAZY);
}

fortran_function *fortran_look_up(const struct fortran_library *library, const char *name)
{
    int saved_errno = errno;
    void *handle = NULL, *address = dlsym(RTLD_NEXT, name);
    if (!address && (handle = open_library(library)))
        address = dlsym(handle, name);
    if (!address) {
        fprintf(stderr,
                "pmpiprof: cannot find %s in MPI's Fortran library %s. Add its folder to "
                "LD_LIBRARY_PATH.\n",
                name, library->soname);
        _exit(STATUS_OF_MISSING_SYMBOL);
    }
    find_sentinels(handle);
    errno = saved_errno;
    return as_function(address);
}
