! Operations that have links, on two ranks. Rank 0 pauses for one of them.
program operations
#ifdef F08
  use mpi_f08
#define HANDLE(kind) type(kind)
#else
  use mpi
#define HANDLE(kind) integer
#endif
  implicit none
  HANDLE(MPI_Comm) :: copy
  HANDLE(MPI_Request) :: request
  HANDLE(MPI_Win) :: window
  HANDLE(MPI_File) :: file
  integer :: rank, error, numbers(4), more(4)
  logical :: done

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  numbers = 0
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
  call MPI_Issend(numbers, 1, MPI_INTEGER, 1 - rank, 5, copy, request, error)
  call MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, copy, MPI_STATUS_IGNORE, error)
  call MPI_Recv(more, 1, MPI_INTEGER, 1 - rank, 5, copy, MPI_STATUS_IGNORE, error)
  done = .false.
  do while (.not. done)
    call MPI_Test(request, done, MPI_STATUS_IGNORE, error)
  end do

  if (rank == 0) call MPI_Pcontrol(0)
  call MPI_Barrier(copy, error)
  call MPI_Pcontrol(1)
  call MPI_Bcast(numbers, 1, MPI_INTEGER, 1, copy, error)

  call MPI_Win_create(numbers, 16_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, copy, window, error)
  call MPI_Win_fence(0, window, error)
  call MPI_Win_free(window, error)
  call MPI_File_open(copy, "file", MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file, error)
  call MPI_File_close(file, error)
  call MPI_Finalize(error)
end program
