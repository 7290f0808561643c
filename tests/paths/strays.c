/* Calls MPI twice from a coroutine whose unwind tables do not tell of the switch of stacks. Between
 * the calls, the stack that started it goes. That lies just above its own. */
#include <mpi.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { SIZE = 256 << 10 };

static char *stacks;
static volatile int calls;

static __attribute__((noinline)) void start_on(char *top, void (*function)(void))
{
    __asm__ volatile("mov %0, %%rsp; call *%1" ::"r"(top), "r"(function) : "memory");
    __asm__ volatile("" ::: "rbx"); /* gives it a frame */
}

static void inner(void)
{
    for (int result; calls < 2; calls++) {
        MPI_Comm_compare(MPI_COMM_SELF, MPI_COMM_SELF, &result);
        if (!calls)
            mprotect(stacks + SIZE, SIZE, PROT_NONE);
    }
    exit(MPI_Finalize());
}

static void outer(void)
{
    start_on(stacks + SIZE, inner);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    stacks = mmap(NULL, 2L * SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    start_on(stacks + 2L * SIZE, outer);
    return 1;
}
