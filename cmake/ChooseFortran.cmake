# Finds a Fortran compiler and the chosen MPI's bindings for it. If both are there, the language is
# enabled, MPI_Fortran_FOUND is true, and MPI::MPI_Fortran is a target.

declare_part(PMPIPROF_FORTRAN "Support Fortran programs")
set(found "")
if(PMPIPROF_FORTRAN)
  include(CheckLanguage)
  check_language(Fortran)
endif()
if(PMPIPROF_FORTRAN AND CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  find_package(MPI QUIET COMPONENTS C Fortran)
  if(MPI_Fortran_FOUND)
    set(found "${CMAKE_Fortran_COMPILER_ID} ${CMAKE_Fortran_COMPILER_VERSION}")
    string(APPEND found ", through ${MPI_Fortran_COMPILER}")
  endif()
endif()
report_part(PMPIPROF_FORTRAN Fortran "${found}" "Fortran programs")
