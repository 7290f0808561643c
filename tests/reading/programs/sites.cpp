// Makes one call from a template and one from an inlined function, and then runs its argument.
#include <cstdlib>
#include <mpi.h>

namespace grid
{

template <typename Cell> __attribute__((noinline)) int total(int count)
{
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // in a template
    return count;
}

} // namespace grid

__attribute__((always_inline)) static inline void meet()
{
    MPI_Barrier(MPI_COMM_WORLD); // inlined
}

namespace grid
{

__attribute__((always_inline)) inline void settle(int count)
{
    if (count > 0)
        meet(); // calls meet
}

} // namespace grid

// With one caller and an unused argument, it is compiled as a clone.
__attribute__((noinline)) static int step(int count, int)
{
    grid::settle(count); // calls settle
    return grid::total<double>(count) + 1;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    bool failed = step(argc, 7) == 0 || (argc > 1 && std::system(argv[1]) != 0);
    MPI_Finalize();
    return failed;
}
