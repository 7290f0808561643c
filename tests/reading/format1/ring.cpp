// The job whose profiles are stored beside this file. They are never made again: they stand for the
// files that users keep. Three ranks of Open MPI 4.1 ran it for whole.h5:
//
//   mpicxx -O1 -g -fopenmp -finstrument-functions ring.cpp -ltrilinos_kokkoscore -lpmpiprof
//       -finstrument-functions-exclude-file-list=/usr/include,PREFIX -o ring
//   PMPIPROF_CONFIG=trace,sample,cpu,memory,callers=2 LD_PRELOAD=libomp.so.5 mpirun ... ./ring
//
// died.h5 is what `h5-report recover` made of two ranks of `./ring die`, with the defaults.
#include <Kokkos_Core.hpp>
#include <mpi.h>
#include <pmpiprof.hpp>

#include <cstdint>
#include <ctime>
#include <unistd.h>

static char out[4096], in[4096];

static void compute(double seconds)
{
    std::clock_t end = std::clock() + static_cast<std::clock_t>(seconds * CLOCKS_PER_SEC);
    while (std::clock() < end)
        for (volatile int i = 0; i < 100000; i = i + 1) {
        }
}

static void step(int rank, int size)
{
    pmpiprof::Region region("halo");
    MPI_Sendrecv(out, 1000 * (rank + 1), MPI_CHAR, (rank + 1) % size, 7, in, sizeof in, MPI_CHAR,
                 MPI_ANY_SOURCE, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    pmpiprof::counter_add("cells", 10 * (rank + 1));
}

static void use_runtimes()
{
    Kokkos::ScopeGuard kokkos;
    Kokkos::View<double *> field("field", 100), saved("saved", 100);
    Kokkos::parallel_for("fill", 100, [=](int i) { field(i) = i; });
    Kokkos::deep_copy(saved, field);
#pragma omp parallel num_threads(2)
    pmpiprof::Region region("team");
}

static void use_file(int rank)
{
    pmpiprof::Interval interval("checkpoint");
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, rank * 2048, out, 2048, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, rank * 2048, in, 512, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void die(int rank)
{
    pmpiprof::Region region("last");
    if (rank == 0)
        MPI_Recv(in, 1, MPI_CHAR, 1, 42, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sleep(1);
    MPI_Abort(MPI_COMM_WORLD, 3);
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    pmpiprof_metadata_set_string("mesh", "größe \"7\"");
    pmpiprof_metadata_set_int("offset", -5);
    pmpiprof_metadata_set_uint("seed", UINT64_MAX);
    pmpiprof_metadata_set_double("step", 0.25);

    pmpiprof_loop_begin("steps");
    for (int i = 0; i < 4; i++) {
        pmpiprof_iteration_begin("steps");
        step(rank, size);
    }
    pmpiprof_loop_end("steps");
    if (argc > 1)
        die(rank);

    use_runtimes();
    use_file(rank);
    if (rank == 2) {
        pmpiprof_region_end("never begun");
        compute(0.2);
    }
    MPI_Allreduce(MPI_IN_PLACE, &size, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return MPI_Finalize();
}
