folder_sources(sources . live profile)
add_library(core STATIC ${sources})
target_link_libraries(core PUBLIC Threads::Threads m)
