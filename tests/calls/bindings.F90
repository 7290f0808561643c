! Each kind of row, through mpif.h (-DMPIF), use mpi (-DMODULE) or use mpi_f08 (-DF08). Two ranks.
! It calls no unwrapped function of MPI's Fortran library, so a linker may drop that library.
#ifdef F08
#define HANDLE(kind) type(kind)
#define STATUS(name) type(MPI_Status) :: name
#define TAG_OF(status) status%MPI_TAG
#define NO_ERROR
#else
#define HANDLE(kind) integer
#define STATUS(name) integer :: name(MPI_STATUS_SIZE)
#define TAG_OF(status) status(MPI_TAG)
#define NO_ERROR , error
#endif

subroutine communicate(rank) bind(c)
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#endif
  use iso_c_binding, only: c_int
  implicit none
#ifdef MPIF
  include 'mpif.h'
#endif
  interface
    subroutine moved(name, calls, sent, received) bind(c)
      use iso_c_binding
      character(kind=c_char) :: name(*)
      integer(c_int), value :: calls, sent, received
    end subroutine
    subroutine complete_in_c(request) bind(c)
      import
      HANDLE(MPI_Request) :: request
    end subroutine
  end interface
  integer(c_int), value :: rank
  integer :: other, error, out(64), in(64), which, done, indices(2), length
  logical :: flag
  character(len=MPI_MAX_OBJECT_NAME) :: name
  HANDLE(MPI_Comm) :: comm
  HANDLE(MPI_Datatype) :: triple, types(2)
  HANDLE(MPI_Request) :: requests(2)
  HANDLE(MPI_Message) :: message
  HANDLE(MPI_File) :: file
  STATUS(status)
  ! The second is there to be misread, if a narrow count is taken for a wide one.
#if defined(MPICH) && defined(MPIF)
  integer :: counts(2) = 5
#else
  integer(MPI_COUNT_KIND) :: counts(2) = 5
#endif

  other = 1 - rank
  out = rank + 1
  call MPI_Sendrecv(out, 1, MPI_INTEGER, other, 0, in, 64, MPI_INTEGER, other, 0, &
                    MPI_COMM_WORLD, MPI_STATUS_IGNORE NO_ERROR)
  call state('MPI_Sendrecv', 1, 4, 4)

  ! The ranks of `comm` are reversed, so `rank` names the other process.
  call MPI_Comm_split(MPI_COMM_WORLD, 0, other, comm, error)
  call MPI_Comm_set_name(comm, 'reversed', error)
  call MPI_Comm_get_name(comm, name, length, error)
  if (name /= 'reversed' .or. length /= 8) error stop 'a string was harmed'
  call state('MPI_Comm_set_name', 1, 0, 0)
  call MPI_Type_contiguous(3, MPI_INTEGER, triple, error)
  call MPI_Type_commit(triple, error)
  call MPI_Send(out, 2, triple, rank, 7, comm NO_ERROR) ! the site
  call MPI_Recv(in, 64, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, status, error)
  if (TAG_OF(status) /= 7 .or. error /= MPI_SUCCESS) error stop 'a status was harmed'
  call state('MPI_Send', 1, 24, 0)
  call state('MPI_Recv', 1, 0, 24)
  call MPI_Type_free(triple, error)
  call MPI_Comm_free(comm, error)

  call post(3)
  call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE NO_ERROR)
  call state('MPI_Waitany', 1, 0, 12)
  call post(4)
  call MPI_Waitsome(2, requests, done, indices, MPI_STATUSES_IGNORE, error)
  call state('MPI_Waitsome', 1, 0, 16)
  call post(5)
  flag = .false.
  do while (.not. flag)
    call MPI_Test(requests(2), flag, MPI_STATUS_IGNORE, error)
    call state('MPI_Test', 1, 0, merge(20, 0, flag))
  end do
  call post(6)
  flag = .false.
  do while (.not. flag)
    call MPI_Testany(2, requests, which, flag, MPI_STATUS_IGNORE, error)
    call state('MPI_Testany', 1, 0, merge(24, 0, flag))
  end do
  call post(7)
  call complete_in_c(requests(2))
  call state('MPI_Wait', 1, 0, 28)

  call MPI_Recv_init(in, 64, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(1), error)
  call MPI_Send_init(out, 8, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(2), error)
  call MPI_Startall(2, requests, error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Request_free(requests(1), error)
  call MPI_Request_free(requests(2), error)
  call state('MPI_Startall', 1, 32, 0)
  call state('MPI_Waitall', 1, 0, 32)

  ! The mpi_f08 of Open MPI 5.0 declares these without their info, so they cannot be called.
#if defined(PARTITIONED) && !(defined(OPENMPI) && defined(F08))
  call MPI_Precv_init(in, 2, counts(1), MPI_INTEGER, other, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &
                      requests(1), error)
  call MPI_Psend_init(out, 2, counts(1), MPI_INTEGER, other, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &
                      requests(2), error)
  call MPI_Startall(2, requests, error)
  call MPI_Pready_range(0, 1, requests(2), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Request_free(requests(1), error)
  call MPI_Request_free(requests(2), error)
  call state('MPI_Startall', 1, 40, 0)
  call state('MPI_Waitall', 1, 0, 40)
#endif

  call MPI_Pcontrol(0)
  call MPI_Send(out, 9, MPI_INTEGER, other, 0, MPI_COMM_WORLD, error)
  call MPI_Irecv(in, 32, MPI_INTEGER, other, 1, MPI_COMM_WORLD, requests(1), error)
  call MPI_Recv_init(in(33), 32, MPI_INTEGER, other, 2, MPI_COMM_WORLD, requests(2), error)
  call MPI_Start(requests(2), error)
  call MPI_Pcontrol(1)
  do which = 1, 2
    call MPI_Ssend(out, which, MPI_INTEGER, other, which, MPI_COMM_WORLD, error)
    call state('MPI_Ssend', 1, 4 * which, 0)
  end do
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Request_free(requests(2), error)
  call state('MPI_Waitall', 1, 0, 12)
  call MPI_Mprobe(other, 0, MPI_COMM_WORLD, message, MPI_STATUS_IGNORE, error)
  call MPI_Mrecv(in, 64, MPI_INTEGER, message, MPI_STATUS_IGNORE, error)
  call state('MPI_Mrecv', 1, 0, 36)

  in = rank + 1
  call MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, [1, 2], [0, 1], MPI_INTEGER, &
                      MPI_COMM_WORLD NO_ERROR)
  if (any(in(1:3) /= [1, 2, 2])) error stop 'MPI_IN_PLACE was harmed'
  call state('MPI_Allgatherv', 1, 4 * (rank + 1), 12)
  types = MPI_INTEGER
  call MPI_Alltoallw(out, [2, 2], [0, 8], types, in, [2, 2], [0, 8], types, MPI_COMM_WORLD, error)
  call state('MPI_Alltoallw', 1, 16, 16)
  call MPI_Bcast(out, 5, MPI_INTEGER, 1, MPI_COMM_WORLD, error)
  call state('MPI_Bcast', 1, 20 * rank, 20 * other)

  call MPI_File_open(MPI_COMM_WORLD, 'data', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file, &
                     error)
  call MPI_File_write(file, out, 3, MPI_INTEGER, MPI_STATUS_IGNORE, error)
  call MPI_File_read_at(file, 4_MPI_OFFSET_KIND, in, 64, MPI_INTEGER, MPI_STATUS_IGNORE, error)
  call MPI_File_close(file, error)
  call state('MPI_File_open', 1, 0, 0)

#if defined(F08) && defined(LARGE)
  call MPI_Allreduce(out, in, 3_MPI_COUNT_KIND, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD)
  call state('MPI_Allreduce_c', 1, 12, 12)
#endif
  call MPI_Finalize(error)

contains
  ! Leaves one receive, in the second place, whose message has been sent.
  subroutine post(count)
    integer, intent(in) :: count
    requests(1) = MPI_REQUEST_NULL
    call MPI_Irecv(in, 64, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(2), error)
    call MPI_Ssend(out, count, MPI_INTEGER, other, 0, MPI_COMM_WORLD, error)
    call state('MPI_Irecv', 1, 0, 0)
    call state('MPI_Ssend', 1, 4 * count, 0)
  end subroutine

  subroutine state(function, calls, sent, received)
    character(len=*), intent(in) :: function
    integer, intent(in) :: calls, sent, received
    call moved(function//achar(0), calls, sent, received)
  end subroutine
end subroutine
