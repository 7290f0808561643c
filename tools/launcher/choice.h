/* Which of the installed builds a command gets. */
#pragma once

#include "tools/launcher/builds.h"
#include "tools/launcher/options.h"
#include "tools/launcher/program.h"

/* Replaces `*build`, which is the default, if another fits better. Fails if the program has to run
 * unprofiled, with a message that says so. */
enum status choice_of_build(const struct options *options, const struct program *program,
                            struct build *build);
