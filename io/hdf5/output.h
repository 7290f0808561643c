/* Streams columns into a new HDF5 file. After a failure all further calls do nothing, and
 * output_commit() reports it. */
#pragma once

#include "core/status.h"
#include "io/hdf5/types.h"

#include <stdint.h>

struct output;
struct output_column;
struct output_table;

/* The file has a temporary name beside `path` until it is committed. In a `compact` one, columns
 * with the same content are links to one dataset. */
struct output *output_create(const char *path, bool compact);

/* Gives the file its name, or removes it after a failure. Frees `output`. */
enum status output_commit(struct output *output);

bool output_ok(const struct output *output);

/* Takes a failure from elsewhere, whose message is set, for the output's own. Accepts STATUS_OK. */
void output_note(struct output *output, enum status status);

/* Sets an attribute of the root to the field at `value`. */
void output_attribute(struct output *output, const char *name, enum field_type type,
                      const void *value);

/* `unit` may be null. It, and any text appended, must last until the column is closed. */
struct output_column *output_column_open(struct output *output, const char *group, const char *name,
                                         enum field_type type, const char *unit);

/* Appends `count` fields that lie `step` bytes apart; with a step of 0, the same one. */
void output_column_append(struct output_column *column, const void *first, size_t step,
                          size_t count);

/* In place of appending to a column of numbers, in a file that is not compact: gives it its length,
 * and then takes its chunks as press.h makes them, in any order. Those that never come are zeros.
 */
void output_column_reserve(struct output_column *column, uint64_t length);
void output_column_place(struct output_column *column, uint64_t index, const void *bytes,
                         size_t size);

/* The columns of `table` in `group`. `unit` is for the fields that inherit theirs. */
struct output_table *output_table_open(struct output *output, const struct table_schema *table,
                                       const char *group, const char *unit);
void output_table_append(struct output_table *table, const void *records, size_t count);
struct output_column *output_table_column(const struct output_table *table, size_t field);

/* Writes what is left of all open columns and tables, and frees them. */
void output_close_columns(struct output *output);
