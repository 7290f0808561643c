/* A profile's digest, kept after the end of its HDF5 data. To open a profile with HDF5 and judge it
 * takes a hundred times as long as to read this. It is only a cache: a checksum of the whole file
 * ties it to the very bytes that it was made from. */
#pragma once

#include "io/digest.h"

/* Whether the file is small enough to have one. A larger one is judged faster than it is read. */
bool digest_suits_file(const char *path);

/* If this fails, the file is still a whole profile. */
bool digest_append(const char *path, const struct digest *digest);

/* Null if the file cannot be read, has no digest, or has changed since. It does not use HDF5. */
struct digest *digest_load(const char *path);
