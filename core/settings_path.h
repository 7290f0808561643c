/* The start of a path that no shell has seen, as in a file of settings. */
#pragma once

#include "core/settings_value.h"

/* If the first part of `*path` is ~, ~USER, $NAME or ${NAME}, takes it off and gives what it stands
 * for. Otherwise `start` is empty. Messages are in words that follow a setting's name. */
enum status settings_path_expand(struct phrase *path, char start[PATH_MAX]);
