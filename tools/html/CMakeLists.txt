file(GLOB page CONFIGURE_DEPENDS page/*)
add_custom_command(
  OUTPUT page.c
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/embed.py"
          "${CMAKE_CURRENT_SOURCE_DIR}/page" page.c
  DEPENDS embed.py ${page}
  VERBATIM)

folder_sources(sources .)
add_library(html STATIC ${sources} page.c)
target_link_libraries(html PUBLIC compare)
