/* Checks that errno after a call is what MPI itself left there. The program's own PMPI functions
 * come before the library's, so it can see that value. */
#include <dlfcn.h>
#include <errno.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { LEFT_BY_MPI = 4321 };

static void find_real(const char *name, void *function)
{
    void *address = dlsym(RTLD_NEXT, name);
    memcpy(function, &address, sizeof address);
}

int PMPI_Init(int *argc, char ***argv)
{
    int (*real)(int *, char ***);
    find_real(__func__, &real);
    int result = real(argc, argv);
    errno = LEFT_BY_MPI;
    return result;
}

int PMPI_Finalize(void)
{
    int (*real)(void);
    find_real(__func__, &real);
    int result = real();
    errno = LEFT_BY_MPI + 1;
    return result;
}

int main(void)
{
    int at_start = errno;
    MPI_Init(NULL, NULL);
    int after_init = errno;
    MPI_Finalize();
    printf("%d %d %d\n", at_start, after_init, errno);
    return 0;
}
