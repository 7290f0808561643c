# Writes the source's tables into the manual and the Python package. The program is not installed.
folder_sources(sources .)
add_executable(write-manual ${sources})
set_target_properties(write-manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
target_link_libraries(write-manual PRIVATE io)

add_custom_target(update-docs
  COMMAND write-manual docs/settings.md docs/settings.md
  COMMAND write-manual docs/file-format.md docs/file-format.md
  COMMAND write-manual docs/query.md docs/query.md
  COMMAND write-manual > tools/python/pmpiprof/schema.json
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")

# A cross-compiled program cannot run here.
if(MPI_C_FOUND AND NOT CMAKE_CROSSCOMPILING)
  set(source "${PROJECT_SOURCE_DIR}/tools/launcher/pmpiprof.1.in")
  set(page "${PROJECT_BINARY_DIR}/share/man/man1/pmpiprof.1")
  add_custom_command(OUTPUT "${page}" COMMAND write-manual "${source}" "${page}"
                     DEPENDS write-manual "${source}" VERBATIM)
  add_custom_target(manual ALL DEPENDS "${page}")
endif()
