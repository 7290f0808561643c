# A project of its own, which uses an installed pmpiprof:
#   cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build/examples
cmake_minimum_required(VERSION 3.21)
set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Optimised, with the lines that reports show")
project(pmpiprof_examples LANGUAGES C)

find_package(pmpiprof REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)

add_executable(heat heat.c)
target_link_libraries(heat PRIVATE pmpiprof::pmpiprof MPI::MPI_C m)

foreach(name annotate checkpoint gather mesh pipeline ring)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE pmpiprof::pmpiprof MPI::MPI_C)
endforeach()

find_package(Threads REQUIRED)
add_executable(threads threads.c)
target_link_libraries(threads PRIVATE pmpiprof::pmpiprof MPI::MPI_C Threads::Threads)

# Name a Kokkos with -DKokkos_ROOT=PREFIX. The stencil has no markers: it is linked to be profiled.
if(DEFINED Kokkos_ROOT)
  enable_language(CXX)
  find_package(Kokkos REQUIRED)
  add_executable(stencil stencil.cpp)
  target_compile_definitions(stencil PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(stencil PRIVATE pmpiprof::pmpiprof MPI::MPI_C Kokkos::kokkos)
endif()
