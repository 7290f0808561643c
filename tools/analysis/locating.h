/* Adds to the findings about the code before a call where that code lies. */
#pragma once

#include "tools/analysis/inquiry.h"

/* Also leads each finding from a call path to its call, so it comes after all finders. */
void findings_locate(struct inquiry *inquiry);
