/* Which rows a listing shows, and in what order. */
#pragma once

#include "tools/viewer/views/sheet.h"

void sheet_choose_rows(struct sheet *sheet);
void sheet_print_left_out(const struct sheet *sheet, const struct page *page);

/* Whether `label` holds `filter`, in any letter case and as a table shows it. */
bool listing_matches(const char *label, const char *filter);

/* Whether it holds one of the filters, which end with a null. Without any, all labels pass. */
bool listing_passes(const char *label, char *const *filters);
