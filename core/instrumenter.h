/* The module that finds functions by name and patches them. It is built from instrument/, and
 * opened only by a process that needs it. Its functions may change errno. */
#pragma once

#include "core/settings_table.h"

#include <stdint.h>
#include <sys/types.h>

struct patched_host;

/* What the library lends to the module. */
struct instrumenter_host {
    const struct patched_host *events;
    /* Is called as a library that was opened starts, with an address in it. */
    void (*library_starts)(uintptr_t address);
    void (*warn)(const char *text);
    void (*note)(const char *key, const char *text);
    void (*note_count)(const char *key, uint64_t count);
    bool (*is_thread_of_mpi)(pid_t thread);
};

/* Whether a function that a profile names is worth patching. */
struct opinion {
    const char *pattern;
    const char *objection; /* follows "because"; null if there is none */
};

struct instrumenter {
    const char *version;

    /* Reads the patterns. Returns null, or what is wrong. It comes before the next five. */
    const char *(*read_patterns)(const char *list, const char *file);

    /* Patches the modules that are loaded. */
    void (*start)(const struct instrumenter_host *host, bool before_main);
    void (*add_library)(uintptr_t address);

    /* Tells the host what was left alone since the last call; at the end, also which patterns have
     * matched nothing. */
    void (*report)(bool is_the_end);

    /* Prints what would be patched in these files, of which the first is the program. False if a
     * pattern matches nothing. */
    bool (*list)(char *const paths[], size_t count);

    /* Fills in the objections to some functions of one file. */
    void (*judge)(const char *path, struct opinion *opinions, size_t count);
};

static inline bool instrumenter_is_wanted(const struct settings *settings)
{
    return *settings->instrument || *settings->instrument_file;
}

/* Opens the module in the install's folder for libraries. The message of a failure says why there
 * is none. In global scope, it hears of the libraries that are opened later. */
enum status instrumenter_open(const char *folder, bool in_global_scope,
                              const struct instrumenter **module);

/* The same for a program of the install. */
enum status instrumenter_open_for_tool(const struct instrumenter **module);
