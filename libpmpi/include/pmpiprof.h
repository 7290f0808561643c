/* pmpiprof: marks regions of a program for the profile. Link with -lpmpiprof.
 *
 * Every function works from any thread, before MPI_Init too. None is collective, none ends the
 * program, and none changes errno. */
#ifndef PMPIPROF_H
#define PMPIPROF_H

#ifdef __cplusplus
extern "C" {
#endif

/* What the functions return. Misuse also puts a warning in the profile. */
enum {
    PMPIPROF_SUCCESS = 0,
    PMPIPROF_ERROR_NAME = 1,     /* the name is null or empty */
    PMPIPROF_ERROR_NOT_OPEN = 2, /* nothing of that name is open */
    PMPIPROF_ERROR_FINALIZED = 3 /* the profile is already made */
};

/* Opens a region inside the calling thread's innermost open one. The name is copied, up to 4,096
 * bytes of it. A string literal costs least. */
int pmpiprof_region_begin(const char *name);

/* Ends the calling thread's innermost open region of this name, and any inside it. Names match by
 * content. A region that is open at MPI_Finalize ends there, and may still be ended here later. */
int pmpiprof_region_end(const char *name);

#ifdef __cplusplus
}
#endif

#endif
