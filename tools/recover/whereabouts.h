/* Says where a job's ranks are, or were last seen. */
#pragma once

#include "io/text/page.h"
#include "tools/recover/survey.h"

/* Who waits for whom, if any have waited for `patience` nanoseconds. */
void whereabouts_print_knot(const struct survey *survey, uint64_t patience, bool all,
                            const struct page *page);

/* A table of the ranks, grouped by place. Without `all`, it is cut to about a screen. */
void whereabouts_print_groups(const struct survey *survey, bool all, const struct page *page);

/* If ranks are missing, which, and the commands that collect them. */
void whereabouts_print_missing(const struct survey *survey, const struct page *page);

/* The files that were passed over, and why. */
void whereabouts_print_complaints(const struct survey *survey, const struct page *page);
