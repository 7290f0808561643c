/* What a reader must know of a profile: its warnings, and where unfinished ranks were. */
#pragma once

#include "io/profile_file.h"
#include "io/text/page.h"

#include <glib.h>

/* For the end of a view: that the profile is incomplete or has warnings, if so. */
void caveats_print(const struct profile *profile, const char *name, const struct page *page);

void caveats_print_warnings(const struct profile *profile, const struct page *page);
void caveats_print_incomplete(const struct profile *profile, const struct page *page);
enum status caveats_print_unfinished(struct profile_file *file, const struct page *page);
void caveats_label_position(GString *label, const struct profile *profile,
                            const struct position *position);

/* The main threads' time in calls that had not returned, which no node and no total has. It is a
 * sum over ranks, and in a large job an estimate from some of them. */
struct open_calls {
    double time;
    double *by_node; /* null if all ranks finished; freed with g_free(), on failure too */
};

/* Of the ranks of `profile`, which is the file's or that of a view of one rank. */
enum status caveats_read_open_calls(struct profile_file *file, const struct profile *profile,
                                    struct open_calls *calls);
