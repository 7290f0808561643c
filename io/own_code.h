/* Tells the user's own code from that of libraries. */
#pragma once

#include "core/profile/profile.h"

/* Sets `is_own` in the profile's sites, whose symbols are resolved. `text` is as the setting
 * own_code takes it; if it is null or blank, the job's setting stands. Returns a warning about the
 * first pattern that matched nothing, which the caller frees; or null. */
char *own_code_mark(struct profile *profile, const char *text);
