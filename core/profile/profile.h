/* The profile of one rank, some ranks or a whole job: a tree, and statistics over those ranks.
 * Each rank's own values are apart from it, in rank.h, so its size does not grow with ranks.
 *
 * Fields are there to be read. Whatever adds to an array goes through a function, because the
 * profile owns all its text and keeps indexes. Nothing here is thread-safe. */
#pragma once

#include "core/profile/packed.h"
#include "core/profile/roles.h"
#include "core/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* In place of an index: no parent, site, caller or module; or a failure to add one. */
#define NONE UINT32_MAX

/* Class 0 is an empty message; class n holds 2^(n-1) to 2^n - 1 bytes; the last has no top. */
enum { SIZE_CLASSES = 36 };

struct node {
    /* These five are the node's identity. */
    const char *name; /* the user's bytes: not always UTF-8 */
    uint64_t number;
    uint32_t parent; /* always an earlier node */
    uint32_t site;
    enum node_kind kind : 16;

    unsigned classes : 16; /* of a call: see enum call_class. Its name and kind decide them. */
    uint32_t ranks_present;
    uint64_t *sizes; /* messages in each size class, over all ranks; or null */
};

/* Whether the two have the same identity. */
static inline bool node_is(const struct node *a, const struct node *b)
{
    return a->parent == b->parent && a->site == b->site && a->kind == b->kind &&
           a->number == b->number && strcmp(a->name, b->name) == 0;
}

/* The node that this one is a share of, or NONE. */
static inline uint32_t node_part_of(const struct node *node)
{
    return kind_is(node->kind, KIND_PART) ? node->parent : NONE;
}

/* As files and tables have it. Their readers take whatever has a parent for a piece of the tree, so
 * there a part has none, and its number tells it from those of other nodes. */
static inline struct node node_as_row(const struct node *node)
{
    struct node row = *node;
    if (kind_is(node->kind, KIND_PART)) {
        row.number = node->parent;
        row.parent = NONE;
    }
    return row;
}

/* Ends the path of a module without a build ID, if the file there is not the one that ran. */
#define MODULE_GONE " (deleted)"

/* Spools and live files store the numbers: add at the end. Older data has only libraries. */
enum module_kind { MODULE_LIBRARY, MODULE_EXECUTABLE, MODULE_SCRIPT, MODULE_KIND_COUNT };

static const char *const module_kind_words[] = {"library", "executable", "script", NULL};

/* Its identity is its build ID, or its path if it has none. */
struct module {
    const char *path;
    const char *build_id; /* in hexadecimal; empty if it has none */
    int32_t rank;         /* the lowest that loaded it, whose path this is */
    enum module_kind kind;
};

struct site {
    /* These three are the site's identity. */
    uint32_t module;
    uint32_t caller; /* with the setting `callers`, the next frame out: an earlier site */
    uint64_t offset; /* the return address, as an address in the module's ELF file */

    /* Empty or 0 until symbols are resolved, and where there are none. */
    const char *function; /* as compiled, not one inlined into it; demangled */
    const char *file;
    uint32_t line;  /* of the call itself, which may lie in an inlined function */
    bool is_own;    /* it is in the user's own code: see io/own_code.h */
    uint64_t start; /* of the function, by the unwind tables, so also if it has no name */
    uint32_t first_inlined, inlined_count; /* in the profile's `inlined`, innermost first */

    const char *callee; /* the name of the MPI nodes that have this site, or null. Not stored. */
};

/* A function that was inlined around a site, and where the next function out calls it. */
struct inlined {
    const char *function, *call_file;
    uint32_t call_line;
    bool call_is_own;
};

/* A function of the source, and the place in it that leads to a site. Empty or 0 if unknown. */
struct source_frame {
    const char *function, *file;
    uint32_t line;
    bool is_own;
};

struct metric {
    const char *name; /* its identity */
    enum unit unit;
    enum metric_rule rule;
    enum metric_role role;
    bool optional; /* a rank that lacks it has no value; otherwise that rank has zeros */

    uint32_t ranks;        /* how many ranks have a value: the population of each spread */
    int32_t first_rank;    /* the lowest of them */
    struct packed spreads; /* read with profile_spread() */
};

/* The model of a metric with this role. `name` is read only if the role is shared. */
struct metric metric_of_role(enum metric_role role, const char *name);

/* ROLE_OTHER if there is none. */
enum metric_role role_named(const char *name);

bool metric_is_built_in(const char *name);

static inline bool metric_includes_children(const struct metric *metric)
{
    return metric->rule == RULE_WITH_CHILDREN || metric->rule == RULE_WITH_DESCENDANTS;
}

/* False where the metric is never measured, so that its zero there is no value. */
static inline bool metric_applies(const struct metric *metric, enum node_kind kind)
{
    return !(metric_roles[metric->role].traits & ROLE_IS_METER) || kind_is(kind, KIND_METERED);
}

/* The total of some nodes, with the value of one more. `outermost`: none of them is above it. */
uint128 metric_fold(enum metric_rule rule, uint128 total, uint128 value, bool outermost);

/* With `node` NONE, the spread of a node that none of the metric's ranks reached. */
static inline struct spread metric_spread(const struct metric *metric, uint32_t node)
{
    struct spread spread = packed_spread(&metric->spreads, node);
    if (spread.max > 0)
        return spread;
    /* All ranks tie at zero, so a zeroed spread need not name one. */
    return (struct spread){.min_rank = metric->first_rank, .max_rank = metric->first_rank};
}

/* What each rank adds up to. Times are in nanoseconds. */
enum total {
    TOTAL_RUN,        /* from the end of MPI_Init to the start of MPI_Finalize, less pauses */
    TOTAL_MPI,        /* the main thread's MPI calls within the run */
    TOTAL_USEFUL,     /* the run less TOTAL_MPI */
    TOTAL_THREAD_MPI, /* MPI calls on all other threads */
    TOTAL_MPI_CALLS,
    TOTAL_BYTES_SENT,
    TOTAL_BYTES_RECEIVED,
    TOTAL_THREADS,       /* the most that recorded at one time */
    TOTAL_CORE_WAIT,     /* the main thread was ready to run, but had no core; 0 if not measured */
    TOTAL_EVENTS,        /* timed visits to nodes of the tree */
    TOTAL_PROFILER,      /* an estimate of the time that recording took, on all threads */
    TOTAL_PEAK_RESIDENT, /* the most memory that the process had held; 0 if not measured */
    TOTAL_COUNT,
};

/* Spools store totals in this order: add at the end. The first release had this many. */
enum { FIRST_RELEASE_TOTALS = TOTAL_PROFILER + 1 };

static const struct {
    const char *name;
    enum unit unit;
} total_rows[TOTAL_COUNT] = {
    [TOTAL_RUN] = {"run_time", UNIT_NANOSECONDS},
    [TOTAL_MPI] = {"mpi_time", UNIT_NANOSECONDS},
    [TOTAL_USEFUL] = {"useful_time", UNIT_NANOSECONDS},
    [TOTAL_THREAD_MPI] = {"thread_mpi_time", UNIT_NANOSECONDS},
    [TOTAL_MPI_CALLS] = {"mpi_calls", UNIT_COUNT},
    [TOTAL_BYTES_SENT] = {"bytes_sent", UNIT_BYTES},
    [TOTAL_BYTES_RECEIVED] = {"bytes_received", UNIT_BYTES},
    [TOTAL_THREADS] = {"threads", UNIT_COUNT},
    [TOTAL_CORE_WAIT] = {"core_wait_time", UNIT_NANOSECONDS},
    [TOTAL_EVENTS] = {"events", UNIT_COUNT},
    [TOTAL_PROFILER] = {"profiler_time", UNIT_NANOSECONDS},
    [TOTAL_PEAK_RESIDENT] = {"peak_resident", UNIT_BYTES},
};

static inline const char *total_name(enum total total)
{
    return total_rows[total].name;
}

static inline enum unit total_unit(enum total total)
{
    return total_rows[total].unit;
}

static inline bool total_is_known(enum total total, uint64_t value)
{
    return (total != TOTAL_CORE_WAIT && total != TOTAL_PEAK_RESIDENT) || value > 0;
}

enum fact_scope { FACT_RUN, FACT_SETTING, FACT_PROGRAM };
enum fact_type { FACT_TEXT, FACT_INTEGER, FACT_UNSIGNED, FACT_REAL };

static const char *const fact_scope_words[] = {"run", "setting", "program", NULL};
static const char *const fact_type_words[] = {"text", "integer", "unsigned", "real", NULL};

/* Metadata. Where ranks disagree, the lowest one's value stands. The keys of FACT_RUN are
 * command, program, directory, user, date (ISO 8601, UTC), mpi_library, version, clock and job, and
 * those in placement.h. */
struct fact {              /* NOLINT(clang-analyzer-optin.performance.Padding): a profile has few */
    enum fact_scope scope; /* with the key, its identity */
    const char *key;
    enum fact_type type;
    const char *text;
    union {
        int64_t integer;
        uint64_t natural;
        double real;
    } number;
    int32_t rank;
};

enum { WARNING_RANKS = 8, WARNING_LIMIT = 256, ALIKE_WARNING_LIMIT = 32 };

struct warning {
    const char *text;             /* its identity */
    uint32_t rank_count;          /* 0 for one about the whole profile */
    int32_t ranks[WARNING_RANKS]; /* the lowest, ascending */
};

struct profile {
    uint32_t job_size;       /* ranks in the job, seen or not */
    uint32_t rank_count;     /* ranks whose data is here */
    uint32_t finished_count; /* those whose data runs to MPI_Finalize */
    int32_t first_rank;      /* the lowest that is here */
    struct spread totals[TOTAL_COUNT];
    struct packed visits; /* read with profile_visits() */

    struct node *nodes;
    struct site *sites;
    struct module *modules;
    struct metric *metrics;
    struct fact *facts;
    struct warning *warnings;
    uint32_t node_count, site_count, module_count, metric_count, fact_count, warning_count;
    uint32_t part_count; /* how many of the nodes are call paths */

    struct inlined *inlined; /* only once symbols are resolved, so it is in no spool */
    uint32_t inlined_count;

    struct profile_storage *storage; /* private: text, capacities and indexes */
};

/* A profile of no ranks, with the built-in metrics. Null if memory is short. */
struct profile *profile_create(void);
void profile_destroy(struct profile *profile);

/* The MPI function that made the communicators of a row with no name of its own. Null for any other
 * node, and if that call was not recorded. */
static inline const char *profile_maker_of(const struct profile *profile, const struct node *node)
{
    return node->kind == NODE_COMMUNICATOR && node->site != NONE ? profile->sites[node->site].callee
                                                                 : NULL;
}

/* Whether the node may have its parent, which is NONE or one of the profile's. */
static inline bool profile_allows_parent(const struct profile *profile, const struct node *node)
{
    return node->parent == NONE ? !kind_is(node->kind, KIND_PART)
                                : kind_may_hang_from(node->kind, profile->nodes[node->parent].kind);
}

static inline bool profile_is_complete(const struct profile *profile)
{
    return profile->job_size > 0 && profile->finished_count == profile->job_size;
}

/* Each finds the entry with this identity, or else adds it, in constant expected time. Only the
 * identity and what follows from it are read, and text is copied. Returns the index, or NONE if
 * memory is short. */
uint32_t profile_add_node(struct profile *profile, const struct node *identity);
uint32_t profile_add_site(struct profile *profile, const struct site *identity);
uint32_t profile_add_module(struct profile *profile, const char *path, const char *build_id);
uint32_t profile_add_metric(struct profile *profile, struct metric model);

/* Makes room for `count` nodes in all, which saves growing by steps. False if memory is short. */
bool profile_reserve_nodes(struct profile *profile, uint32_t count);

/* Gives `into` the metrics of `from`, and its counts of ranks and totals, but no node's values.
 * `into` is new, so each metric keeps its number. */
enum status profile_copy_metrics(struct profile *into, const struct profile *from);

/* These two save memory. After the first, no node may be added or found by its identity. After the
 * second, every node's spreads and visits read as zeros, and it has no sizes. */
void profile_drop_node_index(struct profile *profile);
void profile_drop_node_values(struct profile *profile);

/* As profile_add_site(), and copies function, file and line to an entry that has none yet. */
uint32_t profile_add_resolved_site(struct profile *profile, const struct site *site);

/* Appends a copy, with its text. False if memory is short. */
bool profile_add_inlined(struct profile *profile, struct inlined inlined);

/* One of the functions that a site lies in. Level 0 is the innermost, and `inlined_count` is the
 * function as compiled. */
struct source_frame profile_source_frame(const struct profile *profile, const struct site *site,
                                         uint32_t level);

/* Adds the fact, or replaces one of the same identity from the same or a higher rank. */
enum status profile_set_fact(struct profile *profile, const struct fact *fact);

/* Adds the warning, or adds its ranks to the one with the same text. */
enum status profile_add_warning(struct profile *profile, const struct warning *warning);

/* Adds a warning about the whole profile. */
enum status profile_warn(struct profile *profile, const char *format, ...) PRINTF_LIKE(2, 3);

/* Keeps at most WARNING_LIMIT warnings, and ALIKE_WARNING_LIMIT that start with the same words, so
 * that one flood hides no other warning. Adds one that says so if any went. Which ones stay does
 * not depend on the order in which they came, or on earlier calls. */
enum status profile_limit_warnings(struct profile *profile);

/* From now on the profile copies no text, so what it is given must outlive it. */
void profile_borrow_text(struct profile *profile);

/* A copy of `text` that lives as long as the profile. Null if memory is short. */
const char *profile_keep_text(struct profile *profile, const char *text);

/* Makes `node.sizes` exist, zeroed, and returns it. Null if memory is short. */
uint64_t *profile_open_sizes(struct profile *profile, uint32_t node);

struct spread profile_spread(const struct profile *profile, uint32_t metric, uint32_t node);
struct visits profile_visits(const struct profile *profile, uint32_t node);

/* False if memory is short. */
static inline bool profile_set_spread(struct profile *profile, uint32_t metric, uint32_t node,
                                      struct spread spread)
{
    return packed_set_spread(&profile->metrics[metric].spreads, node, spread);
}

bool profile_set_visits(struct profile *profile, uint32_t node, struct visits visits);

/* Both add to what the node has. `counts` is by size class, or null. False if memory is short. */
bool profile_add_visits(struct profile *profile, uint32_t node, struct visits visits);
bool profile_add_sizes(struct profile *profile, uint32_t node, const uint64_t *counts);

/* The parent, if its time includes the node's; or NONE. Samples, and visits on a device's clock,
 * hang below what they belong to, but are no part of its time. Call paths repeat theirs. */
uint32_t profile_enclosing(const struct profile *profile, uint32_t node);

/* Turns values that include children into each node's own. None goes below zero. */
void profile_subtract_children(const struct profile *profile, uint128 *by_node);

/* Marks the ancestors of each node that is marked. */
void profile_mark_ancestors(const struct profile *profile, bool *by_node);

/* NONE, or null, if there is none. */
uint32_t profile_find_node(const struct profile *profile, const struct node *identity);
uint32_t profile_find_site(const struct profile *profile, const struct site *identity);
uint32_t profile_find_module(const struct profile *profile, const char *path, const char *build_id);
uint32_t profile_find_metric(const struct profile *profile, const char *name);
uint32_t profile_find_role(const struct profile *profile, enum metric_role role); /* not shared */
const struct fact *profile_find_fact(const struct profile *profile, enum fact_scope scope,
                                     const char *key);
bool profile_has_setting(const struct profile *profile, const char *key, const char *value);

/* Empty if there is no such fact, or if it is a number. */
const char *profile_fact_text(const struct profile *profile, enum fact_scope scope,
                              const char *key);

/* Whether some rank has values of a metric, which may be NONE. */
static inline bool profile_measured(const struct profile *profile, uint32_t metric)
{
    return metric != NONE && profile->metrics[metric].ranks > 0;
}

/* Zeros if the profile has no metric with this role. */
static inline struct spread profile_role_spread(const struct profile *profile,
                                                enum metric_role role, uint32_t node)
{
    uint32_t metric = profile_find_role(profile, role);
    return metric == NONE ? (struct spread){0} : profile_spread(profile, metric, node);
}

/* The metric that is a sampled frame's time, running or blocked; or NONE. The first release
 * sampled no blocked time. */
static inline uint32_t profile_frame_time(const struct profile *profile)
{
    uint32_t metric = profile_find_role(profile, ROLE_FRAME_TIME);
    return metric != NONE ? metric : profile_find_role(profile, ROLE_SAMPLE_TIME);
}
