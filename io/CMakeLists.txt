folder_sources(sources spool)
add_library(spool STATIC ${sources})
target_link_libraries(spool PUBLIC core)

folder_sources(sources . hdf5 text tree export)
add_library(io STATIC ${sources})
# The C++ runtime is here for its demangler.
target_link_libraries(io PUBLIC core PkgConfig::Glib HDF5::HDF5
                         PRIVATE PkgConfig::Dw stdc++)
