/* The job of tables.h5 and archived.h5, which have the tables that came after whole.h5. They are
 * never made again. Three ranks of Open MPI 4.1 ran it once, with a pretended device:
 *
 *   mpicc -O2 -g -fopenmp tables.c -lpmpiprof_pretend -o tables
 *   PMPIPROF_CONFIG=trace,sample,instrument=relax,archive=FOLDER,output=out mpirun ... ./tables
 */
#include "tests/recorder/pretend_device.h"

#include <mpi.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum { STEPS = 5, MILLISECOND = 1000000 };

static int rank;
static char out[4096], in[4096];
static volatile int turns;

static APART void relax(int milliseconds)
{
    clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000);
    while (clock() < end)
        for (int i = 0; i < 100000; i++)
            turns++;
}

static APART void exchange(int bytes)
{
    MPI_Request requests[2];
    MPI_Irecv(in, sizeof in, MPI_CHAR, (rank + 2) % 3, 7, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, bytes, MPI_CHAR, (rank + 1) % 3, 7, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static inline void pressure(void)
{
    relax(rank == 2 ? 60 : 5);
    exchange(100);
}

static APART void velocity(MPI_Comm pair)
{
    double sum[2] = {0};
    exchange(1000);
    MPI_Allreduce(MPI_IN_PLACE, sum, 2, MPI_DOUBLE, MPI_SUM, pair);
}

static APART void use_device(void)
{
    uint32_t device = pretend_declare(rank, "Pretended GPU", rank ? "GPU-b" : "GPU-a");
    struct pretend_work kernel = {.name = "stencil", .device = device, .stream = 7};
    struct pretend_work copy = {.kind = NODE_DEVICE_COPY, .direction = COPY_TO_HOST, .bytes = 4096};
    pretend_launch(&kernel);
    kernel.start = pretend_block("copy", CALL_COPY, 5 * MILLISECOND, &copy).start;
    kernel.length = 2 * MILLISECOND;
    copy.device = device;
    copy.stream = kernel.stream;
    copy.start = kernel.start + kernel.length;
    copy.length = MILLISECOND;
    pretend_report(&kernel);
    pretend_report(&copy);
    pretend_drop(3);
}

static APART void use_threads(void)
{
#pragma omp parallel num_threads(2)
#pragma omp critical
    usleep(20000);
}

static APART void use_file(void)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, rank * 2048L, out, 2048, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    MPI_Comm pair;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &pair);
    for (int step = 0; step < STEPS; step++) {
        pressure();
        velocity(pair);
    }
    use_device();
    use_threads();
    use_file();
    return MPI_Finalize();
}
