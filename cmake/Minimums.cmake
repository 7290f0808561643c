# The oldest compiler and C library that will do: those of RHEL 8. docs/install.md states them.

if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 8)
  message(FATAL_ERROR "pmpiprof needs GCC 8 or later, and ${CMAKE_C_COMPILER} is "
                      "${CMAKE_C_COMPILER_VERSION}. Name another with -DCMAKE_C_COMPILER=PATH")
endif()

include(CheckSourceCompiles)
check_source_compiles(C [[
#include <features.h>
_Static_assert(__GLIBC_PREREQ(2, 28), "too old");
int main(void) { return 0; }
]] PMPIPROF_HAS_GLIBC_2_28)
if(NOT PMPIPROF_HAS_GLIBC_2_28)
  unset(PMPIPROF_HAS_GLIBC_2_28 CACHE)
  message(FATAL_ERROR "pmpiprof needs glibc 2.28 or later, and ${CMAKE_C_COMPILER} compiles for an "
                      "older one, or for another C library")
endif()

# These take an initializer that names its fields for one that has forgotten some.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 12)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wno-missing-field-initializers>")
endif()

# Otherwise a library that calls what this system lacks would link, and fail in someone's job.
# Clang leaves a sanitizer's symbols to the program.
if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  add_link_options("LINKER:-z,defs")
endif()
