/* A program's own account of what its calls moved, which tally.py compares with the profile. */
#pragma once

#include <mpi.h>
#include <pmpiprof.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD

/* With -DLARGE, the large-count form of a function, and the types of its arrays. */
#ifdef LARGE
#define FORM(function) function##_c
typedef MPI_Count count_type;
typedef MPI_Aint offset_type;
#else
#define FORM(function) function
typedef int count_type;
typedef int offset_type;
#endif

static FILE *tally_file;
static int rank, size;

/* After MPI_Init. */
static inline void tally_open(void)
{
    char name[32];
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    snprintf(name, sizeof name, "tally.%d", rank);
    tally_file = fopen(name, "w");
    if (!tally_file)
        abort();
}

static inline void tally_add(const char *path, const char *metric, long long value)
{
    fprintf(tally_file, "%s\t%s\t%lld\n", path, metric, value);
}

static inline void tally_message(int world_rank, long long bytes)
{
    fprintf(tally_file, "message\t%d\t%lld\n", world_rank, bytes);
}

static inline void require(int holds, const char *text, int line)
{
    if (!holds) {
        fprintf(stderr, "line %d: %s\n", line, text);
        abort();
    }
}

#define REQUIRE(condition) require(condition, #condition, __LINE__)

#define TEXT(...) EXPANDED_TEXT(__VA_ARGS__)
#define EXPANDED_TEXT(...) #__VA_ARGS__
#define LINE "line " TEXT(__LINE__)

/* Makes a call inside a region of its own line, so that no other can make up for an error. The
 * amounts are worked out after the call. */
#define TALLY(out_metric, out, in_metric, in, function, ...)                        \
    (pmpiprof_region_begin(LINE), function(__VA_ARGS__), pmpiprof_region_end(LINE), \
     tally_add(LINE "/" TEXT(function), "calls", 1),                                \
     tally_add(LINE "/" TEXT(function), out_metric, out),                           \
     tally_add(LINE "/" TEXT(function), in_metric, in))

#define MOVES(sent, received, ...) \
    TALLY("bytes_sent", sent, "bytes_received", received, __VA_ARGS__)
#define FILES(written, read, ...) TALLY("bytes_written", written, "bytes_read", read, __VA_ARGS__)
