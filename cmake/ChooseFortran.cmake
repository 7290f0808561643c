# Sets fortran_libraries to the chosen MPI's Fortran libraries, whose functions are then wrapped.
# The module for annotations also needs a compiler. If that works with this MPI, the language is
# enabled and MPI_Fortran_FOUND is true.

declare_part(PMPIPROF_FORTRAN "Support Fortran programs")
set(fortran_libraries "")
set(found "")
if(PMPIPROF_FORTRAN)
  # A compiler such as Cray's links MPI by itself.
  list(TRANSFORM CMAKE_C_IMPLICIT_LINK_LIBRARIES PREPEND -l OUTPUT_VARIABLE implicit)
  set(named "")
  if(MPI_Fortran_COMPILER)
    set(named "--mpifort=${MPI_Fortran_COMPILER}")
  endif()
  execute_process(
    COMMAND "${Python3_EXECUTABLE}" -B -m generator.fortran_search "--mpicc=${MPI_C_COMPILER}"
            --folders ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} ${named} -- ${MPI_C_LIBRARIES} ${implicit}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/libpmpi"
    OUTPUT_VARIABLE answer COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^\n]+" fortran_libraries "${answer}")
  set(source "beside its C library")
  if(answer MATCHES "^[^\n]")
    list(POP_FRONT fortran_libraries wrapper)
    set(source "through ${wrapper}")
  endif()
endif()

if(fortran_libraries)
  list(TRANSFORM fortran_libraries REPLACE ".*/" "" OUTPUT_VARIABLE names)
  list(JOIN names " and " found)
  string(APPEND found ", ${source}")
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    find_package(MPI QUIET COMPONENTS C Fortran)
  endif()
  if(MPI_Fortran_FOUND)
    string(APPEND found "; the module for ${CMAKE_Fortran_COMPILER_ID} ${CMAKE_Fortran_COMPILER_VERSION}")
  else()
    string(APPEND found "; no module for annotations, since no Fortran compiler works with this MPI")
  endif()
endif()
report_part(PMPIPROF_FORTRAN Fortran "${found}" "Fortran programs")
