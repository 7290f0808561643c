// Makes each kind of Kokkos event a known number of times.
#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <cstdio>

namespace app
{

struct Unlabelled {
    KOKKOS_FUNCTION void operator()(int) const
    {
    }
};

void run_kernels()
{
    int sum = 0;
    Kokkos::Profiling::pushRegion("solve");
    for (int turn = 0; turn < 7; turn++) {
        Kokkos::parallel_for("for", 10, KOKKOS_LAMBDA(int){});
        Kokkos::parallel_for("part " + std::to_string(turn % 2), 1, Unlabelled());
    }
    for (int turn = 0; turn < 5; turn++)
        Kokkos::parallel_reduce(
            "reduce", 10, KOKKOS_LAMBDA(int i, int &total) { total += i; }, sum);
    for (int turn = 0; turn < 3; turn++)
        Kokkos::parallel_scan(
            "scan", 10, KOKKOS_LAMBDA(int i, int &total, bool) { total += i; });
    Kokkos::parallel_for(1, Unlabelled());
    MPI_Barrier(MPI_COMM_WORLD);
    Kokkos::Profiling::popRegion();
    std::printf("%d\n", sum);
}

// The peak is 9 MB, of 13 MB in all.
void move_data()
{
    {
        Kokkos::View<double *> source("source", 500000), target("target", 500000);
        Kokkos::View<char *> extra("extra", 1000000);
        for (int turn = 0; turn < 3; turn++)
            Kokkos::deep_copy(target, source);
    }
    Kokkos::View<double *> later("later", 500000);
}

void overlap_sections()
{
    uint32_t first, second;
    Kokkos::Profiling::createProfileSection("first", &first);
    Kokkos::Profiling::createProfileSection("second", &second);
    for (int turn = 0; turn < 4; turn++) {
        Kokkos::Profiling::startSection(first);
        Kokkos::Profiling::startSection(second);
        Kokkos::Profiling::stopSection(first);
        Kokkos::Profiling::stopSection(second);
    }
    Kokkos::Profiling::destroyProfileSection(first);
    Kokkos::Profiling::destroyProfileSection(second);
}

// What Kokkos reports on a machine with a GPU.
void report_device_events()
{
    const auto tool = Kokkos::Tools::Experimental::get_callbacks();
    const auto cuda = static_cast<uint32_t>(Kokkos::Tools::Experimental::DeviceType::Cuda) << 24;
    uint64_t id;
    tool.begin_parallel_for("on device", cuda, &id);
    tool.end_parallel_for(id);
    for (const char *name : {"wait for device", "Kokkos::Tools::invoke_kokkosp_callback: Kokkos "
                                                "Profile Tool Fence"}) {
        tool.begin_fence(name, cuda, &id);
        tool.end_fence(id);
    }
}

} // namespace app

int main(int argc, char **argv)
{
    const bool has_device = argc > 1;
    Kokkos::initialize(argc, argv);
    Kokkos::parallel_for("before MPI", 1, app::Unlabelled());
    MPI_Init(&argc, &argv);
    app::run_kernels();
    app::move_data();
    app::overlap_sections();
    if (has_device)
        app::report_device_events();
    MPI_Finalize();
    Kokkos::parallel_for("after MPI", 1, app::Unlabelled());
    Kokkos::finalize();
    return 0;
}
