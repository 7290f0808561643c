/* Reads Caliper's .cali files, and those of our own export, as profiles. io/gaps.h says how such a
 * profile states what it lacks. */
#pragma once

#include "io/cali/result.h"

/* Whether the name ends in .cali, or the content starts as such a file does. */
bool cali_recognize(const char *path);

/* Trusts nothing in the file. A message names it, and the line if one is at fault. Time and memory
 * are linear in its size. Clear `import` after a failure too. */
enum status cali_import(struct cali_import *import, const char *path);
void cali_import_clear(struct cali_import *import);

/* As profile_file_read_rank() and profile_file_read_values(). With only statistics, a rank has no
 * rows, and its totals are zeros. */
enum status cali_read_rank(const struct cali_import *import, uint32_t index, bool with_rows,
                           struct rank *rank);
bool cali_read_values(const struct cali_import *import, uint32_t index, uint32_t metric,
                      uint64_t *by_node);
