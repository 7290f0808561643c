find_package(Threads REQUIRED)

set(PMPIPROF_MPI AUTO CACHE STRING "Build the library and the launcher: ON, OFF or AUTO")
if(PMPIPROF_MPI)
  include(ChooseMpi)
endif()
if(MPI_C_FOUND OR BUILD_TESTING)
  find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
endif()

# For h5-report alone: none of these is loaded into the user's program.
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Dw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(Glib REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(Json REQUIRED IMPORTED_TARGET json-c)
