/* Preloaded, it makes HDF5 crash or spin in a read, as some damaged files do. */
#include <signal.h>

int H5Dread(void);

int H5Dread(void)
{
#ifdef CRASH
    raise(SIGSEGV);
#endif
    for (volatile int forever = 1; forever;)
        continue;
    return 0;
}
