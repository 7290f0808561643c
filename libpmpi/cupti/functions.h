/* Which functions of CUDA's runtime and driver are recorded, and as what. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct cuda_function {
    char name[45];    /* as a program spells it */
    bool destroys;    /* it may end a context, with the records that the device still holds */
    uint16_t classes; /* see enum call_class */
};

/* Takes CUPTI's name of a callback, such as cudaMemcpy_ptds_v7000. False for a function that is not
 * recorded, because it neither blocks nor gives a device work. */
bool cuda_function_describe(const char *callback, struct cuda_function *function);
