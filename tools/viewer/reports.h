/* The text reports that stand beside profile.h5 in an output folder. */
#pragma once

#include "io/rank_view.h"

enum profile_age {
    PROFILE_OLD,
    PROFILE_NEW,    /* it gets its digest, from the analysis that the summary needs anyway */
    PROFILE_JOINED, /* likewise, and the ranks' reports that its writers have made are kept */
};

/* The first screen of the summary, laid out for standard error. */
struct announcement {
    bool quiet;         /* only its warnings are wanted */
    bool places_follow; /* the profile is incomplete, and the caller says where its ranks were */
    char *text;         /* starts as null; the caller prints and frees it */
};

/* From FOLDER/profile.h5, writes summary.txt and ranks/rank-N.txt, each by temporary name and
 * rename. The profile's setting `report_ranks` chooses the ranks; reports of others are removed.
 * The summary's analysis also gives the announcement. */
enum status reports_write(const char *folder, enum profile_age age,
                          struct announcement *announcement);

/* That setting, for settings_chooses_rank(). */
const char *reports_rank_choice(const struct profile *profile);

/* Writes the report of one rank. */
enum status reports_write_rank(const char *folder, const struct rank_view *view);
