# A folder that looks like an install of Caliper, and leads to pmpiprof. No search of the real prefix
# reaches it, so it hides no real Caliper. Install.cmake includes this.

set(caliper "${lib}/pmpiprof/caliper")
file(STRINGS libpmpi/include/pmpiprof/compat/caliper/caliper-config.h caliper_version
     REGEX "CALIPER_VERSION")
string(REGEX MATCH "[0-9.]+" caliper_version "${caliper_version}")

configure_file(cmake/caliper.pc.in "${caliper}/lib/pkgconfig/caliper.pc" @ONLY)
configure_file(cmake/caliper-config.cmake.in "${caliper}/share/cmake/caliper/caliper-config.cmake"
               COPYONLY)
write_basic_package_version_file("${caliper}/share/cmake/caliper/caliper-config-version.cmake"
                                 VERSION ${caliper_version} COMPATIBILITY SameMajorVersion)

# The soname is there for a program whose run path has only this folder.
foreach(name libcaliper.so libcaliper-mpi.so ${soname})
  file(CREATE_LINK "../../../${soname}" "${caliper}/lib/${name}" SYMBOLIC)
endforeach()
file(CREATE_LINK "../../${lib_to_include}/pmpiprof/compat" "${caliper}/include" SYMBOLIC)
