if(MPI_C_FOUND)
  add_subdirectory(launcher)
endif()

# All of h5-report but its table of views, so that unit tests can link it.
folder_sources(sources viewer viewer/views analysis)
list(FILTER sources EXCLUDE REGEX "/viewer/main\\.c$")
add_library(viewer STATIC ${sources})
target_link_libraries(viewer PUBLIC io spool)

folder_sources(sources recover)
add_library(recover STATIC ${sources})
target_link_libraries(recover PUBLIC viewer merge)

folder_sources(sources compare)
add_library(compare STATIC ${sources})
target_link_libraries(compare PUBLIC viewer m)

folder_sources(sources query)
add_library(query STATIC ${sources})
target_link_libraries(query PUBLIC viewer PRIVATE PkgConfig::Sqlite)

add_executable(h5-report viewer/main.c)
target_link_libraries(h5-report PRIVATE compare query recover viewer)

add_subdirectory(manual)
add_subdirectory(python)
