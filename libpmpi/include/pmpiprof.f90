! pmpiprof for Fortran: use pmpiprof, and link with -lpmpiprof. pmpiprof.h says what each procedure
! does. Trailing blanks of a name do not count, and `error` is always optional.
!
! The module only declares what the library defines. For another compiler than the one that built
! pmpiprof.mod, compile this file with the program.
module pmpiprof
  use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
  implicit none
  private :: int32, int64, real32, real64, without_name, with_name

  integer(int32), parameter :: PMPIPROF_SUCCESS = 0, PMPIPROF_ERROR_NAME = 1, &
    PMPIPROF_ERROR_NOT_OPEN = 2, PMPIPROF_ERROR_FINALIZED = 3, PMPIPROF_ERROR_LIMIT = 4, &
    PMPIPROF_ERROR_ARGUMENT = 5, PMPIPROF_ERROR_SETTING = 6, PMPIPROF_ERROR_STATE = 7, &
    PMPIPROF_ERROR_SYSTEM = 8
  integer(int32), parameter :: PMPIPROF_CLOCK_WALL = 0, PMPIPROF_CLOCK_CPU = 1, &
    PMPIPROF_CLOCK_THREAD_CPU = 2, PMPIPROF_CLOCK_CYCLES = 3

  type :: pmpiprof_interval
    sequence
    integer(int64) :: id
  end type

  ! Call pmpiprof_timer_init first.
  type :: pmpiprof_timer
    sequence
    integer(int64) :: state(3)
  end type

  abstract interface
    subroutine without_name(error)
      import
      integer(int32), intent(out), optional :: error
    end subroutine

    subroutine with_name(name, error)
      import
      character(len=*), intent(in) :: name
      integer(int32), intent(out), optional :: error
    end subroutine
  end interface

  procedure(with_name) :: pmpiprof_region_begin, pmpiprof_region_end
  procedure(with_name) :: pmpiprof_process_region_begin, pmpiprof_process_region_end
  procedure(with_name) :: pmpiprof_loop_begin, pmpiprof_loop_end
  procedure(with_name) :: pmpiprof_iteration_begin, pmpiprof_iteration_end
  procedure(without_name) :: pmpiprof_pause, pmpiprof_resume
  procedure(without_name) :: pmpiprof_thread_pause, pmpiprof_thread_resume
  procedure(without_name) :: pmpiprof_flush

  interface pmpiprof_counter_add
    subroutine pmpiprof_counter_add_int32(name, amount, error)
      import
      character(len=*), intent(in) :: name
      integer(int32), intent(in) :: amount
      integer(int32), intent(out), optional :: error
    end subroutine

    subroutine pmpiprof_counter_add_int64(name, amount, error)
      import
      character(len=*), intent(in) :: name
      integer(int64), intent(in) :: amount
      integer(int32), intent(out), optional :: error
    end subroutine
  end interface

  interface pmpiprof_metadata_set
    subroutine pmpiprof_metadata_set_string(key, value, error)
      import
      character(len=*), intent(in) :: key, value
      integer(int32), intent(out), optional :: error
    end subroutine

    subroutine pmpiprof_metadata_set_int32(key, value, error)
      import
      character(len=*), intent(in) :: key
      integer(int32), intent(in) :: value
      integer(int32), intent(out), optional :: error
    end subroutine

    subroutine pmpiprof_metadata_set_int64(key, value, error)
      import
      character(len=*), intent(in) :: key
      integer(int64), intent(in) :: value
      integer(int32), intent(out), optional :: error
    end subroutine

    subroutine pmpiprof_metadata_set_real32(key, value, error)
      import
      character(len=*), intent(in) :: key
      real(real32), intent(in) :: value
      integer(int32), intent(out), optional :: error
    end subroutine

    subroutine pmpiprof_metadata_set_real64(key, value, error)
      import
      character(len=*), intent(in) :: key
      real(real64), intent(in) :: value
      integer(int32), intent(out), optional :: error
    end subroutine
  end interface

  interface
    subroutine pmpiprof_interval_begin(name, interval, error)
      import
      character(len=*), intent(in) :: name
      type(pmpiprof_interval), intent(out) :: interval
      integer(int32), intent(out), optional :: error
    end subroutine

    subroutine pmpiprof_interval_end(interval, error)
      import
      type(pmpiprof_interval), intent(in) :: interval
      integer(int32), intent(out), optional :: error
    end subroutine

    subroutine pmpiprof_configure(settings, error)
      import
      character(len=*), intent(in) :: settings
      integer(int32), intent(out), optional :: error
    end subroutine

    subroutine pmpiprof_error_string(code, text)
      import
      integer(int32), intent(in) :: code
      character(len=*), intent(out) :: text
    end subroutine

    subroutine pmpiprof_error_detail(text)
      character(len=*), intent(out) :: text
    end subroutine

    subroutine pmpiprof_timer_init(timer, clock, error)
      import
      type(pmpiprof_timer), intent(out) :: timer
      integer(int32), intent(in) :: clock
      integer(int32), intent(out), optional :: error
    end subroutine

    subroutine pmpiprof_timer_start(timer, error)
      import
      type(pmpiprof_timer), intent(inout) :: timer
      integer(int32), intent(out), optional :: error
    end subroutine

    subroutine pmpiprof_timer_stop(timer, error)
      import
      type(pmpiprof_timer), intent(inout) :: timer
      integer(int32), intent(out), optional :: error
    end subroutine

    function pmpiprof_timer_read(timer)
      import
      type(pmpiprof_timer), intent(in) :: timer
      real(real64) :: pmpiprof_timer_read
    end function
  end interface
end module
