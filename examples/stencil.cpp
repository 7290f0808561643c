// Diffusion on a square grid, with MPI and Kokkos. Each rank has a band of rows.
//   stencil [STEPS [EXTRA]]    With EXTRA, the last rank gets that many percent more rows.
// It names nothing of pmpiprof: run it with `mpirun -n 2 pmpiprof ./stencil 200 50`.
#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

namespace
{

constexpr int columns = 512, usual_rows = 256;

using Grid = Kokkos::View<double **, Kokkos::LayoutRight>;
using Row = Kokkos::View<double *, Kokkos::HostSpace>;

// Sends one row of the grid to a rank, and receives another from the rank on the other side.
void shift(const Grid &grid, const Row &buffer, int from_row, int to, int to_row, int from)
{
    Kokkos::deep_copy(buffer, Kokkos::subview(grid, from_row, Kokkos::ALL));
    MPI_Sendrecv_replace(buffer.data(), columns, MPI_DOUBLE, to, 0, from, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    Kokkos::deep_copy(Kokkos::subview(grid, to_row, Kokkos::ALL), buffer);
}

void diffuse(const Grid &next, const Grid &grid, int rows)
{
    Kokkos::parallel_for(
        "diffuse", rows, KOKKOS_LAMBDA(int index) {
            const int row = index + 1;
            for (int column = 1; column < columns - 1; column++)
                next(row, column) = 0.25 * (grid(row - 1, column) + grid(row + 1, column) +
                                            grid(row, column - 1) + grid(row, column + 1));
        });
}

double total_heat(const Grid &grid, int rows)
{
    double heat = 0;
    Kokkos::parallel_reduce(
        "total heat", rows,
        KOKKOS_LAMBDA(int index, double &sum) {
            for (int column = 0; column < columns; column++)
                sum += grid(index + 1, column);
        },
        heat);
    MPI_Allreduce(MPI_IN_PLACE, &heat, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return heat;
}

void simulate(int steps, int extra_percent)
{
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int above = (rank + size - 1) % size, below = (rank + 1) % size;
    const int rows = usual_rows + (rank == size - 1 ? usual_rows * extra_percent / 100 : 0);
    Grid grid("grid", rows + 2, columns), next("next", rows + 2, columns);
    const Row buffer("buffer", columns);
    Kokkos::deep_copy(grid, 1.0);

    double heat = 0;
    for (int step = 0; step < steps; step++) {
        Kokkos::Profiling::pushRegion("halo");
        shift(grid, buffer, 1, above, rows + 1, below);
        shift(grid, buffer, rows, below, 0, above);
        Kokkos::Profiling::popRegion();
        diffuse(next, grid, rows);
        std::swap(grid, next);
        heat = total_heat(grid, rows);
    }
    if (rank == 0)
        std::printf("Heat after %d steps: %.6f\n", steps, heat);
}

} // namespace

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    Kokkos::initialize(argc, argv);
    const int extra_percent = argc > 2 ? std::atoi(argv[2]) : 0;
    simulate(argc > 1 ? std::atoi(argv[1]) : 200, extra_percent > 0 ? extra_percent : 0);
    Kokkos::finalize();
    return MPI_Finalize();
}
