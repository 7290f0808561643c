# Finds the MPI that MPI_C_COMPILER names, or else the one on PATH, and sets:
#   PMPIPROF_MPI_NAME     "Open MPI" or "MPICH" (also for the MPIs derived from them), "MPI ABI" for
#                         the standard binary interface of MPI 5, or just "MPI"
#   PMPIPROF_MPI_VERSION  that of the library or the interface, or of the standard for an unknown one
#   PMPIPROF_MPI_TAG      openmpi, mpich, mpiabi or mpi, for the names of files and packages

# FindMPI would take the first mpiexec on PATH, and the other languages' compilers beside that.
if(MPI_C_COMPILER)
  find_program(chosen_mpicc "${MPI_C_COMPILER}" NO_CACHE)
  if(NOT chosen_mpicc)
    message(FATAL_ERROR "MPI_C_COMPILER is ${MPI_C_COMPILER}, which is not a program on PATH")
  endif()
  set(MPI_C_COMPILER "${chosen_mpicc}" CACHE FILEPATH "The compiler of the MPI to build for" FORCE)
  cmake_path(GET chosen_mpicc PARENT_PATH mpi_folder)
  if(chosen_mpicc MATCHES "/mpicc([^/]+)$")
    set(MPI_EXECUTABLE_SUFFIX "${CMAKE_MATCH_1}")
  endif()
  find_program(MPIEXEC_EXECUTABLE NAMES "mpiexec${MPI_EXECUTABLE_SUFFIX}" mpiexec
               PATHS "${mpi_folder}" NO_DEFAULT_PATH)
endif()

find_package(MPI COMPONENTS C)
if(NOT MPI_C_FOUND)
  if(MPI_C_COMPILER OR MPI_EXECUTABLE_SUFFIX OR PMPIPROF_MPI STREQUAL "ON")
    message(FATAL_ERROR "No working MPI was found. Name its compiler with -DMPI_C_COMPILER=PATH, "
                        "or build the viewer alone with -DPMPIPROF_MPI=OFF")
  endif()
  return()
endif()

# FindMPI keeps what it learnt from the first compiler, and would mix the two.
if(PMPIPROF_FIRST_MPICC AND NOT PMPIPROF_FIRST_MPICC STREQUAL MPI_C_COMPILER)
  message(FATAL_ERROR "This build tree is for ${PMPIPROF_FIRST_MPICC}. "
                      "Use another one for ${MPI_C_COMPILER}")
endif()
set(PMPIPROF_FIRST_MPICC "${MPI_C_COMPILER}" CACHE INTERNAL "")

# The probe is read, not run: a cluster's login node may be unable to run MPI programs.
set(probe "${PROJECT_BINARY_DIR}/CMakeFiles/mpi_name")
try_compile(PMPIPROF_MPI_PROBED "${probe}.dir" "${CMAKE_CURRENT_LIST_DIR}/mpi_name.c"
            LINK_LIBRARIES MPI::MPI_C COPY_FILE "${probe}" OUTPUT_VARIABLE probe_output)
if(NOT PMPIPROF_MPI_PROBED)
  message(FATAL_ERROR "A program that includes mpi.h does not compile:\n${probe_output}")
endif()
file(STRINGS "${probe}" identity REGEX "pmpiprof-mpi\\|" LIMIT_COUNT 1)
string(REGEX MATCH "pmpiprof-mpi\\|([^|]*)\\|([^|]*)\\|" identity "${identity}")
set(PMPIPROF_MPI_NAME "${CMAKE_MATCH_1}")
set(PMPIPROF_MPI_VERSION "${CMAKE_MATCH_2}")
string(REPLACE " " "" PMPIPROF_MPI_TAG "${PMPIPROF_MPI_NAME}")
string(TOLOWER "${PMPIPROF_MPI_TAG}" PMPIPROF_MPI_TAG)
