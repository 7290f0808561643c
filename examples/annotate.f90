! Regions, a loop and a counter in Fortran.
!
!   mpif90 -IPREFIX/include annotate.f90 -o annotate -lpmpiprof
!   PMPIPROF_OUTPUT=run1 mpirun -n 2 ./annotate && h5-report counters run1
program annotate
  use mpi
  use pmpiprof
  implicit none
  integer, parameter :: steps = 10, cells = 10000
  double precision :: field(cells), total
  integer :: step, ierror

  call MPI_Init(ierror)
  call pmpiprof_metadata_set('steps', steps)
  field = 1

  call pmpiprof_loop_begin('steps')
  do step = 1, steps
    call pmpiprof_iteration_begin('steps')
    call pmpiprof_region_begin('relax')
    field(2:cells - 1) = (field(1:cells - 2) + field(3:cells)) / 2
    call pmpiprof_counter_add('cells', cells)
    call pmpiprof_region_end('relax')
    call MPI_Allreduce(sum(field), total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, ierror)
  end do
  call pmpiprof_loop_end('steps')

  call MPI_Finalize(ierror)
end program
