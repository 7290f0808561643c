/* The warnings and facts of this process, kept in its live file. */
#pragma once

#include "core/profile/profile.h"

enum { MOST_FACTS = 4096, WARNING_SIZE = 1024 };

/* Whether it would keep no further one. */
bool notes_have_all_warnings(void);

/* Both need the store's lock held. The second is false if there is no room. */
void notes_keep_warning(const char *text);
bool notes_keep_fact(const struct fact *fact);
