/* Reads columns and tables of an input. After a failure they give zeros and empty text. They last
 * until the input is closed. */
#pragma once

#include "io/hdf5/input.h"

struct input_column;
struct input_table;

/* In place of the length that a column must have. */
#define ANY_LENGTH UINT64_MAX

struct input_column *input_column_open(struct input *input, const char *group, const char *name,
                                       enum field_type type, uint64_t length);

/* Stores `count` fields, `step` bytes apart. Text is read one entry at a time, and lasts until the
 * next read of its column. Reading in order is fast. */
void input_column_read(struct input_column *column, uint64_t first, size_t count, void *to,
                       size_t step);

/* The columns of `table` in `group`. They have one length, which the file is large enough for. */
struct input_table *input_table_open(struct input *input, const struct table_schema *table,
                                     const char *group, uint64_t length);
uint64_t input_table_length(const struct input_table *table);

/* Sets the members that the table has. Returns whether all is still well. */
bool input_table_read(struct input_table *table, uint64_t first, size_t count, void *records);

/* For a loop over a table: reads one entry. False after a failure, and at the end, where the table
 * rests. */
bool input_table_entry(struct input_table *table, uint64_t entry, void *record);

/* Frees the memory of a table that will not be read soon, and with it the text that it gave. */
void input_table_rest(struct input_table *table);
