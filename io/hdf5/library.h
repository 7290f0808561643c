/* The HDF5 library's global state and errors. Nothing in this folder is thread-safe. */
#pragma once

#include <hdf5.h>

/* Call before any other use of HDF5. From then on it prints nothing, locks no file and loads no
 * plugin. */
void hdf5_start(void);

/* Why the latest call to HDF5 failed. */
struct hdf5_failure {
    enum { HDF5_OTHER, HDF5_FOREIGN, HDF5_CUT, HDF5_SYSTEM } kind;
    char text[160];
};

const struct hdf5_failure *hdf5_failure(void);

/* Closes an object of any type. Accepts what a failed call returned. */
void hdf5_release(const hid_t *id);

/* An object that is closed at the end of its block. */
#define SCOPED_ID __attribute__((cleanup(hdf5_release))) const hid_t
