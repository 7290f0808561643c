folder_sources(sources .)
add_executable(launcher ${sources})
set_target_properties(launcher PROPERTIES OUTPUT_NAME pmpiprof)
target_link_libraries(launcher PRIVATE spool)
target_compile_definitions(launcher PRIVATE PMPIPROF_MPI_NAME="${PMPIPROF_MPI_NAME}"
                                            PMPIPROF_MPI_VERSION="${PMPIPROF_MPI_VERSION}")
