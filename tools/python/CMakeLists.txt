# The package is plain Python, so one copy serves every interpreter.
file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" pmpiprof/*.py
     pmpiprof/py.typed pmpiprof/schema.json)
foreach(file IN LISTS files)
  configure_file(${file} "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/python/${file}" COPYONLY)
endforeach()
install(FILES ${files} DESTINATION "${CMAKE_INSTALL_LIBDIR}/python/pmpiprof")
