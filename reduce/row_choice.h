/* Which ranks keep their rows when ranks times nodes passes the setting `max_rows`. */
#pragma once

#include "core/profile/profile.h"
#include "core/settings.h"

enum { NOTABLE_RANKS = 6 };

/* Holds no pointer, so that rank 0 can send it to the others as bytes. */
struct row_choice {
    int32_t notable[NOTABLE_RANKS];
    uint32_t notable_count;
    int32_t reported_below; /* those of `report_ranks` below this one */
    uint32_t stride;        /* every multiple of this; 0 for none */
    char report_ranks[SETTING_TEXT_SIZE];
};

/* Chooses for the merged profile of a job: all ranks if they fit. Otherwise as many as fit, and at
 * least one: first the lowest rank and those with the extreme totals, then those that get a text
 * report, then ranks spread evenly over the job. It then adds a warning to `profile`; if that fails
 * the choice is still made. */
enum status row_choice_make(struct row_choice *choice, struct profile *profile,
                            const struct settings *settings);

bool row_choice_keeps(const struct row_choice *choice, int32_t rank);
