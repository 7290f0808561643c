/* Prints errno at the start, and after two calls. */
#include <errno.h>
#include <mpi.h>
#include <stdio.h>

int main(void)
{
    int at_start = errno;
    MPI_Init(NULL, NULL);
    int after_init = errno;
    MPI_Finalize();
    printf("%d %d %d\n", at_start, after_init, errno);
    return 0;
}
