cmake_minimum_required(VERSION 3.21)
project(pmpiprof VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "An MPI profiler that is cheap enough to leave on")

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "The folder for libraries, under the prefix")
include(GNUInstallDirs)
include(BuildSettings)
include(Dependencies)

add_subdirectory(core)
add_subdirectory(reduce)
add_subdirectory(io)
if(MPI_C_FOUND)
  add_subdirectory(libpmpi)
endif()
add_subdirectory(tools)

option(BUILD_TESTING "Build the tests, which need cmocka and pytest" OFF)
if(BUILD_TESTING AND NOT MPI_C_FOUND)
  message(FATAL_ERROR "The tests need an MPI. Name one, or use -DBUILD_TESTING=OFF")
elseif(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

include(Install)
include(Package)
print_parts()
