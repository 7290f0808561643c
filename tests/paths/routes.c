/* Calls MPI by known routes. Its first argument names the scenario. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noinline))

static int rank;
static volatile int after; /* a store to it keeps a call from becoming a jump */

FRAME static void norm(int count)
{
    static double values[8];
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    after = 0;
}

FRAME static void pressure(long late)
{
    if (rank == 1 && late)
        nanosleep(&(struct timespec){.tv_nsec = late}, NULL);
    norm(1);
    after = 1;
}

FRAME static void velocity(void)
{
    norm(3);
    after = 2;
}

FRAME static void solve(long steps, long late)
{
    for (long step = 0; step < steps; step++) {
        pressure(late);
        velocity();
        velocity();
    }
    after = 3;
}

FRAME static void branch(unsigned route, int depth)
{
    int result;
    if (!depth) {
        MPI_Comm_compare(MPI_COMM_SELF, MPI_COMM_SELF, &result);
    } else if (route % 2) {
        branch(route / 2, depth - 1);
        after = 4;
    } else {
        branch(route / 2, depth - 1);
        after = 5;
    }
}

/* Each rank has 16 routes of its own, and takes each as often as its number plus one. */
FRAME static void own_routes(void)
{
    for (unsigned call = 0; call < 16 * (unsigned)(rank + 1); call++)
        branch(16 * (unsigned)rank + call % 16, 6);
}

static int on_delete(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)value, (void)extra;
    velocity();
    return MPI_SUCCESS;
}

FRAME static void nest(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
    for (int i = 0; i < 3; i++) {
        MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
        MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
    }
}

static void die(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    raise(SIGKILL);
}

FRAME static void last_call(void)
{
    int in = 0, out = 0;
    MPI_Op fatal;
    MPI_Op_create(die, 1, &fatal);
    MPI_Reduce_local(&in, &out, 1, MPI_INT, fatal);
}

/* It has no unwind tables. */
void blind(void (*callback)(void));
#ifdef __x86_64__
__asm__(".text\n.globl blind\nblind: push %rax; call *%rdi; pop %rax; ret");
#else
__asm__(".text\n.globl blind\nblind: str x30, [sp, -16]!; blr x0; ldr x30, [sp], 16; ret");
#endif

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *scenario = argv[1];
    if (strcmp(scenario, "solve") == 0)
        solve(strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10));
    if (strcmp(scenario, "own") == 0)
        own_routes();
    if (strcmp(scenario, "odd") == 0) {
        nest();
        branch(0, 300);
        blind(velocity);
    }
    if (strcmp(scenario, "dies") == 0) {
        solve(5, 0);
        last_call();
    }
    MPI_Finalize();
    return 0;
}
