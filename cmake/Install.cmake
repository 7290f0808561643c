# What an install holds. Its files find each other by relative paths, so that it can be moved.

install(TARGETS h5-report)
install(DIRECTORY "${PROJECT_BINARY_DIR}/share/man/" TYPE MAN)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(NOT MPI_C_FOUND)
  return()
endif()

# The soname names the MPI, so that a program never loads the library that is for another one.
set_target_properties(pmpiprof PROPERTIES VERSION ${PROJECT_VERSION}-${PMPIPROF_MPI_TAG}
                                          SOVERSION ${PROJECT_VERSION_MAJOR}-${PMPIPROF_MPI_TAG})
install(TARGETS pmpiprof launcher)
install(DIRECTORY "${PROJECT_BINARY_DIR}/include/" TYPE INCLUDE)
install(DIRECTORY examples TYPE DOC PATTERN run EXCLUDE)

# These work in the build tree too.
include(CMakePackageConfigHelpers)
file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set(soname libpmpiprof.so.${PROJECT_VERSION_MAJOR}-${PMPIPROF_MPI_TAG})
set(lib "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
configure_file(cmake/pmpiprof.pc.in "${lib}/pkgconfig/pmpiprof.pc" @ONLY)
configure_file(cmake/pmpiprofConfig.cmake.in "${lib}/cmake/pmpiprof/pmpiprofConfig.cmake" @ONLY)
write_basic_package_version_file("${lib}/cmake/pmpiprof/pmpiprofConfigVersion.cmake"
                                 COMPATIBILITY SameMajorVersion)
install(DIRECTORY "${lib}/pkgconfig" "${lib}/cmake" TYPE LIB)
include(CaliperPrefix)
