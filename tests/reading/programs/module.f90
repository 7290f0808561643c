! Calls MPI from a procedure of a module.
module grid
    use mpi
    implicit none
contains
    subroutine meet()
        integer :: error
        call MPI_Barrier(MPI_COMM_WORLD, error)
    end subroutine
end module

program main
    use grid
    implicit none
    integer :: error
    call MPI_Init(error)
    call meet()
    call MPI_Finalize(error)
end program
