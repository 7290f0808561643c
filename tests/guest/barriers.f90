! Three barriers, for a tool to count.
program barriers
  use mpi
  implicit none
  integer :: error, i
  call mpi_init(error)
  do i = 1, 3
    call mpi_barrier(mpi_comm_world, error)
  end do
  call mpi_finalize(error)
end program
