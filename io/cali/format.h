/* Caliper's .cali format, and what our export adds to it. docs/caliper.md describes both.
 *
 * A file has a record on each line. A `node` has an id, an attribute, a value and perhaps a parent.
 * An attribute is itself a node, whose ancestors state its type, properties and unit. A `ctx` is a
 * row of data: it refers to nodes, and has values of its own. `globals` is the run's metadata. */
#pragma once

/* The nodes that every file has without defining them. */
enum {
    CALI_ID_INT = 1,
    CALI_ID_UINT = 2,
    CALI_ID_STRING = 3,
    CALI_ID_DOUBLE = 5,
    CALI_ID_NAME = 8,
    CALI_ID_TYPE = 9,
    CALI_ID_PROPERTIES = 10,
    CALI_FIRST_FREE_ID = 12,
};

/* An attribute's properties. */
enum {
    CALI_AS_VALUE = 1,
    CALI_OF_PROCESS = 12,
    CALI_OF_THREAD = 20,
    CALI_NO_EVENTS = 64,
    CALI_HIDDEN = 128,
    CALI_NESTED = 256, /* its nodes are the steps of a path */
    CALI_GLOBAL = 512,
    CALI_AGGREGATABLE = 2048,
};

#define CALI_OWN_PREFIX "pmpiprof."
#define CALI_SETTING_PREFIX CALI_OWN_PREFIX "setting."
#define CALI_PROGRAM_PREFIX CALI_OWN_PREFIX "program."
#define CALI_JOB_SIZE "mpi.world.size"
#define CALI_RANK_COUNT CALI_OWN_PREFIX "rank_count"
#define CALI_FINISHED_COUNT CALI_OWN_PREFIX "finished_count"
#define CALI_HOST_COUNT CALI_OWN_PREFIX "host_count"
#define CALI_MPI_FUNCTION "mpi.function"

/* The attributes that say something about a node, an attribute or a record. */
#define CALI_NOTES(NOTE)                                                                 \
    NOTE(NOTE_TYPE, "cali.attribute.type")                                               \
    NOTE(NOTE_PROPERTIES, "cali.attribute.prop")                                         \
    NOTE(NOTE_UNIT, "attribute.unit")                                                    \
    NOTE(NOTE_ALIAS, "attribute.alias")                                                  \
    NOTE(NOTE_METRIC, CALI_OWN_PREFIX "metric") /* or the name of a total */             \
    NOTE(NOTE_ROLE, CALI_OWN_PREFIX "role")                                              \
    NOTE(NOTE_RULE, CALI_OWN_PREFIX "rule")                                              \
    NOTE(NOTE_MEASURED, CALI_OWN_PREFIX "measured") /* by how many, if it is optional */ \
    NOTE(NOTE_STATISTIC, CALI_OWN_PREFIX "statistic")                                    \
    NOTE(NOTE_RANK, "mpi.rank")                                                          \
    NOTE(NOTE_CHANNEL, "spot.channel")                                                   \
    NOTE(NOTE_KERNEL, "cupti.kernel.name")                                               \
    NOTE(NOTE_ACTIVITY, "cupti.activity.kind")                                           \
    NOTE(NOTE_HOST, CALI_OWN_PREFIX "host")                                              \
    NOTE(NOTE_EXECUTABLE, CALI_OWN_PREFIX "executable")                                  \
    NOTE(NOTE_PID, CALI_OWN_PREFIX "pid")                                                \
    NOTE(NOTE_FINISHED, CALI_OWN_PREFIX "finished")                                      \
    NOTE(NOTE_PRESENT, CALI_OWN_PREFIX "ranks_present")                                  \
    NOTE(NOTE_KIND, CALI_OWN_PREFIX "kind") /* from here on, of the next step alone */   \
    NOTE(NOTE_NAME, CALI_OWN_PREFIX "name")                                              \
    NOTE(NOTE_NUMBER, CALI_OWN_PREFIX "number")                                          \
    NOTE(NOTE_CLASSES, CALI_OWN_PREFIX "classes")                                        \
    NOTE(NOTE_MODULE, CALI_OWN_PREFIX "module")                                          \
    NOTE(NOTE_OFFSET, CALI_OWN_PREFIX "offset")                                          \
    NOTE(NOTE_FUNCTION, CALI_OWN_PREFIX "function")                                      \
    NOTE(NOTE_FILE, CALI_OWN_PREFIX "file")                                              \
    NOTE(NOTE_LINE, CALI_OWN_PREFIX "line")                                              \
    NOTE(NOTE_OWN_CODE, CALI_OWN_PREFIX "own_code")                                      \
    NOTE(NOTE_ROW, CALI_OWN_PREFIX "row") /* as a step, for a node outside the tree */

#define NOTE_CONSTANT(constant, name) constant,
enum cali_note { CALI_NOTES(NOTE_CONSTANT) NOTE_COUNT };

#define NOTE_NAME_OF(constant, name) name,
static const char *const cali_note_names[] = {CALI_NOTES(NOTE_NAME_OF)};

/* The role of an attribute that holds one of a rank's totals. */
#define CALI_ROLE_TOTAL "total"

/* What a column holds of a metric. One rank's own value is its sum. */
enum cali_statistic {
    STATISTIC_SUM,
    STATISTIC_MIN,
    STATISTIC_MAX,
    STATISTIC_MEAN,
    STATISTIC_VARIANCE,
    STATISTIC_MIN_RANK,
    STATISTIC_MAX_RANK,
    STATISTIC_COUNT,
};

static const char *const cali_statistic_words[] = {"sum",      "min",      "max",      "avg",
                                                   "variance", "min_rank", "max_rank", 0};
