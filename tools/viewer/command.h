/* What the views of h5-report share. A view is a function like main(), with its own name as
 * argv[0], and one row of the table in main.c. Its --help is also its part of the manual page and
 * of bash completion. */
#pragma once

#include "io/profile_file.h"

#include <glib.h>
#include <stdio.h>

struct usage {
    const char *operands;    /* such as "OLD NEW" */
    int least, most;         /* how many; `most` is 0 for no limit */
    const char *description; /* for --help; may be null */
    /* Take text as G_OPTION_ARG_FILENAME, which leaves its bytes alone. Either may be null. */
    const GOptionEntry *options, *more_options;
};

/* Takes the options out of the arguments, which leaves the operands from argv[1] on. Answers
 * --help itself, and exits. */
enum status command_parse(const struct usage *usage, int *argc, char **argv);

/* Finds a keyword as people type it. The message for a wrong one starts "no such WHAT". */
enum status command_choose(const char *what, const char *word, const char *const keywords[],
                           size_t count, size_t *index);

/* With a null `word`, the ending of `output` chooses, and otherwise the first format. */
enum status command_choose_format(const char *word, const char *output, const char *const names[],
                                  size_t count, size_t *index);

/* Reads the whole number given to `option`. A null `text` leaves `*value` as it is. */
enum status command_number(const char *option, const char *text, int32_t least, int32_t *value);

/* Opens a profile, given as the file or as its folder. For a folder without one, the message says
 * what to run. */
enum status command_open(const char *name, struct profile_file **file);

/* The file that it opens. Freed with g_free(). */
char *command_profile_path(const char *name);

/* Whether --own-code was given. */
bool command_overrides_own_code(void);

/* For a profile that has come from a job: resolves its symbols, and marks the user's own code. */
enum status command_resolve(struct profile *profile);

/* Fails if `output`, which may be null, is the profile called `name`. */
enum status command_spare_input(const char *name, const char *output);

/* For a view of one profile: parses the arguments, opens the profile and calls `show` with it, its
 * name as typed, and `context`. Then frees the text of the options. Returns the exit status. */
int command_show(const char *description, const GOptionEntry *options, int argc, char **argv,
                 enum status (*show)(struct profile_file *file, const char *name, void *context),
                 void *context);

/* Finds a metric by its name as people type it. */
enum status command_metric(const struct profile *profile, const char *word, uint32_t *metric);

/* Calls `write` with the file at `path`, which appears whole or not at all; or with standard output
 * if `path` is null or "-". */
enum status command_write(const char *path, enum status (*write)(FILE *out, void *context),
                          void *context);

/* Prints the message of a failure. Returns the exit status: 0 or 2. */
int command_exit(enum status status);
