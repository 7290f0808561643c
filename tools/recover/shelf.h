/* Keeps ranks' values in a nameless file until the profile that they belong to is whole. */
#pragma once

#include "tools/recover/causes.h"

struct shelf;

enum status shelf_create(const char *folder, struct shelf **shelf);
void shelf_destroy(struct shelf *shelf);

/* Ranks may come in any order. */
enum status shelf_put(struct shelf *shelf, const struct rank *rank);

/* Writes profile.h5, with the rows that the job's setting `max_rows` allows. */
enum status shelf_write_profile(struct shelf *shelf, struct profile *profile, struct causes *causes,
                                const char *path);
