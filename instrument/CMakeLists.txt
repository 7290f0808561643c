# All but the module's entry points, so that unit tests can link it.
folder_sources(sources . choose)
add_library(instrument STATIC ${sources})
target_include_directories(instrument SYSTEM PUBLIC "${PMPIPROF_ZYDIS_INCLUDE_DIR}")
target_link_libraries(instrument PUBLIC core "${PMPIPROF_ZYDIS_LIBRARY}" "${demangler}")

folder_sources(sources module)
add_library(instrumenter MODULE ${sources})
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/module/exports.map")
set_target_properties(instrumenter PROPERTIES OUTPUT_NAME pmpiprof-instrument
                                              LINK_DEPENDS "${exports}")
target_link_libraries(instrumenter PRIVATE instrument)
# Patched code points into the module, so it is never unloaded.
target_link_options(instrumenter PRIVATE "LINKER:--version-script=${exports}" "LINKER:-z,nodelete"
                    "LINKER:-z,now" "LINKER:--as-needed")
install(TARGETS instrumenter LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
