/* The views of h5-report that work on a job's folder rather than on a finished profile. */
#pragma once

#include "core/status.h"

int recover_main(int argc, char **argv);
int status_main(int argc, char **argv);

/* Does what `recover --profile-only` does. `live_dir` may be null. */
enum status recover_profile(const char *folder, const char *live_dir);
