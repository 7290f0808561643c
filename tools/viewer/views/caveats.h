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
