/* The table behind core/settings.h, for the code that parses settings or describes them. */
#pragma once

#include "core/settings.h"

#include <stddef.h>

enum setting_kind {
    SETTING_SWITCH, /* bool */
    SETTING_COUNT,  /* uint64_t, from `least` to `most` */
    SETTING_PATH,   /* char[PATH_MAX]; see settings_path.h */
    SETTING_RANKS,  /* char[SETTING_TEXT_SIZE] */
    SETTING_NAMES,  /* char[SETTING_TEXT_SIZE]; with `keyword`, in its order and spelling */
};

/* Until when a program may change a setting. */
enum setting_deadline { UNTIL_MPI_INIT, UNTIL_FIRST_EVENT, UNTIL_THE_END };

struct setting {
    const char *name;
    enum setting_kind kind;
    enum setting_deadline deadline;
    size_t offset;        /* in struct settings */
    const char *fallback; /* the default, as the user would write it */
    const char *unset;    /* what an empty default means */
    uint64_t least, most;
    const char *(*keyword)(size_t index); /* the only names that it takes; null past the last */
    const char *help;
};

enum {
    SETTINGS_MOST = 64,
    SETTING_MOST_KEYWORDS = 32,
    SETTING_NAME_SIZE = 48,
    SETTING_USAGE_SIZE = 64,
    SETTING_DESCRIPTION_SIZE = 512,
};

extern const struct setting settings_table[];
extern const size_t settings_count;

/* The setting that the `length` bytes at `name` spell, or null. */
const struct setting *setting_find(const char *name, size_t length);

/* The setting whose name is closest to `name`. */
const struct setting *setting_nearest(const char *name);

/* Writes the setting's keywords with commas between, and returns `text`. */
const char *setting_keywords(const struct setting *setting, char text[SETTING_DESCRIPTION_SIZE]);

/* Write PMPIPROF_LIVE_DIR and live-dir for live_dir, and return `text`. */
const char *setting_variable(const struct setting *setting, char text[SETTING_NAME_SIZE]);
const char *setting_flag(const struct setting *setting, char text[SETTING_NAME_SIZE]);

/* For the help and the manual: the flag as in `--callers N`, and the help with the limits and the
 * default. Both return `text`. */
const char *setting_usage(const struct setting *setting, char text[SETTING_USAGE_SIZE]);
const char *setting_describe(const struct setting *setting, char text[SETTING_DESCRIPTION_SIZE]);
