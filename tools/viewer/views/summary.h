/* The summary of a whole job. */
#pragma once

#include "io/profile_file.h"
#include "io/text/page.h"

/* `name` is what the user would type for this profile. */
enum status summary_print(struct profile_file *file, const char *name, const struct page *page);

void summary_print_warnings(const struct profile *profile, const struct page *page);
