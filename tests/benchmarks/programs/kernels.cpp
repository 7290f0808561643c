// Nanoseconds added to each Kokkos kernel. With an argument, a second thread reports kernels too.
#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include "tests/benchmarks/programs/measure.h"

#include <Kokkos_Core.hpp>
#include <atomic>
#include <thread>

int main(int argc, char **argv)
{
    int provided;
    bool threaded = argc > 1;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    Kokkos::initialize(argc, argv);
    namespace tools = Kokkos::Tools::Experimental;
    const std::string name = "Stencil::update";
    const auto callbacks = tools::get_callbacks();
    if (!callbacks.begin_parallel_for)
        MPI_Abort(MPI_COMM_WORLD, 1);
    auto report = [&] {
        uint64_t id;
        callbacks.begin_parallel_for(name.c_str(), 0, &id);
        callbacks.end_parallel_for(id);
    };
    std::atomic<bool> finished(!threaded);
    std::thread other([&] {
        while (!finished)
            report();
    });

    auto launch = [&] { Kokkos::parallel_for(name, 1, [](int) {}); };
    double floor = 0, hooks = 0, bare = 0, kernel = 0;
    for (int round = 0; round < 40; round++) {
        ROUND(&floor, 10000, read_clock_twice());
        ROUND(&hooks, 10000, report());
        tools::pause_tools();
        ROUND(&bare, 10000, launch());
        tools::resume_tools();
        ROUND(&kernel, 10000, launch());
    }
    printf("floor=%.2f hooks=%.2f kernel=%.2f total=%.2f\n", floor, hooks, kernel - bare,
           hooks + kernel + bare);
    finished = true;
    other.join();
    Kokkos::finalize();
    return MPI_Finalize();
}
