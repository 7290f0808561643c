# `cpack` makes a Debian package, and `cpack --config CPackSourceConfig.cmake` a source archive.

# Each MPI has its own package and prefix. Debian's alternatives link one of them into /usr.
if(MPI_C_FOUND)
  set(flavour ${PMPIPROF_MPI_TAG})
  set(contents "the profiler for ${PMPIPROF_MPI_NAME}, its launcher pmpiprof and its viewer")
else()
  set(flavour viewer)
  set(contents "only the viewer")
endif()
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME pmpiprof-${flavour})
set(CPACK_PACKAGE_CONTACT "The pmpiprof maintainers" CACHE STRING "Who answers for the package")
set(CPACK_PACKAGE_DESCRIPTION
    "pmpiprof tells the owner of an MPI job where its time went.\nThis package has ${contents} h5-report.")
set(CPACK_PACKAGING_INSTALL_PREFIX /usr/lib/pmpiprof/${flavour})
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The library opens MPI's for a program whose linker dropped it, which shlibdeps cannot see.
if(MPI_C_LIBRARIES)
  list(GET MPI_C_LIBRARIES 0 mpi_library)
  file(REAL_PATH "${mpi_library}" mpi_library)
  execute_process(COMMAND dpkg-query --search "${mpi_library}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" CPACK_DEBIAN_PACKAGE_DEPENDS "${owner} ")
  string(STRIP "${CPACK_DEBIAN_PACKAGE_DEPENDS}" CPACK_DEBIAN_PACKAGE_DEPENDS)
endif()
# The order of Debian's own alternatives for mpirun.
set(priority 10)
if(flavour STREQUAL "openmpi")
  set(priority 50)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openmpi-bin")
elseif(flavour STREQUAL "mpich")
  set(priority 40)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mpich")
endif()
foreach(script postinst prerm)
  configure_file(cmake/debian/${script} debian/${script} @ONLY)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${PROJECT_BINARY_DIR}/debian/${script}")
endforeach()

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME pmpiprof-${PROJECT_VERSION})
string(REGEX REPLACE "[][+.*?()^$|]" "\\\\\\0" top "${PROJECT_SOURCE_DIR}")
string(REGEX REPLACE "[][+.*?()^$|]" "\\\\\\0" this_build "${PROJECT_BINARY_DIR}")
set(CPACK_SOURCE_IGNORE_FILES "^${top}/(\\.git$|\\.git/|build/|pmpiprof-[^/]*/)" "^${this_build}/"
                              "/__pycache__/" "/\\.(mypy|pytest)_cache/")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
# The archive would otherwise hold its files under the package's prefix.
file(APPEND "${PROJECT_BINARY_DIR}/CPackSourceConfig.cmake" "unset(CPACK_PACKAGING_INSTALL_PREFIX)\n")
