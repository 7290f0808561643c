/* What a reader accepts, the later stages must accept too. These abort if one does not. */
#pragma once

#include "core/profile/rank.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void require(bool condition, const char *what);

/* Merges the profile, and takes the result through the encoding. The caller owns what it gets. */
struct profile *pass_on_profile(const struct profile *profile);

/* Does the same for one of its ranks, which it changes. `whole` is from the function above. */
void pass_on_rank(struct rank *rank, const struct profile *profile, struct profile *whole);
