/* The summary of a job. `name` is what the user would type for the profile. */
#pragma once

#include "io/profile_file.h"
#include "io/text/page.h"
#include "tools/analysis/findings.h"

enum summary_length {
    SUMMARY_SCREEN,
    SUMMARY_NO_PLACES, /* the same, but the caller says where unfinished ranks were */
    SUMMARY_FULL,      /* every finding, longer tables, and how the job was run */
    SUMMARY_JSON,      /* every finding, for programs */
};

/* Reads the rows of at most a few ranks. */
enum status summary_print_analysed(struct profile_file *file, const struct analysis *analysis,
                                   const char *name, enum summary_length length,
                                   const struct page *page);
