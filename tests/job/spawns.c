/* Spawns two ranks of itself twice, once by each call. Each child makes as many barriers as its
 * first argument says, and checks that the launcher left its second alone. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void be_child(MPI_Comm parent, int argc, char **argv)
{
    if (argc != 3 || strcmp(argv[2], "--quiet") != 0)
        exit(90);
    for (long i = strtol(argv[1], NULL, 10); i > 0; i--)
        MPI_Barrier(MPI_COMM_WORLD);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1)
        MPI_Recv(&rank, 1, MPI_INT, 0, 0, parent, MPI_STATUS_IGNORE);
    MPI_Comm_disconnect(&parent);
}

static void greet_and_leave(MPI_Comm children, int rank)
{
    if (rank == 0)
        MPI_Send(&rank, 1, MPI_INT, 1, 0, children);
    MPI_Comm_disconnect(&children);
}

static void be_parent(char *self)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char *three[] = {"3", "--quiet", NULL}, *five[] = {"5", "--quiet", NULL},
         *commands[] = {self, self};
    char **arguments[] = {five, five};
    MPI_Info infos[] = {MPI_INFO_NULL, MPI_INFO_NULL};
    /* MPI ignores these arguments off the root, so they need not be readable there. */
    void *ignored = (void *)8;
    MPI_Comm children;
    MPI_Comm_spawn(rank ? ignored : self, rank ? ignored : three, 2, MPI_INFO_NULL, 0,
                   MPI_COMM_WORLD, &children, MPI_ERRCODES_IGNORE);
    greet_and_leave(children, rank);
    MPI_Comm_spawn_multiple(2, rank ? ignored : commands, rank ? ignored : arguments, (int[]){1, 1},
                            infos, 0, MPI_COMM_WORLD, &children, MPI_ERRCODES_IGNORE);
    greet_and_leave(children, rank);
    if (rank == 0)
        puts("spawned");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    if (parent == MPI_COMM_NULL)
        be_parent(argv[0]);
    else
        be_child(parent, argc, argv);
    MPI_Finalize();
    return 0;
}
