/* Reads columns from an HDF5 file that is not trusted. After a failure, whose message names the
 * file, all further calls give zeros and empty text. */
#pragma once

#include "core/status.h"
#include "io/hdf5/types.h"

#include <stdint.h>

struct input;
struct input_column;
struct input_table;

/* In place of the length that a column must have. */
#define ANY_LENGTH UINT64_MAX

/* Never null: see input_status(). */
struct input *input_open(const char *path);

/* Also frees the columns and tables that were opened. */
void input_close(struct input *input);

const char *input_path(const struct input *input);
enum status input_status(const struct input *input);
bool input_ok(const struct input *input);

/* Takes a failure from elsewhere, whose message is set, for the input's own. Accepts STATUS_OK. */
void input_note(struct input *input, enum status status);

/* Forgets a failure, so that damage in one place does not hide the rest. Returns it. */
enum status input_take_status(struct input *input);

/* Fails unless `valid`, because of a bad entry in `group`. Returns whether all is still well. */
bool input_require(struct input *input, bool valid, const char *group, uint64_t entry);

/* Whether a group that must be there has this member. */
bool input_has(struct input *input, const char *group, const char *name);

/* Of the root. An attribute is a number or a flag. */
bool input_has_attribute(struct input *input, const char *name);
void input_attribute(struct input *input, const char *name, enum field_type type, void *value);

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
