/* Which kinds of finding a profile can show. */
#pragma once

#include "tools/analysis/inquiry.h"

/* Sets `*met` to the needs that the profile meets. The inquiry's ranks have been read. */
enum status checks_survey(const struct inquiry *inquiry, unsigned *met);

/* Why a kind with these needs cannot be looked for, and what would help; or null if it can. */
const char *checks_lack(unsigned needs, unsigned met);
