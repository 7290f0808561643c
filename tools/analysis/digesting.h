/* Judges a profile, and keeps what views of many jobs need. */
#pragma once

#include "io/digest.h"
#include "io/profile_file.h"
#include "tools/analysis/findings.h"

/* `*digest` is null after a failure. */
enum status digest_make(struct profile_file *file, struct digest **digest);
enum status digest_of_analysis(struct profile_file *file, const struct analysis *analysis,
                               struct digest **digest);

/* Gives a profile that has just been written its digest. Readers do without if that fails. */
void digest_store(const char *path);
