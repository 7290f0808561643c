/* The text reports that stand beside profile.h5 in an output folder. */
#pragma once

#include "core/status.h"

#include <stdbool.h>

/* The first screen of the summary, laid out for standard error. */
struct announcement {
    bool quiet;         /* only its warnings are wanted */
    bool places_follow; /* the profile is incomplete, and the caller says where its ranks were */
    char *text;         /* starts as null; the caller prints and frees it */
};

/* From FOLDER/profile.h5, writes summary.txt and ranks/rank-N.txt, each by temporary name and
 * rename. The profile's setting `report_ranks` chooses the ranks; reports of others are removed.
 * The summary's analysis also gives the announcement, and the digest of a profile that `is_new`. */
enum status reports_write(const char *folder, bool is_new, struct announcement *announcement);
