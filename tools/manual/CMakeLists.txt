# Writes the settings table into the manual. The program is not installed.
add_executable(settings-manual settings_manual.c)
set_target_properties(settings-manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
target_link_libraries(settings-manual PRIVATE core PkgConfig::Glib)

add_custom_target(update-docs
  COMMAND settings-manual docs/settings.md docs/settings.md
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")

# A cross-compiled program cannot run here.
if(MPI_C_FOUND AND NOT CMAKE_CROSSCOMPILING)
  set(source "${PROJECT_SOURCE_DIR}/tools/launcher/pmpiprof.1.in")
  set(page "${PROJECT_BINARY_DIR}/share/man/man1/pmpiprof.1")
  add_custom_command(OUTPUT "${page}" COMMAND settings-manual "${source}" "${page}"
                     DEPENDS settings-manual "${source}" VERBATIM)
  add_custom_target(manual ALL DEPENDS "${page}")
endif()
