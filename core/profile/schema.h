/* What a rank has of its own, and the description of its tables. The codec, its checks, the
 * reduction, profile.h5, the exports, SQL, the Python package and the manual all go by that. */
#pragma once

#include "core/profile/devices.h"
#include "core/profile/history.h"
#include "core/profile/placement.h"
#include "core/profile/profile.h"
#include "core/profile/table.h"
#include "core/profile/timeline.h"

/* The newest `since` of any field or table. The first release wrote edition 0. */
enum { SCHEMA_EDITION = 3 };

enum { HOST_SIZE = 72, PEER_OUTSIDE = -1, PEER_ANY = -2, PEER_UNKNOWN = -3 };
enum { EXECUTABLE_SIZE = 96 };
enum { TAG_ANY = -1, TAG_UNKNOWN = -2 };

enum { PEERS_KEPT = 8 };

/* Distinct world ranks, in the order of their requests. */
struct peers {
    int32_t ranks[PEERS_KEPT];
    uint8_t count;
    bool has_more; /* there may be others, or a receive from any source */
};

/* One node that the rank reached. */
struct row {
    uint32_t node;
    uint64_t visit_min, visit_max, visit_deviation; /* nanoseconds */
};

struct column {
    bool measured;    /* false: the rank has no value for this metric, which is not zero */
    uint64_t *values; /* by row; null while all are zero */
};

/* The rank's point-to-point sends to one peer. */
struct message {
    int32_t to; /* a world rank, or PEER_OUTSIDE */
    uint64_t count, bytes;
};

/* Where a thread was when its data ended. */
struct position {
    uint32_t thread; /* 0 is the thread that started MPI */
    uint32_t node;   /* the MPI call in progress, or the innermost open region, or NONE */
    bool in_call;
    int32_t peer, tag;    /* of the call, by world rank; or one of PEER_* and TAG_* */
    uint64_t nanoseconds; /* in the call so far, or else since the thread's latest MPI call */
    struct peers peers;   /* of a wait for several. Only live data has them. */
    uint32_t path;        /* the call path of the call, or NONE */
};

/* Its call path, or else its node. */
static inline uint32_t position_call(const struct position *position)
{
    return position->in_call && position->path != NONE ? position->path : position->node;
}

enum { PREDECESSORS_KEPT = 64 };

/* Two MPI calls that followed each other on a thread. Each has its call path, or NONE. */
struct predecessor {
    uint32_t node, path; /* NONE for MPI_Finalize, or for where the main thread's data ends */
    uint32_t previous, previous_path;
    uint64_t time; /* between them, in nanoseconds */
};

/* The earlier call's path, or else its node. */
static inline uint32_t predecessor_call(const struct predecessor *pair)
{
    return pair->previous_path == NONE ? pair->previous : pair->previous_path;
}

struct rank {
    int32_t id;
    int32_t pid;
    char host[HOST_SIZE];
    char executable[EXECUTABLE_SIZE]; /* its name, with any script; empty in older data */
    bool finished;                    /* its data runs to MPI_Finalize */
    bool has_rows; /* false past the limit on rows: then rows and columns are empty */
    uint64_t totals[TOTAL_COUNT];

    struct row *rows;           /* in no particular order; no node twice */
    struct column *columns;     /* by metric */
    struct message *messages;   /* ascending by peer */
    struct position *positions; /* of a finished rank, only threads inside an MPI call */
    struct wait_total *wait_total;
    struct wait *waits; /* the longest first */
    uint32_t row_count, column_count, message_count, position_count, wait_total_count, wait_count;
    struct bin *bins; /* its history, by time */
    struct bin_code *bin_code;
    uint32_t bin_count, bin_code_count;
    struct placement *placements; /* the main thread first */
    struct cpu_range *cpu_ranges;
    struct host_cpu *host_cpus; /* only one rank of a host has them, if any does */
    uint32_t placement_count, cpu_range_count, host_cpu_count;
    struct outside_mpi *outside_mpi;
    uint32_t outside_mpi_count;
    struct predecessor *predecessors; /* the longest first */
    uint32_t predecessor_count;
    struct device *devices;
    struct stream *streams;
    struct device_loss *device_loss;
    uint32_t device_count, stream_count, device_loss_count;
    struct timeline timeline;
};

/* The tables in which each rank has a run of entries. */
enum table_id {
    TABLE_ROWS,
    TABLE_MESSAGES,
    TABLE_POSITIONS,
    TABLE_EVENTS,
    TABLE_TRANSFERS,
    TABLE_LINKS,
    TABLE_PATH,
    TABLE_WAIT_TOTALS,
    TABLE_WAITS,
    TABLE_BINS,
    TABLE_BIN_CODE,
    TABLE_PLACEMENTS,
    TABLE_CPU_SETS,
    TABLE_TOPOLOGY,
    TABLE_OUTSIDE_MPI,
    TABLE_PREDECESSORS,
    TABLE_DEVICES,
    TABLE_STREAMS,
    TABLE_DEVICE_LOSSES,
    TABLE_PAYLOADS,
    TABLE_MEMBERSHIPS,
    TABLE_COUNT
};

struct rank_table {
    struct table_schema table;
    size_t entries, count; /* the offsets in a rank of its array, and of a uint32_t */
    const char *entry;     /* the word for one, as in the columns first_row and row_count */
    const struct table_field *owner; /* the column that says whose entry it is, if not "rank" */
    bool in_timeline;                /* only a traced rank has it, and it may be very long */
    bool is_numbered; /* others refer to its entries, so SQL and pandas number them */
    bool in_json;     /* the JSON export lists it as it is */
    unsigned since;   /* as in a field. In older data it is empty. */
};

extern const struct rank_table rank_tables[TABLE_COUNT];

static inline const struct table_field *table_owner(const struct rank_table *table)
{
    static const struct table_field rank = {.name = "rank"};
    return table->owner ? table->owner : &rank;
}

/* A rank as one entry of `head_table`. */
struct rank_head {
    int32_t id, pid;
    const char *host;
    bool finished, has_rows;
    const char *executable;
};

/* Each has one entry for each rank: its head, and its struct timeline. */
extern const struct table_schema head_table, timeline_table;
