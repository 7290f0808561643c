/* What the programs of this folder share. The functions to patch have names that start with f_. */
#pragma once

/* Their headers take long to compile. */
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Weak, so that the compiler assumes nothing about them. */
#ifdef __cplusplus
#define PATCHED extern "C" __attribute__((noinline, weak))
#else
#define PATCHED __attribute__((noinline, weak))
#endif

#define REQUIRE(condition)                                          \
    do {                                                            \
        if (!(condition)) {                                         \
            fprintf(stderr, "line %d: %s\n", __LINE__, #condition); \
            abort();                                                \
        }                                                           \
    } while (0)

/* A store to it makes a function long enough, and keeps the call before it from being a jump. */
static volatile int sink;
