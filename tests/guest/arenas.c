/* Starts threads that never allocate, and prints how many arenas glibc has made for them. */
#include <malloc.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int count_arenas(void)
{
    static char text[1 << 16];
    FILE *stream = fmemopen(text, sizeof text, "w");
    malloc_info(0, stream);
    fclose(stream);
    int count = 0;
    for (const char *at = text; (at = strstr(at, "<heap nr")); at++)
        count++;
    return count;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int before = count_arenas();
#pragma omp parallel num_threads(5)
    {
#pragma omp barrier
#pragma omp critical
        usleep(1000);
    }
    printf("%d\n", count_arenas() - before);
    return MPI_Finalize();
}
