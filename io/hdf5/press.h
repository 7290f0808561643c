/* The filters of a column, and a way to apply them to a chunk outside its file. For the files of
 * this folder alone. */
#pragma once

#include "core/bytes.h"
#include "core/status.h"
#include "io/hdf5/types.h"

/* Gives the properties of a new dataset its chunks and filters. `stored` is its HDF5 type. Negative
 * on a failure. */
herr_t press_set_filters(hid_t storage, hid_t stored, hsize_t chunk, bool compact);

struct press;

struct press *press_create(void);
void press_destroy(struct press *press);

/* Appends CHUNK_ENTRIES numbers to `bytes`, as a file that is not compact holds them. */
enum status press_chunk(struct press *press, enum field_type type, const void *values,
                        struct bytes *bytes);
