/* The names of columns, and the words in them, as profile.h5, SQL, CSV and pandas share them. */
#pragma once

#include "core/profile/schema.h"

#include <glib.h>

/* The columns of SQL's `nodes` before those of the metrics. In such a list spaces are between. */
#define NODE_COLUMNS                                                                          \
    "node parent depth kind in_tree name path site function file line module address number " \
    "ranks_present visit_mean visit_min visit_max visit_stddev part_of"

/* The columns `first`, which may be null, and those of the table's fields. For a rank's table, the
 * first say which entry it is. The text lasts. */
const char *table_columns(const char *first, const struct table_schema *table);
const char *rank_table_columns(const struct rank_table *table);

/* A metric has a column for each ending: one for a value, and seven for a spread. */
extern const char *const value_endings[], *const spread_endings[];

/* For each of the metrics' names, the start of its columns. These are safe text, and differ in any
 * letter case from each other, from `columns` and from "run". */
GStrv metric_stems(const GPtrArray *metrics, const char *columns, const char *const *endings);

/* Those in `nodes` and in the ranks' rows, which the table of metrics lists. */
GStrv metric_stems_in_nodes(const GPtrArray *metrics);
GStrv metric_stems_in_rows(const GPtrArray *metrics);

/* Only profile.h5 has times in nanoseconds. */
static inline const char *unit_as_shown(enum unit unit)
{
    return unit == UNIT_NANOSECONDS ? "seconds" : unit_words[unit];
}

/* A call's classes as words with spaces between, which last, and back. An unknown word is skipped.
 */
const char *words_of_classes(unsigned classes);
unsigned classes_of_words(const char *words);

/* The position of `word`, which may be null, among words that end with a null; or NONE. */
uint32_t word_number(const char *const *words, const char *word);

/* The kind that a file names. One that no file of this release can have is another kind. */
enum node_kind kind_of_word(const char *word, bool in_tree);
