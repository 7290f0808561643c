/* Every collective in every form. Arguments that MPI ignores are null. Three ranks. */
#include "tests/calls/tally.h"

#define NO_TYPE MPI_DATATYPE_NULL

static int out[256], in[256];
static const offset_type offsets[] = {0, 16, 32, 48};
static MPI_Request request;

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define PERSISTENT(function, sent, received, ...)                \
    MOVES(0, 0, function, __VA_ARGS__, MPI_INFO_NULL, &request), \
        MOVES(sent, received, MPI_Start, &request),              \
        MOVES(0, 0, MPI_Wait, &request, MPI_STATUS_IGNORE), MPI_Request_free(&request)
#else
#define PERSISTENT(...) (void)0
#endif

#define ALL_FORMS(name, nonblocking, sent, received, ...)                      \
    MOVES(sent, received, FORM(MPI_##name), __VA_ARGS__),                      \
        MOVES(sent, received, FORM(MPI_##nonblocking), __VA_ARGS__, &request), \
        MOVES(0, 0, MPI_Wait, &request, MPI_STATUS_IGNORE),                    \
        PERSISTENT(FORM(MPI_##name##_init), sent, received, __VA_ARGS__)

/* Rank r has r + 1 items; all have 6. */
static const count_type rising[] = {1, 2, 3};

static void rooted(void)
{
    int root = rank == 1, own = rank + 1;
    MPI_Datatype at_root = root ? MPI_INT : NO_TYPE, off_root = root ? NO_TYPE : MPI_INT;
    const count_type *counts = root ? rising : NULL;
    const offset_type *places = root ? offsets : NULL;
    void *in_place = root ? MPI_IN_PLACE : out;
    ALL_FORMS(Bcast, Ibcast, root ? 20 : 0, root ? 0 : 20, out, 5, MPI_INT, 1, WORLD);
    ALL_FORMS(Reduce, Ireduce, 12, root ? 12 : 0, in_place, in, 3, MPI_INT, MPI_MAX, 1, WORLD);
    ALL_FORMS(Gather, Igather, 8, root ? 24 : 0, out, 2, MPI_INT, in, 2, at_root, 1, WORLD);
    ALL_FORMS(Gather, Igather, 8, root ? 24 : 0, in_place, root ? 99 : 2, off_root, in, 2, at_root,
              1, WORLD);
    ALL_FORMS(Gatherv, Igatherv, 4 * own, root ? 24 : 0, in_place, root ? 99 : own, off_root, in,
              counts, places, at_root, 1, WORLD);
    ALL_FORMS(Scatter, Iscatter, root ? 24 : 0, 8, out, 2, at_root, in, 2, MPI_INT, 1, WORLD);
    ALL_FORMS(Scatterv, Iscatterv, root ? 24 : 0, 4 * own, in, counts, places, at_root, in_place,
              root ? 99 : own, off_root, 1, WORLD);
}

static void reductions(void)
{
    ALL_FORMS(Allreduce, Iallreduce, 16, 16, MPI_IN_PLACE, in, 4, MPI_INT, MPI_MAX, WORLD);
    ALL_FORMS(Scan, Iscan, 20, 20, out, in, 5, MPI_INT, MPI_MAX, WORLD);
    ALL_FORMS(Exscan, Iexscan, 24, rank ? 24 : 0, out, in, 6, MPI_INT, MPI_MAX, WORLD);
    ALL_FORMS(Reduce_scatter, Ireduce_scatter, 24, 4 * (rank + 1), out, in, rising, MPI_INT,
              MPI_MAX, WORLD);
    ALL_FORMS(Reduce_scatter_block, Ireduce_scatter_block, 24, 8, out, in, 2, MPI_INT, MPI_MAX,
              WORLD);
    MOVES(0, 0, MPI_Barrier, WORLD);
    MOVES(0, 0, MPI_Ibarrier, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    PERSISTENT(MPI_Barrier_init, 0, 0, WORLD);
}

static void all_to_all(void)
{
    int own = rank + 1;
    const count_type mine[] = {own, own, own}, even[] = {own, own + 1, own + 2};
    const MPI_Datatype types[] = {MPI_CHAR, MPI_SHORT, MPI_INT};
    const MPI_Datatype my_types[] = {types[rank], types[rank], types[rank]};
    ALL_FORMS(Allgather, Iallgather, 8, 24, out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
    ALL_FORMS(Allgather, Iallgather, 8, 24, MPI_IN_PLACE, 0, NO_TYPE, in, 2, MPI_INT, WORLD);
    ALL_FORMS(Allgatherv, Iallgatherv, 4 * own, 24, MPI_IN_PLACE, 0, NO_TYPE, in, rising, offsets,
              MPI_INT, WORLD);
    ALL_FORMS(Alltoall, Ialltoall, 36, 36, out, 3, MPI_INT, in, 3, MPI_INT, WORLD);
    ALL_FORMS(Alltoall, Ialltoall, 36, 36, MPI_IN_PLACE, 0, NO_TYPE, in, 3, MPI_INT, WORLD);
    ALL_FORMS(Alltoallv, Ialltoallv, 24, 12 * own, out, rising, offsets, MPI_INT, in, mine, offsets,
              MPI_INT, WORLD);
    MOVES(12 * own + 12, 12 * own + 12, FORM(MPI_Alltoallv), MPI_IN_PLACE, NULL, NULL, NO_TYPE, in,
          even, offsets, MPI_INT, WORLD);
    ALL_FORMS(Alltoallw, Ialltoallw, 1 + 4 + 12, 3 * own << rank, out, rising, offsets, types, in,
              mine, offsets, my_types, WORLD);
}

/* On a line, the ends have one neighbour that is MPI_PROC_NULL. */
static void neighbours(void)
{
    MPI_Comm line, star, ring;
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){0}, 0, &line);
    int left = rank > 0, right = rank < 2, both = left + right;
    const count_type twos[] = {2, 2}, to[] = {1, 3}, from[] = {3, 1};
    const MPI_Aint places[] = {0, 64};
    const MPI_Datatype to_types[] = {MPI_SHORT, MPI_INT}, from_types[] = {MPI_INT, MPI_SHORT};
    ALL_FORMS(Neighbor_allgather, Ineighbor_allgather, 12, 12 * both, out, 3, MPI_INT, in, 3,
              MPI_INT, line);
    ALL_FORMS(Neighbor_allgatherv, Ineighbor_allgatherv, 8, 8 * both, out, 2, MPI_INT, in, twos,
              offsets, MPI_INT, line);
    ALL_FORMS(Neighbor_alltoall, Ineighbor_alltoall, 12 * both, 12 * both, out, 3, MPI_INT, in, 3,
              MPI_INT, line);
    ALL_FORMS(Neighbor_alltoallv, Ineighbor_alltoallv, 4 * left + 12 * right, 12 * left + 4 * right,
              out, to, offsets, MPI_INT, in, from, offsets, MPI_INT, line);
    ALL_FORMS(Neighbor_alltoallw, Ineighbor_alltoallw, 2 * left + 12 * right, 12 * left + 2 * right,
              out, to, places, to_types, in, from, places, from_types, line);

    const int weights[] = {1, 1};
    MPI_Dist_graph_create_adjacent(WORLD, rank > 0, (int[]){0}, weights, rank ? 0 : 2,
                                   (int[]){1, 2}, weights, MPI_INFO_NULL, 0, &star);
    MOVES(rank ? 0 : 8, rank ? 4 : 0, FORM(MPI_Neighbor_alltoall), out, 1, MPI_INT, in, 1, MPI_INT,
          star);
    MOVES(rank ? 0 : 4, rank ? 4 : 0, FORM(MPI_Neighbor_allgather), out, 1, MPI_INT, in, 1, MPI_INT,
          star);
#ifdef MPICH_NUMVERSION /* Open MPI 4 crashes on such a graph */
    const int ends[] = {left ? rank - 1 : MPI_PROC_NULL, right ? rank + 1 : MPI_PROC_NULL};
    MPI_Dist_graph_create_adjacent(WORLD, 2, ends, weights, 2, ends, weights, MPI_INFO_NULL, 0,
                                   &line);
    MOVES(4 * both, 4 * both, FORM(MPI_Neighbor_alltoall), out, 1, MPI_INT, in, 1, MPI_INT, line);
#endif
    MPI_Graph_create(WORLD, 3, (int[]){2, 4, 6}, (int[]){1, 2, 0, 2, 0, 1}, 0, &ring);
    MOVES(8, 8, FORM(MPI_Neighbor_alltoall), out, 1, MPI_INT, in, 1, MPI_INT, ring);
}

/* Ranks 0 and 1 face rank 2. The root is rank 1, and rank 0 stands by. */
static void between_groups(void)
{
    MPI_Comm group, inter;
    int far = rank == 2, root = rank == 1, peers = far ? 2 : 1;
    MPI_Comm_split(WORLD, far, rank, &group);
    MPI_Intercomm_create(group, 0, WORLD, far ? 0 : 2, 0, &inter);
    int name = far ? 1 : root ? MPI_ROOT : MPI_PROC_NULL;
    MPI_Datatype at_root = root ? MPI_INT : NO_TYPE, at_far = far ? MPI_INT : NO_TYPE;
    const count_type *three = root ? &rising[2] : NULL;
    const offset_type *places = root ? offsets : NULL;
    ALL_FORMS(Bcast, Ibcast, 20 * root, 20 * far, out, 5, MPI_INT, name, inter);
    ALL_FORMS(Reduce, Ireduce, 8 * far, 8 * root, out, in, 2, MPI_INT, MPI_MAX, name, inter);
    MOVES(8 * far, 8 * root, FORM(MPI_Gather), out, 2, at_far, in, 2, at_root, name, inter);
    MOVES(12 * far, 12 * root, FORM(MPI_Gatherv), out, 3, at_far, in, three, places, at_root, name,
          inter);
    MOVES(8 * root, 8 * far, FORM(MPI_Scatter), out, 2, at_root, in, 2, at_far, name, inter);
    MOVES(12 * root, 12 * far, FORM(MPI_Scatterv), out, three, places, at_root, in, 3, at_far, name,
          inter);
    MOVES(4, 4 * peers, FORM(MPI_Allgather), out, 1, MPI_INT, in, 1, MPI_INT, inter);
    MOVES(8 * peers, 8 * peers, FORM(MPI_Alltoall), out, 2, MPI_INT, in, 2, MPI_INT, inter);
    MOVES(12, 12, FORM(MPI_Allreduce), out, in, 3, MPI_INT, MPI_MAX, inter);
    MOVES(12, 4 * (rank + 1), FORM(MPI_Reduce_scatter), out, in, far ? &rising[2] : rising, MPI_INT,
          MPI_MAX, inter);
    if (rank > 0) {
        MOVES(4, 4, FORM(MPI_Sendrecv), out, 1, MPI_INT, far, 0, in, 9, MPI_INT, far, 0, inter,
              MPI_STATUS_IGNORE);
        tally_message(3 - rank, 4);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    tally_open();
    rooted();
    reductions();
    all_to_all();
    neighbours();
    between_groups();
    return MPI_Finalize();
}
