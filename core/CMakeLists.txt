folder_sources(sources . *)
add_library(core STATIC ${sources})
# sqrt is then an instruction, and the library brings no libm into a process.
target_compile_options(core PRIVATE -fno-math-errno)
target_link_libraries(core PUBLIC Threads::Threads m ${CMAKE_DL_LIBS} PRIVATE loaded_libraries)
set_source_files_properties(instrumenter.c PROPERTIES
                            COMPILE_DEFINITIONS "PMPIPROF_NO_INSTRUMENTER=\"${no_instrumenter}\"")
