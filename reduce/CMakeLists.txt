add_library(merge STATIC merge.c map.c overflow.c row_choice.c)
target_link_libraries(merge PUBLIC core)

if(MPI_C_FOUND)
  add_library(exchange STATIC clocks.c delivery.c exchange.c family.c pmpi.c router.c stream.c waiting.c)
  target_link_libraries(exchange PUBLIC merge MPI::MPI_C)
endif()
