/* Uses MPI only if the process has it. */
#include <stdio.h>

int MPI_Init(int *argc, char ***argv) __attribute__((weak));
int MPI_Initialized(int *started) __attribute__((weak));

int main(void)
{
    int started = -1;
    if (MPI_Init)
        MPI_Initialized(&started);
    return printf("%d\n", started) < 0;
}
