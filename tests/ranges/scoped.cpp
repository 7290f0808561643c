// NVTX's C++ interface.
#include <mpi.h>
#include <nvtx3/nvtx3.hpp>
#include <stdexcept>

struct solver {
    static constexpr char const *name = "solver";
};

struct sweep_name {
    static constexpr char const *message = "sweep";
};

static void relax()
{
    NVTX3_FUNC_RANGE_IN(solver);
    nvtx3::scoped_range_in<solver> sweep{nvtx3::registered_string_in<solver>::get<sweep_name>(),
                                         nvtx3::rgb{1, 2, 3}, nvtx3::payload{7}};
    MPI_Barrier(MPI_COMM_WORLD);
    throw std::runtime_error("leaves both");
}

int main(int argc, char **argv)
{
    NVTX3_FUNC_RANGE();
    MPI_Init(&argc, &argv);
    for (int step = 0; step < 2; step++) {
        nvtx3::unique_range_in<solver> whole{"step"};
        try {
            relax();
        } catch (const std::runtime_error &) {
            nvtx3::mark(L"caught");
        }
    }
    return MPI_Finalize();
}
