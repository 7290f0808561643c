/* Stands where a Caliper would whose service for NVTX is on. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

void cali_init(void)
{
}

void cali_begin_region(const char *name)
{
    printf("caliper push %s\n", name);
    nvtxRangePushA(name);
}

void cali_end_region(const char *name)
{
    printf("caliper pop %s\n", name);
    nvtxRangePop();
}
