folder_sources(sources spool)
if(sources)
  add_library(spool STATIC ${sources})
  target_link_libraries(spool PUBLIC core)
endif()

folder_sources(sources . hdf5 text export)
if(sources)
  add_library(io STATIC ${sources})
  # The C++ runtime is here for its demangler.
  target_link_libraries(io PUBLIC core PkgConfig::Glib PkgConfig::Json HDF5::HDF5
                           PRIVATE PkgConfig::Dw stdc++)
endif()
