# A project of its own, which uses an installed pmpiprof:
#   cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build/examples
cmake_minimum_required(VERSION 3.21)
project(pmpiprof_examples LANGUAGES C)

find_package(pmpiprof REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)

add_executable(heat heat.c)
target_link_libraries(heat PRIVATE pmpiprof::pmpiprof MPI::MPI_C m)

add_executable(annotate annotate.c)
target_link_libraries(annotate PRIVATE pmpiprof::pmpiprof MPI::MPI_C)

find_package(Threads REQUIRED)
add_executable(threads threads.c)
target_link_libraries(threads PRIVATE pmpiprof::pmpiprof MPI::MPI_C Threads::Threads)
