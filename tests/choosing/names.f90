! Procedures in a module and outside one. It is only listed, and never run.
module Ocean
  integer, volatile :: sink
contains
  subroutine Advect()
    sink = 1
    call Inner()
  contains
    subroutine Inner()
      sink = 3
    end subroutine
  end subroutine
end module

subroutine Old_Style()
  use Ocean
  sink = 2
end subroutine

program names
end program
