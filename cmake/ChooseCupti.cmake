# Finds the headers of CUPTI 12 or 13. Either serves both at run time, and nothing is linked. Sets
# `cupti_includes`, and `cupti_folder`, which is one of the places where the library is sought then.
# FindCUDAToolkit would insist on nvcc.

declare_part(PMPIPROF_CUPTI "Use CUPTI, for CUDA")
set(found "")
if(PMPIPROF_CUPTI)
  set(target "targets/${CMAKE_SYSTEM_PROCESSOR}-linux")
  set(places HINTS ENV CUPTI_DIR ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda)
  set(headers PATH_SUFFIXES include extras/CUPTI/include ${target}/include)
  find_path(PMPIPROF_CUPTI_INCLUDE_DIR cupti_version.h ${places} ${headers})
  find_path(PMPIPROF_CUDA_INCLUDE_DIR crt/host_defines.h ${places} ${headers})
  find_library(PMPIPROF_CUPTI_LIBRARY NAMES libcupti.so libcupti.so.13 libcupti.so.12 NAMES_PER_DIR
               ${places} PATH_SUFFIXES lib64 lib extras/CUPTI/lib64 ${target}/lib)
endif()
if(PMPIPROF_CUPTI AND PMPIPROF_CUPTI_INCLUDE_DIR AND PMPIPROF_CUPTI_LIBRARY
   AND EXISTS "${PMPIPROF_CUDA_INCLUDE_DIR}/cuda.h")
  file(STRINGS "${PMPIPROF_CUDA_INCLUDE_DIR}/cuda.h" line REGEX "^#define CUDA_VERSION ")
  if(line MATCHES " (1[23])[0-9][0-9][0-9]$")
    set(found "${CMAKE_MATCH_1}, from ${PMPIPROF_CUPTI_INCLUDE_DIR}")
    set(cupti_includes "${PMPIPROF_CUPTI_INCLUDE_DIR}" "${PMPIPROF_CUDA_INCLUDE_DIR}")
    list(REMOVE_ITEM cupti_includes ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES})
    cmake_path(GET PMPIPROF_CUPTI_LIBRARY PARENT_PATH cupti_folder)
  endif()
endif()
report_part(PMPIPROF_CUPTI CUPTI "${found}" "CUDA")
