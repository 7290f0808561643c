/* Stands where ROCTX would, and prints what it is given. Its results are unlike the profiler's. */
#include "tests/ranges/roctx.h"

#include <stdio.h>

static _Thread_local int level = 100;

void roctxMarkA(const char *name)
{
    printf("roctx mark %s\n", name);
}

int roctxRangePushA(const char *name)
{
    printf("roctx push %s\n", name);
    return level++;
}

int roctxRangePop(void)
{
    puts("roctx pop");
    return --level;
}

uint64_t roctxRangeStartA(const char *name)
{
    static _Atomic unsigned next;
    unsigned id = next++;
    printf("roctx start %u %s\n", id, name);
    return id;
}

void roctxRangeStop(uint64_t id)
{
    printf("roctx stop %u\n", (unsigned)id);
}
