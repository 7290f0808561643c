/* The launcher's command line. */
#pragma once

#include "core/settings.h"

enum action {
    ACTION_RUN,
    ACTION_HELP,
    ACTION_VERSION,
    ACTION_COLLECT,
    ACTION_LIST,
    ACTION_CLEAN,
    ACTION_SURVEY
};

/* The strings are those of argv, or constants. */
struct options {
    enum action action;
    bool alone;
    char **command;                    /* what follows the flags: a program and its arguments */
    const char *values[SETTINGS_MOST]; /* by row of the settings table: valid, or null */
};

enum status options_parse(char **argv, struct options *options);
