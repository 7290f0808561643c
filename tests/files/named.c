/* MPI-IO in all of its forms, on several files at once. */
#include <mpi.h>
#include <pmpiprof.h>
#include <stdio.h>

static char data[1000];

static MPI_File open_file(MPI_Comm comm, const char *name)
{
    MPI_File file;
    MPI_File_open(comm, name, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    return file;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Request requests[2];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_File plain = open_file(MPI_COMM_WORLD, "=it's <b>\033[31m");
    MPI_File split = open_file(MPI_COMM_WORLD, "split");
    pmpiprof_pause();
    MPI_File later = open_file(MPI_COMM_WORLD, "later");
    MPI_File_write_at(later, 0, data, 999, MPI_CHAR, MPI_STATUS_IGNORE);
    pmpiprof_resume();

    MPI_File_write_at_all(plain, rank * 100, data, 100, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_read_at(plain, rank * 100, data, 10, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_at_all_begin(split, rank * 200, data, 200, MPI_CHAR);
    MPI_File_write_at_all_end(split, data, MPI_STATUS_IGNORE);
    MPI_File_read_at_all_begin(split, rank * 200, data, 20, MPI_CHAR);
    MPI_File_read_at_all_end(split, data, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(later, 1000 + rank * 300, data, 300, MPI_CHAR, &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_File_iread_at(later, 0, data, 30, MPI_CHAR, &requests[0]);
    MPI_File_iread_at(split, 0, data + 30, 3, MPI_CHAR, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_File_close(&plain);
    MPI_File_close(&split);
    MPI_File_close(&later);

    MPI_File_open(MPI_COMM_SELF, "missing", MPI_MODE_RDONLY, MPI_INFO_NULL, &plain);
    for (int i = 0; i < 150 && rank == 0; i++) {
        char name[32];
        if (i < 100)
            snprintf(name, sizeof name, "step%d.h5", i);
        else
            snprintf(name, sizeof name, "%c%c", 'a' + i / 26, 'a' + i % 26);
        MPI_File_delete(name, MPI_INFO_NULL);
    }
    return MPI_Finalize();
}
