/* A job that has an output and an archive leaves a link to that output beside each live file. Its
 * data belongs in the output, so the archive is given copies. */
#pragma once

#include "io/spool/live_file.h"

/* If the job has ended, moves its live files from this host to its output, copies the ranks that
 * have a link to its work folder in `place`, and removes the links. */
enum status signposts_follow(const struct live_folder *place, const char *job,
                             const char *live_dir);
