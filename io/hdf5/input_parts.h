/* What input.c, which has the file and its failures, shares with input_column.c. */
#pragma once

#include "io/hdf5/input.h"

#include <glib.h>

struct input {
    char *path;
    uint64_t size;
    hid_t file;
    enum status status;
    GPtrArray *columns, *tables;
};

/* Fails unless `valid`, as damage at `where`. Returns whether all is still well. */
bool input_expect(struct input *input, bool valid, const char *where, const char *cause);

/* Passes on what HDF5 returned. */
hid_t input_check(struct input *input, hid_t result, const char *where);

/* Any byte but 0 and 1 is undefined as a bool. */
void input_mend_flags(void *flags, size_t count);

void input_column_free(void *data);

const char *input_start_watch(const char *path);
void input_end_watch(const char *const *path);

/* Tells the watcher that HDF5 works on the file until the end of the block. They do not nest. */
#define WATCH(input)                                                              \
    __attribute__((cleanup(input_end_watch), unused)) const char *const watched = \
        input_start_watch((input)->path)
