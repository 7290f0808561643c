/* Makes Kokkos load this library as its tool. Preloading alone registers nothing. */
#pragma once

/* Call it when the library is loaded. Leaves another tool in its place. */
void kokkos_attach(void);

/* Once the recording has started: warns if another tool has that place. */
void kokkos_warn_if_displaced(void);
