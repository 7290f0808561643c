find_package(Threads REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# For h5-report alone: none of these is loaded into the user's program.
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Dw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(Glib REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(Json REQUIRED IMPORTED_TARGET json-c)
