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
install(TARGETS pmpiprof LIBRARY NAMELINK_SKIP)
install(TARGETS launcher)
install(DIRECTORY "${PROJECT_BINARY_DIR}/include/" TYPE INCLUDE)
install(DIRECTORY examples TYPE DOC PATTERN run EXCLUDE)

# These work in the build tree too.
include(CMakePackageConfigHelpers)
file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set(soname libpmpiprof.so.${PROJECT_VERSION_MAJOR}-${PMPIPROF_MPI_TAG})
set(lib "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")

# Writes the files for linking to the library `link_name`, with the CMake package in `package`.
# Gives their paths under lib.
function(describe_library result link_name package)
  set(files pkgconfig/${link_name}.pc ${package}/pmpiprofConfig.cmake
            ${package}/pmpiprofConfigVersion.cmake)
  configure_file(cmake/pmpiprof.pc.in "${lib}/pkgconfig/${link_name}.pc" @ONLY)
  configure_file(cmake/pmpiprofConfig.cmake.in "${lib}/${package}/pmpiprofConfig.cmake" @ONLY)
  write_basic_package_version_file("${lib}/${package}/pmpiprofConfigVersion.cmake"
                                   COMPATIBILITY SameMajorVersion)
  if(has_static)
    configure_file(cmake/pmpiprof-static.pc.in "${lib}/pkgconfig/${link_name}-static.pc" @ONLY)
    list(APPEND files pkgconfig/${link_name}-static.pc lib${link_name}.a)
  endif()
  set(${result} ${files} lib${link_name}.so PARENT_SCOPE)
endfunction()

# Builds for several MPIs can share a prefix. Each has names with its MPI in them.
set(own_name pmpiprof-${PMPIPROF_MPI_TAG})
file(MAKE_DIRECTORY "${lib}")
file(CREATE_LINK ${soname} "${lib}/lib${own_name}.so" SYMBOLIC)
describe_library(own_files ${own_name} pmpiprof/${PMPIPROF_MPI_TAG})
foreach(file IN LISTS own_files)
  cmake_path(GET file PARENT_PATH folder)
  install(FILES "${lib}/${file}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/${folder}")
endforeach()

# The plain names stay with the MPI that has them, so that adding a build changes nothing for those
# who link or preload them.
if(has_static)
  file(CREATE_LINK lib${own_name}.a "${lib}/libpmpiprof.a" SYMBOLIC)
endif()
describe_library(plain_files pmpiprof cmake/pmpiprof)
list(APPEND plain_files pmpiprof/caliper)
configure_file(cmake/InstallPlainNames.cmake.in InstallPlainNames.cmake @ONLY)
install(SCRIPT "${PROJECT_BINARY_DIR}/InstallPlainNames.cmake")
include(CaliperPrefix)
