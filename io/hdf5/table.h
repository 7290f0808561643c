/* A table is a group of datasets of one length. In memory, it is an array of records. */
#pragma once

#include "io/hdf5/library.h"

#include <stdbool.h>
#include <stddef.h>

/* The entries in a chunk. Writer and reader each hold one chunk of a column at a time. */
enum { CHUNK_ENTRIES = 16384, TEXT_CHUNK_BYTES = 1 << 20 };

enum field_type {
    FIELD_INT32,
    FIELD_INDEX = FIELD_INT32, /* a uint32_t in memory, so that NONE is -1 in the file */
    FIELD_UINT32,
    FIELD_INT64,
    FIELD_UINT64,
    FIELD_REAL,
    FIELD_FLAG,
    FIELD_TEXT, /* a const char * */
};

/* A member of a record, and its dataset. */
struct field {
    const char *name;
    enum field_type type;
    size_t offset;
    const char *unit; /* or null */
    bool added; /* after the first release. Where a file lacks it, it reads as zero or empty. */
};

/* The unit of a field that takes it from whatever its table describes. */
extern const char inherited_unit[];

struct table {
    const char *group;
    size_t record_size;
    const struct field *fields; /* up to one with no name */
};

/* The number of fields. */
size_t table_width(const struct table *table);

/* The bytes that a field takes in a record. */
size_t field_size(enum field_type type);

/* The HDF5 type of a field in a record. The caller closes it. */
hid_t field_hdf5_type(enum field_type type);

/* The same for text that ends with a null byte within `width` bytes, or H5T_VARIABLE. */
hid_t text_hdf5_type(size_t width);

/* Copies `count` fields that lie `from_step` bytes apart to places `to_step` bytes apart. */
void field_copy(enum field_type type, size_t count, void *to, size_t to_step, const void *from,
                size_t from_step);

bool bytes_are_zero(const void *bytes, size_t size);
