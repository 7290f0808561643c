/* The kinds of node and the classes of call, with what each implies. Code that treats nodes by
 * their nature asks for a trait, so that a new kind is one row here. */
#pragma once

#include <stdbool.h>

enum kind_trait {
    KIND_IN_TREE = 1 << 0,   /* without it, a row of a flat table, with no parent and no children */
    KIND_TIMED = 1 << 1,     /* its visits have a length */
    KIND_METERED = 1 << 2,   /* CPU time, memory and hardware counters are read around its visits */
    KIND_SAMPLED = 1 << 3,   /* it has samples and no visits, and is no part of a visit's time */
    KIND_OWN_CLOCK = 1 << 4, /* it ran on a device, and is no part of a thread's time */
    KIND_CALL = 1 << 5,      /* a runtime's function at one site, not the program's own code */
    KIND_FUNCTION = 1 << 6,  /* it stands for the function at its site, and is named by it */
    KIND_MANGLED = 1 << 7,   /* its name may be that of a C++ type */
    KIND_UNTAGGED = 1 << 8,  /* its label needs no word for its kind */
    KIND_UNASKED = 1 << 9,   /* a child process that merely inherits the profiler may have it */
    KIND_KEPT = 1 << 10,     /* it is never folded into an overflow node */
    KIND_DETAIL = 1 << 11,   /* it serves the view of other nodes, and is not listed for itself */
    KIND_REPEATS = 1 << 12,  /* its values are in the tree too, so totals by name leave it out */
    KIND_SOURCE = 1 << 13,   /* it is a piece of the program's own source */
    KIND_PARALLEL = 1 << 14, /* its work is spread over many threads */
    KIND_PART = 1 << 15,     /* it is a share of its parent's values, and is not in the tree */
    KIND_DERIVED = 1 << 16,  /* no profile stores it: see io/tree/call_tree.h */

    KIND_VISITED = KIND_IN_TREE | KIND_TIMED | KIND_METERED, /* a thread enters and leaves it */
    KIND_DEVICE_WORK = KIND_IN_TREE | KIND_TIMED | KIND_OWN_CLOCK, /* test KIND_OWN_CLOCK */
};

/* Spools and live files store the numbers: add at the end. A communicator's `number` is its size,
 * and a range's its first iteration (series.h). A visit to a loop is an iteration, to a counter an
 * addition, and to a memory space an allocation. The kinds "other" are those that only the newer
 * writer of a file knows. A total has the optional metrics, inside nodes or not.
 *
 * A team is a parallel region that is no step of its threads' paths, and a visit to a lock is a
 * wait.
 *
 * A call path is those of its parent's calls that had the same callers. Its site is the caller of
 * the function that made the call, or NONE, and that site's `caller` leads further out. Its name is
 * empty, or says why the outer callers are missing. An MPI node's paths, if it has any, add up to
 * it.
 *
 * A "device" is a kernel that ran on one. A device's copy has its direction as its `number`, and a
 * graph is kernels and copies that were timed as one (devices.h).
 *
 * A system call hangs below the sampled frame that made it, and has its cause as its `number`
 * (blocking.h). A sampled file hangs below that. A file is a row of the MPI-IO on one name.
 */
#define NODE_KINDS(KIND)                                                                    \
    KIND(NODE_REGION, "region", KIND_VISITED | KIND_UNTAGGED | KIND_SOURCE)                 \
    KIND(NODE_MPI, "mpi", KIND_VISITED | KIND_CALL | KIND_UNTAGGED | KIND_UNASKED)          \
    KIND(NODE_OVERFLOW, "overflow", KIND_VISITED | KIND_UNTAGGED)                           \
    KIND(NODE_COMMUNICATOR, "communicator", KIND_TIMED | KIND_REPEATS)                      \
    KIND(NODE_OTHER, "other", KIND_VISITED)                                                 \
    KIND(NODE_OTHER_FLAT, "other", KIND_TIMED)                                              \
    KIND(NODE_TOTAL, "total", KIND_METERED | KIND_UNASKED | KIND_KEPT | KIND_DETAIL)        \
    KIND(NODE_KERNEL, "kernel", KIND_VISITED | KIND_MANGLED | KIND_PARALLEL)                \
    KIND(NODE_SAMPLE, "sample", KIND_IN_TREE | KIND_SAMPLED | KIND_FUNCTION)                \
    KIND(NODE_INTERVAL, "interval", KIND_TIMED)                                             \
    KIND(NODE_LOOP, "loop", KIND_TIMED)                                                     \
    KIND(NODE_ITERATION_RANGE, "iteration_range", KIND_TIMED | KIND_DETAIL)                 \
    KIND(NODE_COUNTER, "counter", KIND_KEPT | KIND_REPEATS)                                 \
    KIND(NODE_LINE, "line", KIND_SAMPLED | KIND_DETAIL)                                     \
    KIND(NODE_FUNCTION, "function", KIND_VISITED | KIND_FUNCTION | KIND_SOURCE)             \
    KIND(NODE_FENCE, "fence", KIND_VISITED | KIND_UNASKED)                                  \
    KIND(NODE_COPY, "copy", KIND_VISITED)                                                   \
    KIND(NODE_MEMORY_SPACE, "memory_space", KIND_UNASKED)                                   \
    KIND(NODE_PARALLEL, "parallel", KIND_VISITED | KIND_UNASKED | KIND_PARALLEL)            \
    KIND(NODE_CALL, "call", KIND_VISITED | KIND_CALL | KIND_UNTAGGED | KIND_UNASKED)        \
    KIND(NODE_DEVICE, "device", KIND_DEVICE_WORK | KIND_MANGLED)                            \
    KIND(NODE_CALL_PATH, "call_path",                                                       \
         KIND_PART | KIND_TIMED | KIND_METERED | KIND_REPEATS | KIND_DETAIL | KIND_UNASKED) \
    KIND(NODE_SYSTEM_CALL, "system_call", KIND_IN_TREE | KIND_SAMPLED)                      \
    KIND(NODE_SAMPLED_FILE, "sampled_file", KIND_IN_TREE | KIND_SAMPLED)                    \
    KIND(NODE_FILE, "file", KIND_TIMED | KIND_REPEATS | KIND_UNASKED)                       \
    KIND(NODE_TEAM, "team", KIND_TIMED | KIND_UNASKED | KIND_PARALLEL)                      \
    KIND(NODE_LOCK, "lock", KIND_TIMED | KIND_UNASKED)                                      \
    KIND(NODE_FRAME, "frame", KIND_IN_TREE | KIND_TIMED | KIND_UNTAGGED | KIND_DERIVED)     \
    KIND(NODE_CODE_BEFORE, "code_before",                                                   \
         KIND_IN_TREE | KIND_TIMED | KIND_UNTAGGED | KIND_DERIVED)                          \
    KIND(NODE_DEVICE_COPY, "device_copy", KIND_DEVICE_WORK)                                 \
    KIND(NODE_DEVICE_FILL, "device_fill", KIND_DEVICE_WORK)                                 \
    KIND(NODE_DEVICE_GRAPH, "device_graph", KIND_DEVICE_WORK)

/* The names of call paths that lack callers. */
#define PATH_UNREADABLE "stack unreadable"
#define PATH_TOO_DEEP "stack too deep"
#define PATH_TOO_MANY "too many paths"
#define PATH_UNRECORDED "not recorded"

#define KIND_CONSTANT(constant, name, traits) constant,
enum node_kind { NODE_KINDS(KIND_CONSTANT) NODE_KIND_COUNT };

#define KIND_ROW(constant, name, traits) {name, traits},
static const struct {
    const char *name;
    unsigned traits;
} node_kinds[] = {NODE_KINDS(KIND_ROW)};

static inline const char *node_kind_name(enum node_kind kind)
{
    return node_kinds[kind].name;
}

/* Whether the kind has any of these traits. */
static inline bool kind_is(enum node_kind kind, unsigned traits)
{
    return node_kinds[kind].traits & traits;
}

static inline bool node_kind_in_tree(enum node_kind kind)
{
    return kind_is(kind, KIND_IN_TREE);
}

static inline bool kind_may_hang_from(enum node_kind kind, enum node_kind parent)
{
    return kind_is(kind, KIND_PART) ? parent == NODE_MPI
                                    : node_kind_in_tree(kind) && node_kind_in_tree(parent);
}

/* What the function of a call does. It may be of several classes, or of none. Spools and live files
 * store the bits: add at the end. */
enum call_class {
    CALL_STARTS = 1 << 0,      /* it starts MPI, and so lies before the run */
    CALL_COLLECTIVE = 1 << 1,  /* all ranks of a group, window or file must call it */
    CALL_WAIT = 1 << 2,        /* it blocks until work that began earlier is done */
    CALL_POLL = 1 << 3,        /* it asks whether something is done or has come, and returns */
    CALL_FILE = 1 << 4,        /* MPI-IO */
    CALL_SEND = 1 << 5,        /* data goes to one peer */
    CALL_RECEIVE = 1 << 6,     /* data comes from one peer, or is probed for */
    CALL_NONBLOCKING = 1 << 7, /* it only starts or prepares the work of its other classes */
    CALL_ONE_SIDED = 1 << 8,   /* it moves data through a window */
    CALL_LOCAL = 1 << 9,    /* a blocking send or receive that needs no further call by its peer */
    CALL_PARTIAL = 1 << 10, /* it completes as many requests as happen to be done */

    /* Of a device's runtime. One that synchronizes is a CALL_WAIT, and one that only asks a
     * CALL_POLL. A launch or copy returns when its work is done, unless it is CALL_NONBLOCKING. */
    CALL_LAUNCH = 1 << 11,   /* it starts a kernel or graph */
    CALL_COPY = 1 << 12,     /* it copies or fills memory */
    CALL_ALLOCATE = 1 << 13, /* it allocates, frees or pins memory */
};

/* By bit. */
static const char *const call_class_words[] = {
    "starts",    "collective", "wait",    "poll",   "file", "send",     "receive", "nonblocking",
    "one_sided", "local",      "partial", "launch", "copy", "allocate", 0,
};
