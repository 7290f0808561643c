/* Each rank smooths a field, and saves it to a shared file after every step. The saving takes
 * longer than it should: see docs/job-is-slow.md. */
#include <mpi.h>

enum { CELLS = 20000, STEPS = 5, SWEEPS = 20 };

static double field[CELLS];

static void smooth(void)
{
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int i = 1; i < CELLS - 1; i++)
            field[i] = (field[i - 1] + field[i] + field[i + 1]) / 3;
}

__attribute__((noinline)) static void save(MPI_File file, MPI_Offset first)
{
    MPI_Status status;
    for (int i = 0; i < CELLS; i++)
        MPI_File_write_at(file, first + i, &field[i], 1, MPI_DOUBLE, &status);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < CELLS; i++)
        field[i] = 1 + (i + rank) % 7;

    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "field.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &file);
    MPI_File_set_view(file, 0, MPI_DOUBLE, MPI_DOUBLE, "native", MPI_INFO_NULL);
    for (int step = 0; step < STEPS; step++) {
        smooth();
        save(file, (MPI_Offset)rank * CELLS);
    }
    MPI_File_close(&file);
    MPI_Finalize();
    return 0;
}
