folder_sources(sources spool)
add_library(spool STATIC ${sources})
target_link_libraries(spool PUBLIC core)

folder_sources(sources . cali hdf5 text tree export)
add_library(io STATIC ${sources})
# The C++ runtime is here for its demangler.
target_link_libraries(io PUBLIC core PkgConfig::Glib HDF5::HDF5
                         PRIVATE PkgConfig::Dw stdc++)

if(TARGET PkgConfig::Otf2)
  folder_sources(sources otf2)
  add_library(otf2_export STATIC ${sources})
  target_link_libraries(otf2_export PUBLIC io PRIVATE PkgConfig::Otf2)
  target_compile_definitions(otf2_export INTERFACE PMPIPROF_OTF2)
endif()
