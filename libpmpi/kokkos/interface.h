/* Kokkos looks up the functions kokkosp_* in its tool. They and these types are as
 * Kokkos_Profiling_C_Interface.h has them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct kokkos_space {
    char name[64];
};

struct kokkos_settings {
    bool requires_global_fencing; /* more may follow */
};
