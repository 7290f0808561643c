if(MPI_C_FOUND)
  add_subdirectory(launcher)
endif()

# All of h5-report but its tables of views and formats, so that unit tests can link it.
folder_sources(sources viewer viewer/views analysis)
list(FILTER sources EXCLUDE REGEX "/viewer/(main|views/export)\\.c$")
add_library(viewer STATIC ${sources})
target_link_libraries(viewer PUBLIC io spool)

folder_sources(sources recover)
add_library(recover STATIC ${sources})
target_link_libraries(recover PUBLIC viewer merge)
if(TARGET PkgConfig::Hwloc)
  target_link_libraries(recover PRIVATE PkgConfig::Hwloc)
  target_compile_definitions(recover PRIVATE PMPIPROF_HWLOC)
endif()

folder_sources(sources archive)
add_library(archive STATIC ${sources})
target_link_libraries(archive PUBLIC recover)

folder_sources(sources compare)
add_library(compare STATIC ${sources})
target_link_libraries(compare PUBLIC viewer m)

folder_sources(sources query)
add_library(query STATIC ${sources})
target_link_libraries(query PUBLIC viewer PRIVATE PkgConfig::Sqlite)

add_subdirectory(html)

folder_sources(sources fleet)
add_library(fleet STATIC ${sources})
target_link_libraries(fleet PUBLIC html)

add_executable(h5-report viewer/main.c viewer/views/export.c)
target_link_libraries(h5-report PRIVATE archive compare fleet html query recover viewer $<TARGET_NAME_IF_EXISTS:otf2_export>)

set(completion "${PROJECT_BINARY_DIR}/share/bash-completion/completions/h5-report")
configure_file(viewer/completion.bash "${completion}" COPYONLY)
install(FILES "${completion}" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")

# The manual page is made from --help, and a cross-compiled program cannot run here.
if(NOT CMAKE_CROSSCOMPILING)
  set(page "${PROJECT_BINARY_DIR}/share/man/man1/h5-report.1")
  add_custom_command(
    OUTPUT "${page}"
    COMMAND Python3::Interpreter viewer/manual.py $<TARGET_FILE:h5-report> viewer/h5-report.1.in
            "${page}"
    DEPENDS h5-report viewer/manual.py viewer/h5-report.1.in
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
  add_custom_target(viewer-manual ALL DEPENDS "${page}")
endif()

add_subdirectory(manual)
add_subdirectory(python)
