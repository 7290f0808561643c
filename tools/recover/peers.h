/* Whom ranks wait for, in the words of one cell of a table. */
#pragma once

#include "tools/recover/survey.h"

/* Orders as strcmp does. */
int peers_compare(const struct peers *a, const struct peers *b);

/* "2" or "1,3" if the sightings agree; "rank+1" or "rank-1,+1" if they do relative to their own
 * ranks; or else "various". Freed with g_free(). */
char *peers_label(const struct sighting *sightings, size_t count, int64_t job_size);
