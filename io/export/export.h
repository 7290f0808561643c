/* What every export format is given. tools/viewer/views/export.c has the table of formats. */
#pragma once

#include "io/profile_file.h"

#include <stdio.h>

enum { ALL_RANKS = -1 };

struct export_request {
    struct profile_file **files; /* one, unless the format's row says that it takes several */
    char **names;                /* of the files, as the user gave them */
    size_t count;
    int32_t rank;       /* from --rank, or ALL_RANKS */
    const char *ranks;  /* from --ranks: a sound list, or null */
    uint64_t from, to;  /* the part of a timeline, in nanoseconds from its start */
    const char *metric; /* from --metric as typed, or null */
    bool force;         /* compare profiles that would be refused */
    bool recorded;      /* give the nodes as they were recorded, not the call tree */
    bool per_rank;      /* a row for each node and rank, not statistics over ranks */
    FILE *out;          /* the caller checks it for write errors */
    const char *folder; /* in its place, for a format of several files */
};
