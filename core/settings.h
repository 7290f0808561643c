/* Settings: one table gives each its name, parser, default, flag, variable and help.
 * Nothing here depends on the locale or changes errno. A new setting is a field in
 * settings_table.h and a row in settings_table.c. */
#pragma once

#include "core/settings_value.h"

/* How the launcher passes `--alone`: it holds the id of the process that was started. */
#define SETTINGS_ALONE_VARIABLE "_PMPIPROF_ALONE"

/* What was wrong with the user's settings, one sentence each. */
struct settings_problems {
    int count;
    bool may_be_opt_out; /* one of them was meant for `enable` or the archive */
    char text[16][320];
};

/* Fills `settings` from the defaults, the site's file, PMPIPROF_CONFIG and the PMPIPROF_*
 * variables, and `problems` with what it had to ignore. */
void settings_load(struct settings *settings, struct settings_problems *problems);

/* Applies the last two alone, and adds to `problems`. After what may be a mistyped opt-out, the
 * archive's file is private. */
void settings_apply_environment(struct settings *settings, struct settings_problems *problems);

/* What the first two alone give. The file is read once. */
const struct settings *settings_of_site(void);

/* Whether the job leaves a file in an archive; and whether that is all that it leaves. */
bool settings_archives(const struct settings *settings);
bool settings_only_archives(const struct settings *settings);

/* Whether it only archives, and does so by the site's file: its user may not know of the profiler.
 */
bool settings_left_to_site(const struct settings *settings);

/* Gives every setting its default. */
void settings_reset(struct settings *settings);

/* Sets one setting; a null `value` turns a switch on. On failure `settings` is unchanged, and the
 * message has the nearest valid spelling. */
enum status settings_set(struct settings *settings, const char *name, const char *value);

/* Applies a string such as `quiet, output="a b", callers=2`, left to right; ` #` starts a
 * comment, and variables in paths are expanded. Unlike PMPIPROF_CONFIG, it stops at the first bad
 * item, with the earlier ones applied. */
enum status settings_apply_strictly(struct settings *settings, const char *text);

/* Calls `visit` with each setting's name and its value as the user would write it. */
void settings_each(const struct settings *settings,
                   void (*visit)(const char *name, const char *value, void *context),
                   void *context);

/* Whether `pmpiprof --alone` started this process or an ancestor of it. `*very_process` says
 * whether it started this one. */
bool settings_alone(bool *very_process);
