/* Two ranks exchange a number, in reversed order and without MPI_Init. */
#include <mpi.h>

int main(void)
{
#ifdef MPI_SESSION_NULL
    MPI_Session session;
    MPI_Group world, reversed;
    MPI_Comm whole, comm;
    int rank, number = 0;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
    MPI_Comm_create_from_group(world, "pair", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &whole);
    MPI_Group_incl(world, 2, (int[]){1, 0}, &reversed);
    MPI_Comm_create(whole, reversed, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Sendrecv_replace(&number, 1, MPI_INT, 1 - rank, 0, 1 - rank, 0, comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    MPI_Comm_free(&whole);
    MPI_Group_free(&reversed);
    MPI_Group_free(&world);
    MPI_Session_finalize(&session);
#endif
    return 0;
}
