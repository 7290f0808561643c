/* The views threads, binding and memory, as they are without options, and without caveats. */
#pragma once

#include "io/text/page.h"
#include "tools/analysis/findings.h"

void threads_print(const struct profile *profile, const struct analysis *analysis, unsigned rows,
                   const struct page *page);
enum status binding_print(struct profile_file *file, const struct page *page);
enum status memory_print(struct profile_file *file, const struct page *page);
