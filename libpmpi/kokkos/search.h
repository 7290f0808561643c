/* Tells whether the program has Kokkos, and which release. Time and memory have a bound that does
 * not depend on the program's size. */
#pragma once

/* Kokkos 3.7 and later read the first. They also read the second, but complain about it, and abort
 * if the two differ. Earlier releases read only the second. */
#define NEW_VARIABLE "KOKKOS_TOOLS_LIBS"
#define OLD_VARIABLE "KOKKOS_PROFILE_LIBRARY"

enum kokkos_release { NO_KOKKOS, OLD_KOKKOS, NEW_KOKKOS };

/* A program that is too large to rule Kokkos out counts as having a new one, whose variable does no
 * harm where it is wrong. */
enum kokkos_release kokkos_search(void);
