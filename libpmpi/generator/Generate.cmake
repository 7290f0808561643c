# Runs the generator into the folder `generated`, and lists its files in `generated_sources`.

# Off by default: C programs are free to have an mpi_send of their own, and some do.
option(PMPIPROF_FORTRAN_BARE_NAMES "Wrap Fortran names that have no underscore too" OFF)

# What the compiler sees in mpi.h, and a library whose dependencies are those of an MPI program.
set(probe "${CMAKE_CURRENT_BINARY_DIR}/probe.c")
file(CONFIGURE OUTPUT "${probe}" CONTENT "#include <mpi.h>\n")
add_library(mpi_declarations OBJECT "${probe}")
target_compile_options(mpi_declarations PRIVATE -E -P)
target_link_libraries(mpi_declarations PRIVATE MPI::MPI_C)
add_library(mpi_definitions MODULE "${probe}")
target_link_options(mpi_definitions PRIVATE "LINKER:--no-as-needed")
target_link_libraries(mpi_definitions PRIVATE MPI::MPI_C)
set_target_properties(mpi_definitions PROPERTIES LIBRARY_OUTPUT_DIRECTORY .)
set_target_properties(mpi_declarations mpi_definitions PROPERTIES EXPORT_COMPILE_COMMANDS OFF
                      INTERPROCEDURAL_OPTIMIZATION OFF)

set(generated_sources "${generated}/hot.c" "${generated}/other.c" "${generated}/fortran.c"
                      "${generated}/rows.h")
# Open MPI still defines the functions that MPI 3 removed, and old programs call them.
set(all_declarations OMPI_OMIT_MPI1_COMPAT_DECLS=0)
target_compile_definitions(mpi_declarations PRIVATE ${all_declarations})
set_source_files_properties(${generated_sources} PROPERTIES COMPILE_DEFINITIONS ${all_declarations})
# Pairing counters into vectors only adds moves, and keeps a wrapper's state on the stack.
set_source_files_properties("${generated}/hot.c" PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
# Outside hot.c, a thousand wrappers share one copy of the recorder's inline functions.
set_source_files_properties("${generated}/other.c" "${generated}/fortran.c"
                            PROPERTIES COMPILE_OPTIONS "-O1;-g1;-fno-inline")

file(GLOB generator CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/*.py")
add_custom_command(
  OUTPUT ${generated_sources} "${generated}/direct.c" "${generated}/direct_fortran.c"
         "${generated}/direct.txt"
  COMMAND Python3::Interpreter -B -m generator --header $<TARGET_OBJECTS:mpi_declarations>
          --probe $<TARGET_FILE:mpi_definitions> --output "${generated}"
          --linked ${MPI_C_LIBRARIES} --fortran ${fortran_libraries}
          $<$<BOOL:${PMPIPROF_FORTRAN_BARE_NAMES}>:--bare-names>
  DEPENDS ${generator} mpi_declarations $<TARGET_OBJECTS:mpi_declarations> mpi_definitions
  WORKING_DIRECTORY "${CMAKE_CURRENT_LIST_DIR}/.."
  COMMENT "Generating the MPI wrappers"
  COMMAND_EXPAND_LISTS VERBATIM)
