/* A live file: one process's call trees, as it records them. A header is followed by records,
 * which are only ever appended, and which refer only to earlier ones. So the file can be read at
 * any moment, and after any death. Numbers are in the host's byte order, and times in ticks. */
#pragma once

#include "core/clock_scale.h"
#include "core/profile/rank.h"
#include "core/waits/counts.h"
#include "core/waits/excerpt_format.h"

#include <stdint.h>

#define LIVE_MAGIC "pmpiprof-live\n"
#define LIVE_SUFFIX ".live" /* a rank's file is JOB.RANK.live */

enum {
    LIVE_VERSION = 2,    /* 1 had no metric's role and no call's classes */
    LIVE_ALIGNMENT = 64, /* a cache line, so that threads never share one */
    JOB_ID_SIZE = 40,
    NAME_LIMIT = 4096,
    DEPTH_LIMIT = 4096,
    METRIC_LIMIT = 256,
    AWAITED_LIMIT = 15,
};

/* A distance in bytes from the start of the file; 0 for none. */
typedef uint32_t live_ref;

static inline size_t live_aligned(size_t size)
{
    return (size + LIVE_ALIGNMENT - 1) / LIVE_ALIGNMENT * LIVE_ALIGNMENT;
}

struct live_header {
    char magic[16];
    uint32_t version;
    uint32_t used; /* bytes, header included; grows only once the new record is whole */

    char job[JOB_ID_SIZE]; /* empty before MPI_Init */
    char host[HOST_SIZE];
    int32_t pid, rank, job_size;
    live_ref main_thread;

    double tick_length; /* in nanoseconds */
    double visit_ticks; /* what recording one visit costs */
    uint64_t sampler_nanoseconds;
    uint64_t first_ticks;
    uint64_t first_date; /* nanoseconds since 1970, at `first_ticks` */
    uint64_t seen_date;  /* a date at which the process was alive. Whoever copies it may set it. */

    /* Each is 0 until it happens. The run's ends are on the main thread's clock. */
    uint64_t run_start, run_end;
    uint64_t mpi_before_run, mpi_by_run_end; /* the main thread's `mpi_ticks` at each */
    uint64_t core_wait;                      /* nanoseconds of the run: see TOTAL_CORE_WAIT */
    uint64_t stopped_at;                     /* nothing was recorded after this */
    uint64_t pauses;                         /* see live_paused_ticks() */
    uint32_t finished;                       /* it recorded all of its MPI calls */

    uint32_t traced;           /* its chunks are wanted as a timeline */
    struct clock_fix fixes[2]; /* from the start and the end of the run; zeros until then */

    uint32_t ended; /* in a copy: its process records no more. Other hosts have no other sign. */
    live_ref plan;  /* the latest one */
};

enum live_type {
    LIVE_THREAD = 1,
    LIVE_NODE,
    LIVE_ANCHOR,
    LIVE_MODULE,
    LIVE_SITE,
    LIVE_PEER,
    LIVE_COMMUNICATOR,
    LIVE_FACT,
    LIVE_WARNING,
    LIVE_METRIC,
    LIVE_VALUE,
    LIVE_FRAME,
    LIVE_CHUNK,
    LIVE_WRITER, /* see writer.h */
    LIVE_PLAN,
    LIVE_HISTORY, /* see bins.h */
    LIVE_EXCERPT,
    LIVE_EXCERPT_BLOCK, /* a struct excerpt_block */
    LIVE_PATH_LIMIT,    /* has no content: the process came to the limit on call paths */
    LIVE_RESOURCES,     /* see resources.h, for the next two as well */
    LIVE_CPU_SET,
    LIVE_PLACEMENT,
    LIVE_DEVICE, /* see devices.h, for the next two as well */
    LIVE_STREAM,
    LIVE_DEVICE_LOSS,
};

_Static_assert(sizeof(struct live_header) <= 320, "the first record lies where it always has");

struct live_record {
    uint32_t size; /* with padding, and any text that follows the record's struct */
    uint32_t type;
};

/* A thread's clock is the process's less `lost_ticks`, so it stands still during a pause. When a
 * thread ends, a later one takes over its record and its nodes. */
struct live_thread {
    struct live_record record;
    live_ref current; /* the innermost open region, or an anchor */
    live_ref call;    /* the MPI call in progress: its path, or else its node */
    int32_t peer, tag;
    uint64_t call_start, last_call_end;
    uint64_t mpi_ticks;
    uint64_t lost_ticks;
    uint64_t pause_seen;   /* how much of the process's pauses is in `lost_ticks` */
    uint64_t frozen_at;    /* while this thread alone is paused, what its clock shows */
    uint64_t extra_ticks;  /* spent on reading meters and on unwinding */
    uint32_t hidden_count; /* open regions that are past a limit */
    uint32_t number;
    uint32_t ended;
    uint32_t traced;
    uint64_t dropped_events;        /* visits that found no room in the timeline */
    uint32_t awaited_count;         /* while `peer` is PEER_SEVERAL; it may pass the limit */
    int32_t awaited[AWAITED_LIMIT]; /* the peers of the call's active requests */
    live_ref last_call;             /* what `call` was last. Version 1 has other data here. */
};

enum { PEER_SEVERAL = -4 };

/* In `last_call_end`: so far ahead that no time has passed since. */
#define NO_CALL_YET ((uint64_t)INT64_MAX)

/* `pauses` is one word, so that it is never seen half changed. Its lowest bit is set in a pause.
 * The rest is the ticks spent paused; or, in a pause, the ticks spent otherwise. */
static inline uint64_t live_paused_ticks(uint64_t pauses, uint64_t now)
{
    return pauses & 1 ? now - (pauses >> 1) : pauses >> 1;
}

/* What the thread's clock shows when the process's shows `now`. */
static inline uint64_t live_thread_time(const struct live_thread *thread, uint64_t pauses,
                                        uint64_t now)
{
    if (thread->frozen_at)
        return thread->frozen_at;
    return now - thread->lost_ticks - (live_paused_ticks(pauses, now) - thread->pause_seen);
}

/* As a LIVE_ANCHOR, where a thread's tree hangs from its creator's. That stands for its parent's
 * path, and counts nothing. A row of a flat table is a node with no parent. The ticks of a kind
 * that is KIND_OWN_CLOCK are nanoseconds. */
struct live_node {
    struct live_record record;
    uint64_t calls, ticks, shortest, longest;
    double squares; /* the sum of squared visits */
    uint64_t entered;
    live_ref parent, name;
    union {
        uint64_t address; /* for the writer alone: of a name that needs no comparing */
        uint64_t number;  /* of a row */
    };
    live_ref thread, site;
    uint32_t kind, depth;
    union {
        live_ref successor; /* for the writer alone: see guess.h */
        live_ref whole;     /* likewise, in a live_call: the node of a path, or else itself */
        float meter_ticks;  /* likewise, of a function: what meters have added to `ticks` */
    };
    union {
        uint32_t classes; /* of a call: see enum call_class */
        uint32_t source;  /* of a region, for the writer alone: see enum range_source */
    };
    uint64_t untimed_calls; /* of a throttled function; not among `calls` */
    uint64_t began;         /* of the open visit, on the process's clock, if the thread is traced */
};

/* Whether it is one deeper than its parent. */
static inline bool live_node_is_level(const struct live_node *node)
{
    return node->record.type == LIVE_NODE && node->kind != NODE_CALL_PATH;
}

/* In `entered`: the node is a throttled function. */
enum { UNTIMED = 1 };

/* The bits of a frame's `state`. Each state has frames of its own, which the reader joins. */
enum { FRAME_BLOCKED = 1, FRAME_ON_MAIN_THREAD = 2, FRAME_STATES = 4 };

/* A node of a kind that is KIND_SAMPLED. It has a site or a name. */
struct live_frame {
    struct live_record record;
    uint64_t samples, nanoseconds;
    live_ref parent; /* a frame, a node or 0 */
    live_ref site;
    uint16_t kind;
    uint8_t state, cause; /* zeros in the first release. A system call has a cause. */
    char name[];
};

enum { LIVE_PREDECESSORS = 4, VOTE_BITS = 14 }; /* a vote stands for 2^VOTE_BITS ticks */

enum live_bytes { BYTES_SENT, BYTES_RECEIVED, BYTES_WRITTEN, BYTES_READ, BYTES_KINDS };

/* A node of kind NODE_MPI, NODE_CALL_PATH, NODE_OVERFLOW or NODE_FILE. A call counts at its path
 * and not at the node, which so has only the calls without one. A path has its node's classes and
 * depth. */
struct live_call {
    struct live_node node;
    uint64_t ticks_before;
    uint64_t bytes[BYTES_KINDS];
    uint64_t sizes[SIZE_CLASSES];

    /* See core/record/predecessors.h. Version 1 ends before these. */
    live_ref predecessors[LIVE_PREDECESSORS];
    uint64_t votes[LIVE_PREDECESSORS];
};

static inline size_t live_node_size(enum node_kind kind)
{
    bool is_call =
        kind == NODE_MPI || kind == NODE_CALL_PATH || kind == NODE_OVERFLOW || kind == NODE_FILE;
    return is_call ? sizeof(struct live_call) : sizeof(struct live_node);
}

/* What a reader can count on, in a file of any version. */
static inline size_t live_node_least_size(enum node_kind kind)
{
    size_t size = live_node_size(kind);
    return size == sizeof(struct live_call) ? offsetof(struct live_call, predecessors) : size;
}

/* A metric beyond the built-in ones. */
struct live_metric {
    struct live_record record;
    uint32_t unit, rule;
    uint16_t optional, role; /* as in struct metric */
    uint32_t failed;         /* some of it could not be measured, so the rank has no value */
    char name[];
};

struct live_value {
    struct live_record record;
    uint64_t value;
    live_ref node, metric;
};

static inline void live_combine(uint64_t *into, uint64_t value, enum metric_rule rule)
{
    if (rule != RULE_PEAK)
        *into += value;
    else if (value > *into)
        *into = value;
}

/* The low bits of an entry's `what`. A visit's is its node, which has none of them set. */
enum live_entry_kind {
    ENTRY_VISIT,
    ENTRY_SEND,
    ENTRY_RECEIVE,
    ENTRY_LONG_VISIT,
    ENTRY_LONG_SEND,
    ENTRY_LONG_RECEIVE,
    ENTRY_DEVICE_VISIT,
    ENTRY_LINK,
    ENTRY_PAUSE,
    ENTRY_PAYLOAD,
    ENTRY_MEMBERSHIP,
    ENTRY_KINDS = LIVE_ALIGNMENT,
};

/* In a chunk: a visit, or a message of the visit before it. New pages are most of what tracing
 * costs, so the common ones are small. Times are on the process's clock. */
struct live_entry {
    union {
        uint64_t time; /* when the visit began */
        struct {
            int32_t posted; /* counted from the start of its visit */
            uint16_t tag, bytes;
        } message;
    };
    uint32_t number; /* a visit's length, or a message's communicator */
    uint32_t what;   /* 0 past the last entry. A message has its peer above the kind. */
};

/* For what does not fit in that: a visit, with its node as `number` and its length as `amount`; or
 * a message, posted at `time`, with its bytes as `amount`. A visit on a device has its track as
 * `peer`, and its date and length in nanoseconds.
 *
 * A link of the visit before it is like a message. It has its kind and then its side above the
 * entry's kind, and its members above its number in `amount`. A pause of the main thread lasted
 * `amount`, between the call before and the one that began at `time`.
 *
 * A payload of the visit before it has the bytes sent as `time`, and those received as `amount`. A
 * membership has its side above the entry's kind, its numbers for messages and for collectives as
 * `number` and `time`, its members as `amount`, and its place as `peer`. */
struct live_long_entry {
    struct live_entry head;
    uint64_t amount;
    int32_t peer, tag;
};

enum { ENTRY_LINK_KINDS = 64 };

enum { LONG_ENTRY = sizeof(struct live_long_entry) / sizeof(struct live_entry) };

/* A part of one thread's timeline. */
struct live_chunk {
    struct live_record record;
    live_ref thread;
    struct live_entry entries[];
};

static inline size_t live_chunk_length(const struct live_chunk *chunk)
{
    return (chunk->record.size - sizeof *chunk) / sizeof *chunk->entries;
}

/* The head of the excerpt, and the counts of messages. A later one replaces an earlier one. */
struct live_excerpt {
    struct live_record record;
    struct excerpt_head head;
    uint32_t job_size;
    uint32_t has_strays, paused; /* as in struct excerpt_source */
    struct message_count counts[];
};

struct live_module {
    struct live_record record;
    char build_id[87];
    uint8_t kind; /* see enum module_kind */
    char path[];
};

struct live_site {
    struct live_record record;
    live_ref module, caller;
    uint64_t offset;
    uint32_t in_plugin; /* for the writer alone */
    uint32_t line;      /* these two are there only in a script */
    char function[];
};

struct live_peer {
    struct live_record record;
    uint64_t count, bytes;
    int32_t rank;
};

/* One thread's calls on all communicators of one name and size. */
struct live_communicator {
    struct live_record record;
    uint64_t calls, ticks, bytes_sent, bytes_received;
    live_ref thread;
    uint32_t size;
    char name[];
};

/* A tally of this name ends with the site that made its communicators, or with 0. */
#define LIVE_UNNAMED "(unnamed)"
enum { LIVE_ORIGIN_OFFSET = LIVE_ALIGNMENT - sizeof(live_ref) };
_Static_assert(offsetof(struct live_communicator, name) + sizeof LIVE_UNNAMED <= LIVE_ORIGIN_OFFSET,
               "the site lies in what earlier releases left as padding");

/* A later one replaces an earlier one of the same scope and key. */
struct live_fact {
    struct live_record record;
    uint32_t scope, type;
    uint64_t number;
    char key[]; /* and after its end, the text */
};

/* This fact of the run stays with its rank, where all others go to the profile. */
#define LIVE_EXECUTABLE_KEY "executable"

/* What a process that has joined no job yet would be. The absolute name of its folder follows. */
struct live_plan {
    struct live_record record;
    char job[JOB_ID_SIZE];
    uint64_t launch; /* the same on all ranks of one launch */
    uint64_t began;  /* when the rank started, in nanoseconds since 1970 */
    int32_t rank, job_size;
    uint32_t alone;
    uint32_t is_child; /* of a process that records; it is no rank */
};

struct live_warning {
    struct live_record record;
    char text[];
};
