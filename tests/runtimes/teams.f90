! Fortran has lock routines of its own.
program teams
  use mpi
  use omp_lib
  implicit none
  integer(omp_lock_kind) :: lock
  integer :: error, total
  logical :: has_come, is_seen
  double precision :: start

  call MPI_Init(error)
  call omp_init_lock(lock)
  total = 0
  has_come = .false.
  !$omp parallel num_threads(2) private(start, is_seen) ! the team
  if (omp_get_thread_num() == 0) call omp_set_lock(lock)
  !$omp barrier
  if (omp_get_thread_num() == 1) then
    !$omp atomic write
    has_come = .true.
    call omp_set_lock(lock) ! the lock
  end if
  is_seen = .false.
  do while (.not. is_seen)
    !$omp atomic read
    is_seen = has_come
  end do
  start = omp_get_wtime()
  do while (omp_get_thread_num() == 0 .and. omp_get_wtime() < start + 0.2)
  end do
  total = total + 1
  call omp_unset_lock(lock)
  !$omp end parallel
  if (total /= 2) error stop
  call MPI_Finalize(error)
end program
