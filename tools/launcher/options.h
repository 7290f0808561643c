/* The launcher's command line. */
#pragma once

#include "core/settings.h"
#include "tools/launcher/mpis.h"

enum action {
    ACTION_RUN,
    ACTION_HELP,
    ACTION_VERSION,
    ACTION_COLLECT,
    ACTION_LIST,
    ACTION_CLEAN,
    ACTION_SURVEY,
    ACTION_FUNCTIONS
};

/* The strings last as long as the process. */
struct options {
    enum action action;
    bool alone;
    const struct mpi *mpi;             /* that --mpi names, or null */
    char **command;                    /* what follows the flags: a program and its arguments */
    const char *values[SETTINGS_MOST]; /* by row of the settings table: valid, or null */
};

/* The value that a flag gave the setting of this name, or null. */
const char *options_value(const struct options *options, const char *name);

enum status options_parse(char **argv, struct options *options);
