# How every target is compiled, and where it is put.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the shape of an install, so its programs find each other in the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH lib_to_bin "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_BINDIR}")
cmake_path(SET CMAKE_LIBRARY_OUTPUT_DIRECTORY NORMALIZE "${PROJECT_BINARY_DIR}/bin/${bin_to_lib}")
add_compile_definitions(PMPIPROF_BIN_TO_LIB="${bin_to_lib}" PMPIPROF_LIB_TO_BIN="${lib_to_bin}")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/man/man1")
# On a cluster, MPI and HDF5 are in folders that the dynamic linker does not search.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON CACHE BOOL "Remember where the libraries were found")

include_directories("${PROJECT_SOURCE_DIR}")
add_compile_definitions(_GNU_SOURCE PMPIPROF_VERSION="${PROJECT_VERSION}")
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wstrict-prototypes;-Wvla>")

# The C files of the given folders, so that a new file needs no line here.
function(folder_sources result)
  list(TRANSFORM ARGN APPEND "/*.c" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()
