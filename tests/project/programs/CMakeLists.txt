# An outside project whose MPI calls are all in a shared library. It names MPI before the profiler.
cmake_minimum_required(VERSION 3.21)
project(outside LANGUAGES C)

find_package(pmpiprof 0.1 REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)

add_library(solver SHARED solver.c)
target_link_libraries(solver PUBLIC MPI::MPI_C)
add_executable(driver driver.c)
target_link_options(driver PRIVATE "LINKER:--as-needed")
target_link_libraries(driver PRIVATE solver MPI::MPI_C pmpiprof::pmpiprof)
