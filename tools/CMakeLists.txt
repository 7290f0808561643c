if(MPI_C_FOUND)
  add_subdirectory(launcher)
endif()
