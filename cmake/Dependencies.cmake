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

# The library loads PAPI at run time, from where it was found here.
option(PMPIPROF_PAPI "Count PAPI events, if PAPI is found" ON)
if(PMPIPROF_PAPI AND MPI_C_FOUND)
  find_path(PAPI_INCLUDE_DIR papi.h HINTS ENV PAPI_DIR PATH_SUFFIXES include)
  find_library(PAPI_LIBRARY libpapi.so HINTS ENV PAPI_DIR PATH_SUFFIXES lib)
  if(PAPI_INCLUDE_DIR AND PAPI_LIBRARY)
    file(REAL_PATH "${PAPI_LIBRARY}" PAPI_PATH)
  endif()
endif()
