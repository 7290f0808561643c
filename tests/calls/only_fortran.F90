! Starts MPI in Fortran. Linked to the profiler, it needs nothing from MPI's own Fortran library.
program only_fortran
#ifdef F08
  use mpi_f08
#else
  use mpi
#endif
  implicit none
  integer :: error, provided, total(1)

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, error)
  total = 21
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  print '(i0)', total(1)
  call MPI_Finalize(error)
end program
