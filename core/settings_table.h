/* The settings, and the table that serves the code that parses them or describes them. */
#pragma once

#include "core/status.h"

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SETTING_TEXT_SIZE = 1024, SETTING_PATTERNS_SIZE = 4096 };

#define DEFAULT_MAX_NODES 2000000
#define DEFAULT_OWN_CODE "executable,scripts"
#define DEFAULT_MAX_PATHS 20000
#define SETTING_OFF "off"

/* Holds no pointer, so that rank 0 can send it to the others as bytes. */
struct settings { // NOLINT(clang-analyzer-optin.performance.Padding): there are only a few
    bool enable;
    bool quiet;
    bool start_paused;
    char output[PATH_MAX];   /* empty: a name unique to the run */
    char live_dir[PATH_MAX]; /* empty: TMPDIR, or another local folder */
    uint64_t callers;        /* stack frames that key an MPI call; 1 is the call site alone */
    uint64_t max_nodes;      /* per process, and in the merged tree */
    uint64_t max_paths;      /* call paths, likewise */
    uint64_t max_rows;       /* ranks times nodes above which only chosen ranks keep rows */
    uint64_t writer_ranks;   /* the least size of a share: see core/profile/shares.h */
    uint64_t helper_seconds; /* how long rank 0 waits for h5-report */
    bool sample;
    uint64_t sample_rate;  /* per second of CPU time */
    uint64_t sample_delay; /* in seconds */
    uint64_t throttle;     /* calls of a tiny function after which it is no longer timed */
    char instrument[SETTING_PATTERNS_SIZE];
    char instrument_file[PATH_MAX];
    bool kokkos_fence, openmp;
    bool call_paths, check_paths;
    bool cuda;
    char cupti_library[PATH_MAX]; /* empty: the one that fits */
    bool waits, trace;
    uint64_t trace_memory;               /* in MiB, per process */
    char trace_ranks[SETTING_TEXT_SIZE]; /* as `report_ranks` */
    bool cycle_counter;
    bool cpu, memory;
    char papi[SETTING_TEXT_SIZE];         /* names of events, with commas between */
    char report_ranks[SETTING_TEXT_SIZE]; /* such as "0-3,17"; empty: the first 1,024 */
    char recipe[SETTING_TEXT_SIZE];       /* those that were applied */
    char report[SETTING_TEXT_SIZE];  /* views of h5-report; empty: the summary's first screen */
    char report_to[PATH_MAX];        /* stderr, stdout or a file */
    char forward[SETTING_TEXT_SIZE]; /* such as "caliper,itt" */
    char caliper_library[PATH_MAX];
    bool ranges;
    char skip_domains[SETTING_TEXT_SIZE];
    char own_code[SETTING_TEXT_SIZE]; /* see io/own_code.h */
    char archive[PATH_MAX];           /* or SETTING_OFF */
    bool archive_only;
    char archive_readers[SETTING_TEXT_SIZE];
    char energy_meter[PATH_MAX]; /* empty: the host's own; or SETTING_OFF */
};

enum setting_kind {
    SETTING_SWITCH,   /* bool */
    SETTING_COUNT,    /* uint64_t, from `least` to `most` */
    SETTING_PATH,     /* char[PATH_MAX]; see settings_path.h */
    SETTING_RANKS,    /* char[SETTING_TEXT_SIZE] */
    SETTING_NAMES,    /* char[SETTING_TEXT_SIZE]; with `keyword`, in its order and spelling */
    SETTING_PATTERNS, /* char[SETTING_PATTERNS_SIZE]; see pattern_list.h */
};

/* Until when a program may change a setting. */
enum setting_deadline { UNTIL_MPI_INIT, UNTIL_FIRST_EVENT, UNTIL_THE_END };

/* A word that people may write for a keyword. A list of them ends with nulls. */
struct setting_hint {
    const char *word, *keyword;
};

struct setting {
    const char *name;
    enum setting_kind kind;
    enum setting_deadline deadline;
    size_t offset;        /* in struct settings */
    const char *fallback; /* the default, as the user would write it */
    const char *unset;    /* what an empty default means */
    bool can_be_off;      /* a path that also takes any word for off, as SETTING_OFF */
    uint64_t least, most;
    const char *(*keyword)(size_t index); /* the only names that it takes; null past the last */
    const struct setting_hint *hints;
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
