/* Settings: one table gives each its name, parser, default, flag, variable and help.
 * Nothing here depends on the locale or changes errno. A new setting is a field below and a row in
 * settings_table.c. */
#pragma once

#include "core/status.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum { SETTING_TEXT_SIZE = 1024 };

#define DEFAULT_MAX_NODES 2000000

/* How the launcher passes `--alone`: it holds the id of the process that was started. */
#define SETTINGS_ALONE_VARIABLE "_PMPIPROF_ALONE"

/* Holds no pointer, so that rank 0 can send it to the others as bytes. */
struct settings { // NOLINT(clang-analyzer-optin.performance.Padding): there are only a few
    bool enable;
    bool quiet;
    bool start_paused;
    char output[PATH_MAX];   /* empty: a name unique to the run */
    char live_dir[PATH_MAX]; /* empty: TMPDIR, or another local folder */
    uint64_t callers;        /* stack frames that key an MPI call; 1 is the call site alone */
    uint64_t max_nodes;      /* per process, and in the merged tree */
    uint64_t max_rows;       /* ranks times nodes above which only chosen ranks keep rows */
    uint64_t helper_seconds; /* how long rank 0 waits for h5-report */
    bool sample;
    uint64_t sample_rate;  /* per second of CPU time */
    uint64_t sample_delay; /* in seconds */
    uint64_t throttle;     /* calls of a tiny function after which it is no longer timed */
    bool kokkos_fence, openmp;
    bool trace;
    uint64_t trace_memory;               /* in MiB, per process */
    char trace_ranks[SETTING_TEXT_SIZE]; /* as `report_ranks` */
    bool cycle_counter;
    bool cpu, memory;
    char papi[SETTING_TEXT_SIZE];         /* names of events, with commas between */
    char report_ranks[SETTING_TEXT_SIZE]; /* such as "0-3,17"; empty: the first 1,024 */
    char recipe[SETTING_TEXT_SIZE];       /* those that were applied */
    char report[SETTING_TEXT_SIZE];  /* views of h5-report; empty: the summary's first screen */
    char report_to[PATH_MAX];        /* stderr, stdout or a file */
    char forward[SETTING_TEXT_SIZE]; /* "caliper", or empty */
    char caliper_library[PATH_MAX];
};

/* What was wrong with the user's settings, one sentence each. */
struct settings_problems {
    int count;
    char text[16][320];
};

/* Fills `settings` from the defaults, PMPIPROF_CONFIG and the PMPIPROF_* variables, and `problems`
 * with what it had to ignore. */
void settings_load(struct settings *settings, struct settings_problems *problems);

/* Gives every setting its default. */
void settings_reset(struct settings *settings);

/* Sets one setting; a null `value` turns a switch on. On failure `settings` is unchanged, and the
 * message has the nearest valid spelling. */
enum status settings_set(struct settings *settings, const char *name, const char *value);

/* Applies a string such as `quiet, output="a b", callers=2`, left to right; ` #` starts a
 * comment, and variables in paths are expanded. Each item that has to be ignored adds a sentence to
 * `problems`, which starts with `source`. */
void settings_apply(struct settings *settings, const char *text, const char *source,
                    struct settings_problems *problems);

/* The same, but stops at the first bad item, with the earlier ones applied. */
enum status settings_apply_strictly(struct settings *settings, const char *text);

/* Calls `visit` with each setting's name and its value as the user would write it. */
void settings_each(const struct settings *settings,
                   void (*visit)(const char *name, const char *value, void *context),
                   void *context);

/* Whether `text` is a value that `report_ranks` takes. */
bool settings_is_rank_list(const char *text);

/* Whether a value of `report_ranks` chooses `rank`. */
bool settings_chooses_rank(const char *report_ranks, int rank);

/* Whether `pmpiprof --alone` started this process or an ancestor of it. `*very_process` says
 * whether it started this one. */
bool settings_alone(bool *very_process);
