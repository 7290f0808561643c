/* What a shell would have expanded in a path. */
#pragma once

#include "core/phrase.h"
#include "core/status.h"

#include <limits.h>

enum path_expansion {
    PATH_START, /* a first part of ~, ~USER, $NAME or ${NAME}; the rest is as written */
    PATH_WHOLE, /* also every other $NAME and ${NAME}, for text that no shell has seen */
};

/* The result does not change under PATH_START, so it can be passed on as a flag or a variable.
 * Messages are in words that follow a setting's name. */
enum status settings_path_expand(struct phrase text, enum path_expansion how,
                                 char expanded[PATH_MAX]);
