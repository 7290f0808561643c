/* The first instruction of f_first is that of an inlined function. */
#include "tests/patching/patched.h"

static inline __attribute__((always_inline)) void store(int value)
{
    sink = value;
    sink = value + 1;
}

PATCHED void f_first(int value)
{
    store(value);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    f_first(argc);
    return MPI_Finalize();
}
