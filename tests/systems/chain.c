/* Computes and calls MPI at the end of a known chain of frames, and says what it runs on. */
#include "tests/sampling/spin.h"

#include <alloca.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <stdint.h>

static volatile int returns; /* keeps calls from becoming jumps */
static int is_signed;

/* A signature depends on the stack pointer, and is zero at about one in 128. */
OWN_FRAME static void look_for_signature(int depth) // NOLINT(misc-no-recursion)
{
#if defined(__aarch64__)
    is_signed |= ((uintptr_t *)__builtin_frame_address(0))[1] >> 48 != 0;
#endif
    if (depth > 0)
        look_for_signature(depth - 1);
    returns++;
}

OWN_FRAME static void inner(void)
{
    spin(0.2);
    returns++;
}

OWN_FRAME static void exchange(void)
{
    int values[3] = {0};
    MPI_Allreduce(MPI_IN_PLACE, values, 3, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    returns++;
}

/* The size of its frame varies. */
OWN_FRAME static void middle(void (*work)(void))
{
    volatile char *room = alloca(16 + (size_t)returns % 4 * 16);
    room[0] = 0;
    work();
    returns++;
}

OWN_FRAME static void *outer(void *unused)
{
    middle(inner);
    returns++;
    return unused;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 10; i++)
        middle(exchange);
    for (int i = 0; i < 7; i++)
        exchange();

    OK(pmpiprof_region_begin("alone"));
    outer(NULL);
    OK(pmpiprof_region_end("alone"));

    pthread_t thread;
    OK(pmpiprof_region_begin("team"));
    REQUIRE(pthread_create(&thread, NULL, outer, NULL) == 0 && pthread_join(thread, NULL) == 0);
    OK(pmpiprof_region_end("team"));

    look_for_signature(16);
    if (world_rank() == 0)
        printf("glibc %s, %s\n", gnu_get_libc_version(), is_signed ? "signed" : "plain");
    return MPI_Finalize();
}
