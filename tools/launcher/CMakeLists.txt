folder_sources(sources .)
add_executable(launcher ${sources})
set_target_properties(launcher PROPERTIES OUTPUT_NAME pmpiprof)
target_link_libraries(launcher PRIVATE spool)
target_compile_definitions(launcher PRIVATE PMPIPROF_MPI_NAME="${PMPIPROF_MPI_NAME}"
                                            PMPIPROF_MPI_VERSION="${PMPIPROF_MPI_VERSION}")
set_source_files_properties(environment.c PROPERTIES COMPILE_DEFINITIONS HAS_RANGES=${has_ranges})
