/* What pmpiprof does, in place of running a program, with the live files on this host. `words` is
 * what follows the flags. The settings come from the variables. */
#pragma once

#include "core/status.h"

/* --collect [FOLDER] */
enum status collect_job(char **words);

/* --list-live */
enum status collect_list(char **words);

/* --clean-live [JOB]... */
enum status collect_clean(char **words);
