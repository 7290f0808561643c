include(OptionalParts)
find_package(Threads REQUIRED)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

declare_part(PMPIPROF_MPI "Build the library and the launcher, not just the viewer")
if(PMPIPROF_MPI)
  include(ChooseMpi)
endif()
if(MPI_C_FOUND)
  set(found "${PMPIPROF_MPI_NAME} ${PMPIPROF_MPI_VERSION}, through ${MPI_C_COMPILER}")
else()
  set(found "")
endif()
report_part(PMPIPROF_MPI MPI "${found}" "the library and the launcher; h5-report is built alone")

if(MPI_C_FOUND)
  find_loaded_library(PMPIPROF_PAPI PAPI papi.h papi "hardware counters")
  find_loaded_library(PMPIPROF_LIBUNWIND libunwind libunwind.h unwind "call paths and samples"
                      SINCE 1.3 DECLARES unw_set_cache_size)
  include(ChooseCupti)
  include(ChooseFortran)
  include(OtherTools)

  declare_part(PMPIPROF_STATIC "Build libpmpiprof.a, for a static MPI")
  set(has_static "")
  # It is made by linking objects, which must hold machine code and need no other runtime.
  if(PMPIPROF_STATIC AND CMAKE_READELF AND CMAKE_OBJCOPY AND NOT CMAKE_INTERPROCEDURAL_OPTIMIZATION
     AND NOT CMAKE_C_FLAGS MATCHES "-flto|-fsanitize")
    set(has_static "through ${CMAKE_LINKER}")
  endif()
  report_part(PMPIPROF_STATIC libpmpiprof.a "${has_static}"
              "a static MPI, and needs binutils and a build without -flto")
endif()
include(ChooseZydis)

# For h5-report alone: none of these is loaded into the user's program.
find_package(HDF5 1.10.5 REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Dw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(Glib REQUIRED IMPORTED_TARGET glib-2.0>=2.56)
# With a newer GLib too, a call to anything that 2.56 lacks is a warning.
target_compile_definitions(PkgConfig::Glib INTERFACE GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56
                                                     GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56)
pkg_check_modules(Sqlite REQUIRED IMPORTED_TARGET sqlite3>=3.26)

find_linked_library(PMPIPROF_HWLOC hwloc Hwloc hwloc>=2.1 "the host's topology")
find_linked_library(PMPIPROF_OTF2 libotf2 Otf2 otf2>=3.0 "exports to OTF2")
