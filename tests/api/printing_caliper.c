/* Stands where Caliper would, and prints what it is given. */
#include <stdio.h>

void cali_init(void)
{
    puts("init");
}

void cali_begin_region(const char *name)
{
    printf("+%s\n", name);
}

void cali_end_region(const char *name)
{
    printf("-%s\n", name);
}
