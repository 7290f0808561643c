/* A stray is the live file of a process that has joined no job: it has not come out of MPI_Init, or
 * never starts MPI. The file says where its profile was meant to go. */
#pragma once

#include "io/spool/live_file.h"

struct stray {
    const struct live_folder *place;
    char name[NAME_MAX + 1];
    struct live_header header;
    struct live_plan plan;
    char wanted[PATH_MAX]; /* the plan's folder */
    bool in_use;
};

/* False if the file is no stray. Trusts nothing in it. */
bool stray_read(const struct live_folder *place, const char *name, struct stray *stray);

/* The folder that would adopt it now: the one it wanted, or one beside that if it has been taken.
 */
void stray_destination(const struct stray *stray, char folder[PATH_MAX]);

/* Whether this host has a stray that another process of the plan's rank and launch made. */
bool strays_include(const char *live_dir, const struct live_plan *plan);

struct adoption {
    char moved[PATH_MAX]; /* where an earlier profile went; empty if there was none */
    char later[PATH_MAX]; /* the folder for a later job that could not have this one; or empty */
};

/* Does for this host's dead strays what they did not live to do: claims `folder` if it is theirs,
 * and gives them the names of a job's files. Does nothing if there are none. */
enum status strays_adopt(const char *folder, const char *live_dir, struct adoption *adoption);
