! MPI-IO on a name that is padded with blanks.
program named
#ifdef F08
  use mpi_f08
  implicit none
  type(MPI_File) :: file
  type(MPI_Request) :: request
#else
  use mpi
  implicit none
  integer :: file, request
#endif
  character(len=40) :: name = "fortran data"
  integer :: error, numbers(25) = 0
  call MPI_Init(error)
  call MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file, error)
  call MPI_File_write(file, numbers, 25, MPI_INTEGER, MPI_STATUS_IGNORE, error)
  call MPI_File_iread_at(file, 0_MPI_OFFSET_KIND, numbers, 5, MPI_INTEGER, request, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  call MPI_File_close(file, error)
  call MPI_File_delete(name, MPI_INFO_NULL, error)
  call MPI_Finalize(error)
end program
