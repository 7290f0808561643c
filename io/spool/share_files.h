/* The files of a job's shares, which lie in a folder beside its spool. Their names start with a
 * stamp that stands for the job, so that those of another job are never taken for them. */
#pragma once

#include "core/status.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#define SHARES_SUFFIX ".shares" /* added to the spool's name */

enum share_file {
    SHARE_RANKS,  /* the values of its ranks, as in a spool */
    SHARE_CHUNKS, /* the same, made ready for profile.h5; it can be made again from the others */
};

struct share_files {
    const char *spool; /* its path */
    uint64_t stamp;
};

enum status share_files_path(struct share_files files, uint32_t share, enum share_file kind,
                             char path[PATH_MAX]);
bool share_files_has(struct share_files files, uint32_t share, enum share_file kind);

/* Rank 0 makes the folder, and leaves a mark in it. A host that sees the mark shares the folder. */
enum status share_files_mark(struct share_files files);
enum status share_files_find_mark(struct share_files files);

/* Whether the spool at this path has such a folder. */
bool share_files_exist(const char *spool);

/* Removes the folder, with the files of any job's shares. */
void share_files_remove(const char *spool);
