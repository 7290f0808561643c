/* Someone else's Kokkos tool. */
#include <stdio.h>

void kokkosp_push_profile_region(const char *name)
{
    printf("other tool saw %s\n", name);
}
