/* Explains the patterns that matched nothing. */
#pragma once

#include "instrument/choose/pattern_set.h"

/* Gives `say` one sentence or more for each, with the nearest names in these files, of which the
 * first is the program. Returns how many such patterns there are. It demangles every name. */
size_t misses_explain(const struct pattern_set *set, char *const paths[], size_t count,
                      void (*say)(const char *text));
