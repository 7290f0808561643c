/* Calls one function from more places than there are thunks. */
#include "tests/patching/patched.h"

PATCHED void f_leaf(void)
{
    sink = 0;
}

void call_from_everywhere(void);
__asm__(".text\ncall_from_everywhere: push %rax\n.rept 70000\ncall f_leaf\n.endr\npop %rax\nret\n");

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    call_from_everywhere();
    return MPI_Finalize();
}
