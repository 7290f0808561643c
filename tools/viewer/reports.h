/* The text reports that stand beside profile.h5 in an output folder. */
#pragma once

#include "core/status.h"

#include <stdbool.h>

/* From FOLDER/profile.h5, writes summary.txt and ranks/rank-N.txt, each by temporary name and
 * rename. The profile's setting `report_ranks` chooses the ranks; reports of others are removed.
 * A profile that `is_new` gets its digest, from the analysis that the summary needs anyway. */
enum status reports_write(const char *folder, bool is_new);

/* Prints the first screen of the summary to standard error; with `quiet`, only the warnings.
 * With `places_follow`, the profile is incomplete and the caller says where its ranks were. */
enum status reports_announce(const char *folder, bool quiet, bool places_follow);
