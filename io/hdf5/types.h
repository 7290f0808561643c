/* Fields as HDF5 and its chunks hold them. */
#pragma once

#include "core/profile/table.h"
#include "io/hdf5/library.h"

/* The entries in a chunk. Writer and reader each hold one chunk of a column at a time. */
enum { CHUNK_ENTRIES = 16384, TEXT_CHUNK_BYTES = 1 << 20 };

/* The HDF5 type of a field in a record. The caller closes it. */
hid_t field_hdf5_type(enum field_type type);

/* The same for text that ends with a null byte within `width` bytes, or H5T_VARIABLE. */
hid_t text_hdf5_type(size_t width);

/* Copies `count` fields that lie `from_step` bytes apart to places `to_step` bytes apart. */
void field_copy(enum field_type type, size_t count, void *to, size_t to_step, const void *from,
                size_t from_step);

bool bytes_are_zero(const void *bytes, size_t size);
