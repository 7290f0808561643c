folder_sources(sources . *)
add_library(core STATIC ${sources})
# sqrt is then an instruction, and the library brings no libm into a process.
target_compile_options(core PRIVATE -fno-math-errno)
target_link_libraries(core PUBLIC Threads::Threads m ${CMAKE_DL_LIBS} PRIVATE loaded_libraries)
set_source_files_properties(instrumenter.c PROPERTIES
                            COMPILE_DEFINITIONS "PMPIPROF_NO_INSTRUMENTER=\"${no_instrumenter}\"")
# This runs between a patched function and its caller, with their vector registers unsaved.
# For GCC 8, no header that it includes may define a function that returns a double.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(event/patched_quickly.c PROPERTIES COMPILE_OPTIONS
    "-O2;-mgeneral-regs-only;-fno-sanitize=all;-fno-stack-protector")
endif()
