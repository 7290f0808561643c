/* The marks of a heat map in text, from the least to the most. */
#pragma once

#include "io/text/page.h"
#include "io/text/units.h"

enum { SHADE_COUNT = 5 };

void shade_print(size_t shade, int width, const struct page *page);

/* "Up to:", then each shade with its limit, and a blank line. */
void shades_print_legend(const struct figure limits[SHADE_COUNT], const struct page *page);
