! Starts MPI in one language and ends it in the other. An argument says that C starts it.
program languages
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
  interface
    integer(c_int) function c_init(count, words) bind(c, name="MPI_Init")
      import
      type(c_ptr), value :: count, words
    end function
    integer(c_int) function c_finalize() bind(c, name="MPI_Finalize")
      import
    end function
  end interface

  if (command_argument_count() > 0) then
    if (c_init(c_null_ptr, c_null_ptr) /= 0) stop 90
    call MPI_Barrier(MPI_COMM_WORLD)
    call MPI_Finalize()
  else
    call MPI_Init()
    call MPI_Barrier(MPI_COMM_WORLD)
    if (c_finalize() /= 0) stop 91
  end if
end program
