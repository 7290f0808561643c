/* Tells whether the executable was built for CUDA. A loaded driver does not: many MPIs start it. */
#pragma once

#include <stdbool.h>

/* May change errno. */
bool cuda_is_in_executable(void);
