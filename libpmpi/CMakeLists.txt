# The wrappers are generated from what this MPI declares and defines.
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
include(generator/Generate.cmake)

folder_sources(sources . *)
folder_sources(for_archive static)
list(REMOVE_ITEM sources ${for_archive})
if(NOT has_ranges)
  list(FILTER sources EXCLUDE REGEX "/ranges/(nvtx|roctx)\\.c$")
endif()
set_source_files_properties(ranges/attach.c PROPERTIES COMPILE_DEFINITIONS HAS_RANGES=${has_ranges})
set_source_files_properties(forward/itt.c PROPERTIES COMPILE_DEFINITIONS HAS_ITT=${has_itt})
folder_sources(for_cupti cupti)
if(cupti_folder)
  list(TRANSFORM cupti_includes PREPEND -isystem OUTPUT_VARIABLE options)
  set_source_files_properties(${for_cupti} cuda/attach.c PROPERTIES COMPILE_OPTIONS "${options}"
                              COMPILE_DEFINITIONS PMPIPROF_CUPTI_FOLDER="${cupti_folder}")
else()
  list(REMOVE_ITEM sources ${for_cupti})
endif()
add_library(pmpiprof SHARED ${sources} ${generated_sources})
target_include_directories(pmpiprof PRIVATE "${PROJECT_BINARY_DIR}"
                                    PUBLIC "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>")
target_compile_options(pmpiprof PRIVATE -fno-plt)
string(REPLACE "Open MPI " "Open MPI v" built_for "${PMPIPROF_MPI_NAME} ${PMPIPROF_MPI_VERSION}")
target_compile_definitions(pmpiprof PRIVATE PMPIPROF_MPI="${built_for}")
set_source_files_properties(job/linkage.c PROPERTIES COMPILE_DEFINITIONS
                            PMPIPROF_BUILT_FOR="${PMPIPROF_MPI_NAME} ${PMPIPROF_MPI_VERSION}")
# One of its functions must end in a jump, in every kind of build.
set_source_files_properties(binding/tools.c PROPERTIES COMPILE_OPTIONS -O2)
# MPI lends its headers and its folder. No symbol is taken from it, so the linker drops it.
target_link_libraries(pmpiprof PRIVATE exchange merge spool core MPI::MPI_C ${CMAKE_DL_LIBS})
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# Threads and exit handlers point into the library, so it is never unloaded.
target_link_options(pmpiprof PRIVATE "LINKER:--version-script=${exports}" "LINKER:-z,nodelete"
                    "LINKER:--as-needed")
# Binding a name on its first use takes 3 KiB or more of the caller's stack.
target_link_options(pmpiprof PRIVATE "LINKER:-z,now")
set_target_properties(pmpiprof PROPERTIES LINK_DEPENDS "${exports}")

if(has_static)
  include(static/Archive.cmake)
endif()

# ITT's library is static, and would add its many relocations to the start of every job.
if(has_itt)
  add_library(pmpiprof-itt MODULE forward/itt/module.c)
  target_include_directories(pmpiprof-itt SYSTEM PRIVATE "${PMPIPROF_ITT_INCLUDE_DIR}")
  target_link_libraries(pmpiprof-itt PRIVATE "${PMPIPROF_ITT_LIBRARY}" Threads::Threads
                                             ${CMAKE_DL_LIBS})
  target_link_options(pmpiprof-itt PRIVATE "LINKER:--exclude-libs,ALL" "LINKER:--no-as-needed")
  add_dependencies(pmpiprof pmpiprof-itt)
  install(TARGETS pmpiprof-itt LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()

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
