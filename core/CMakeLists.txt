folder_sources(sources . live meter profile sample)
add_library(core STATIC ${sources})
target_link_libraries(core PUBLIC Threads::Threads m ${CMAKE_DL_LIBS} PRIVATE loaded_libraries)
