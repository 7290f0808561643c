/* Three ranks do a little of everything that a view shows. */
#include <mpi.h>
#include <pmpiprof.h>
#include <unistd.h>

static const char awkward[] = "say \"%s\"\n\033[31m\xff";

static void pass_on(int rank, int bytes)
{
    static char out[8192], in[8192];
    MPI_Request request;
    MPI_Isend(out, bytes, MPI_CHAR, (rank + 1) % 3, 0, MPI_COMM_WORLD, &request);
    MPI_Recv(in, sizeof in, MPI_CHAR, (rank + 2) % 3, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void write_file(int rank)
{
    static char block[2048];
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, rank * 2048, block, sizeof block, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    pmpiprof_region_begin("exchange");
    for (int i = 0; i < 4; i++)
        pass_on(rank, 1024 * (rank + 1));
    pmpiprof_region_end("exchange");
    pass_on(rank, 0);

    MPI_Comm part;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, &part);
    MPI_Comm_set_name(part, "part");
    MPI_Allreduce(MPI_IN_PLACE, &(double){1}, 1, MPI_DOUBLE, MPI_SUM, part);
    MPI_Comm_free(&part);

    write_file(rank);
    if (rank == 2) {
        pmpiprof_region_begin(awkward);
        usleep(150000);
        pmpiprof_region_end(awkward);
    }
    return MPI_Finalize();
}
