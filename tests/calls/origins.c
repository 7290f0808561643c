/* origins ROUNDS: makes communicators at several sites, and uses each a known number of times. */
#include <mpi.h>
#include <stdlib.h>

static void use(MPI_Comm comm, int times)
{
    for (int i = 0; i < times; i++)
        MPI_Barrier(comm);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Comm rows, copy, quiet, brief;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &rows); /* rows */
    use(rows, 1);

    MPI_Comm_dup(rows, &copy); /* copy */
    use(copy, 2);
    MPI_Comm_set_name(copy, "named");
    use(copy, 3);

    MPI_Pcontrol(0);
    MPI_Comm_dup(rows, &quiet); /* quiet */
    MPI_Pcontrol(1);
    use(quiet, 4);

    for (long round = strtol(argv[1], NULL, 10); round > 0; round--) {
        MPI_Comm_dup(MPI_COMM_SELF, &brief); /* brief */
        use(brief, 1);
        MPI_Comm_free(&brief);
    }
    return MPI_Finalize();
}
