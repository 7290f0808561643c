! Every procedure of the Fortran module.
program module_test
  use, intrinsic :: iso_fortran_env, only: int64
  use pmpiprof
  implicit none
  character(len=100) :: padded = 'padded', text
  type(pmpiprof_interval) :: interval
  type(pmpiprof_timer) :: timer
  integer :: error

  call pmpiprof_configure('quiet, cpuu   ', error)
  call pmpiprof_error_detail(text)
  print '(i0, 1x, a)', error - PMPIPROF_ERROR_SETTING, trim(text)
  call pmpiprof_region_begin('   ', error)
  call pmpiprof_error_string(error, text)
  print '(i0, 1x, a)', error - PMPIPROF_ERROR_NAME, trim(text)
  call pmpiprof_flush(error=error)
  if (error /= PMPIPROF_ERROR_STATE) error stop 'flush'

  call pmpiprof_timer_init(timer, PMPIPROF_CLOCK_CYCLES)
  call pmpiprof_timer_start(timer)
  call pmpiprof_interval_begin('task', interval)
  call pmpiprof_process_region_begin('phase')
  call pmpiprof_region_begin(padded)
  call pmpiprof_counter_add('cells', 3)
  call pmpiprof_counter_add('cells', 2_int64**40)
  call pmpiprof_region_end('padded and more'(1:6), error)
  if (error /= PMPIPROF_SUCCESS) error stop 'end'
  call pmpiprof_process_region_end('phase')
  call pmpiprof_interval_end(interval)
  call pmpiprof_timer_stop(timer)
  if (.not. pmpiprof_timer_read(timer) > 0) error stop 'timer'

  call pmpiprof_pause()
  call step()
  call pmpiprof_resume()
  call pmpiprof_thread_pause()
  call step()
  call pmpiprof_thread_resume()
  call step()

  call pmpiprof_metadata_set('text', padded)
  call pmpiprof_metadata_set('int', -1)
  call pmpiprof_metadata_set('long', 2_int64**40)
  call pmpiprof_metadata_set('real', 0.5)
  call pmpiprof_metadata_set('double', 0.1d0)
contains
  subroutine step()
    call pmpiprof_loop_begin('steps')
    call pmpiprof_iteration_begin('steps')
    call pmpiprof_iteration_end('steps')
    call pmpiprof_loop_end('steps')
  end subroutine
end program
