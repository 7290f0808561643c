# The wrappers are generated from what this MPI declares and defines.
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
include(generator/Generate.cmake)

folder_sources(sources . *)
if(NOT PMPIPROF_FORTRAN)
  list(FILTER sources EXCLUDE REGEX "/fortran/[^/]*$")
endif()
add_library(pmpiprof SHARED ${sources} ${generated_sources})
target_include_directories(pmpiprof PRIVATE "${PROJECT_BINARY_DIR}"
                                    PUBLIC "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>")
target_compile_options(pmpiprof PRIVATE -fno-plt)
target_link_libraries(pmpiprof PRIVATE exchange merge spool core MPI::MPI_C ${CMAKE_DL_LIBS})
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# Threads and exit handlers point into the library, so it is never unloaded.
target_link_options(pmpiprof PRIVATE "LINKER:--version-script=${exports}" "LINKER:-z,nodelete"
                    "LINKER:--as-needed")
# Binding a name on its first use takes 3 KiB or more of the caller's stack.
target_link_options(pmpiprof PRIVATE "LINKER:-z,now")
set_target_properties(pmpiprof PROPERTIES LINK_DEPENDS "${exports}")

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" include/*)
foreach(header IN LISTS headers)
  configure_file("${header}" "${PROJECT_BINARY_DIR}/${header}" COPYONLY)
endforeach()

# The module has no code, so only its .mod is kept.
if(MPI_Fortran_FOUND)
  add_library(fortran_module OBJECT include/pmpiprof.f90)
  set_target_properties(fortran_module PROPERTIES
                        Fortran_MODULE_DIRECTORY "${PROJECT_BINARY_DIR}/include")
  add_dependencies(pmpiprof fortran_module)
endif()
