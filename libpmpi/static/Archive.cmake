# libpmpiprof.a, from the shared library's objects. This folder's files replace those of binding/
# that look for MPI at run time.

folder_sources(own static)
add_library(static_binding OBJECT ${own} "${generated}/direct.c" "${generated}/direct_fortran.c")
target_include_directories(static_binding PRIVATE "${PROJECT_BINARY_DIR}")
target_link_libraries(static_binding PRIVATE core MPI::MPI_C)
add_dependencies(static_binding pmpiprof)

set(objects "$<TARGET_OBJECTS:pmpiprof>;$<TARGET_OBJECTS:static_binding>")
set(of_wrappers "/generated/(hot|other)[.]c[.]o$")
set(of_fortran "/generated/(direct_)?fortran[.]c[.]o$")
set(replaced "/binding/(choice|library|route)[.]c[.]o$")
set(archive "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libpmpiprof-${PMPIPROF_MPI_TAG}.a")
add_custom_command(
  OUTPUT "${archive}"
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_LIST_DIR}/archive.py" --output "${archive}"
          --linker "${CMAKE_LINKER}" --readelf "${CMAKE_READELF}" --objcopy "${CMAKE_OBJCOPY}"
          --ar "${CMAKE_AR}" --names "${generated}/direct.txt"
          --wrappers "$<FILTER:${objects},INCLUDE,${of_wrappers}>"
          --fortran "$<FILTER:${objects},INCLUDE,${of_fortran}>"
          --rest "$<FILTER:${objects},EXCLUDE,${of_wrappers}|${of_fortran}|${replaced}>"
          $<TARGET_FILE:exchange> $<TARGET_FILE:merge> $<TARGET_FILE:spool> $<TARGET_FILE:core>
  DEPENDS "${CMAKE_CURRENT_LIST_DIR}/archive.py" pmpiprof static_binding
          $<TARGET_OBJECTS:static_binding>
  COMMENT "Making the static library"
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(pmpiprof-static ALL DEPENDS "${archive}")
