/* What a metric means: its unit, how it adds up, and what it is for. A metric carries these from
 * where it is recorded to where it is shown, so no reader goes by its name. */
#pragma once

#include "core/profile/kinds.h"

enum unit { UNIT_COUNT, UNIT_NANOSECONDS, UNIT_BYTES };

/* Files have words where memory has numbers. Each list ends with null. */
static const char *const unit_words[] = {"count", "nanoseconds", "bytes", 0};

/* What a node's value covers. Spools and live files store the numbers. */
enum metric_rule {
    RULE_OWN,              /* the node alone, on all threads */
    RULE_WITH_CHILDREN,    /* the same, with the children on each thread */
    RULE_WITH_DESCENDANTS, /* with the children on all threads */
    RULE_PEAK,             /* the largest, among threads and children */
    RULE_COUNT,
};

static const char *const rule_words[] = {"own", "with_children", "with_descendants", "peak", 0};

enum role_trait {
    ROLE_IS_OPTIONAL = 1 << 0, /* as in struct metric */
    ROLE_IS_METER = 1 << 1,    /* only kinds that are KIND_METERED have a value */
    ROLE_IS_SHARED = 1 << 2,   /* many metrics have this role, each with a name of its own */
    ROLE_IS_INFERRED = 1 << 3, /* the analysis of waiting gives it, and it may be an estimate */

    ROLE_IS_OF_WAITS = ROLE_IS_OPTIONAL | ROLE_IS_INFERRED,
    ROLE_IS_OPTIONAL_METER = ROLE_IS_OPTIONAL | ROLE_IS_METER,
};

/* One row for each metric that the profiler knows. Spools and live files store the numbers: add at
 * the end. Files of the first release state no role: see first_release.h. */
#define METRIC_ROLES(ROLE)                                                                         \
    ROLE(ROLE_UNSTATED, "", UNIT_COUNT, RULE_OWN, ROLE_IS_SHARED, "")                              \
    ROLE(ROLE_CALLS, "calls", UNIT_COUNT, RULE_OWN, 0, "Completed visits")                         \
    ROLE(ROLE_TIME, "time", UNIT_NANOSECONDS, RULE_WITH_CHILDREN, 0, "Time on all threads")        \
    ROLE(ROLE_MAIN_TIME, "main_time", UNIT_NANOSECONDS, RULE_WITH_CHILDREN, 0,                     \
         "Time on the thread that started MPI")                                                    \
    ROLE(ROLE_SELF_TIME, "self_time", UNIT_NANOSECONDS, RULE_OWN, 0, "Time outside children")      \
    ROLE(ROLE_TIME_BEFORE, "time_before", UNIT_NANOSECONDS, RULE_OWN, 0,                           \
         "Time since the thread's previous MPI call")                                              \
    ROLE(ROLE_BYTES_SENT, "bytes_sent", UNIT_BYTES, RULE_OWN, 0, "Payload sent")                   \
    ROLE(ROLE_BYTES_RECEIVED, "bytes_received", UNIT_BYTES, RULE_OWN, 0, "Payload received")       \
    ROLE(ROLE_BYTES_WRITTEN, "bytes_written", UNIT_BYTES, RULE_OWN, 0, "Written through MPI-IO")   \
    ROLE(ROLE_BYTES_READ, "bytes_read", UNIT_BYTES, RULE_OWN, 0, "Read through MPI-IO")            \
    ROLE(ROLE_OTHER, "other", UNIT_COUNT, RULE_OWN, ROLE_IS_SHARED,                                \
         "A metric that only the newer writer of a file knows")                                    \
    ROLE(ROLE_COUNTER, "counter", UNIT_COUNT, RULE_WITH_DESCENDANTS, ROLE_IS_SHARED,               \
         "A counter of the program's")                                                             \
    ROLE(ROLE_HARDWARE, "hardware", UNIT_COUNT, RULE_WITH_CHILDREN,                                \
         ROLE_IS_SHARED | ROLE_IS_OPTIONAL_METER, "An event of PAPI's")                            \
    ROLE(ROLE_CPU_TIME, "cpu_time", UNIT_NANOSECONDS, RULE_WITH_CHILDREN, ROLE_IS_OPTIONAL_METER,  \
         "Time on a processor")                                                                    \
    ROLE(ROLE_USER_TIME, "user_time", UNIT_NANOSECONDS, RULE_WITH_CHILDREN,                        \
         ROLE_IS_OPTIONAL_METER, "CPU time in the program")                                        \
    ROLE(ROLE_SYSTEM_TIME, "system_time", UNIT_NANOSECONDS, RULE_WITH_CHILDREN,                    \
         ROLE_IS_OPTIONAL_METER, "CPU time in the kernel")                                         \
    ROLE(ROLE_PEAK_RESIDENT, "peak_resident", UNIT_BYTES, RULE_PEAK, ROLE_IS_OPTIONAL_METER,       \
         "The most memory that the process had held by then")                                      \
    ROLE(ROLE_PAGE_FAULTS, "page_faults", UNIT_COUNT, RULE_WITH_CHILDREN, ROLE_IS_OPTIONAL_METER,  \
         "Page faults of all kinds")                                                               \
    ROLE(ROLE_MAJOR_FAULTS, "major_faults", UNIT_COUNT, RULE_WITH_CHILDREN,                        \
         ROLE_IS_OPTIONAL_METER, "Page faults that read a disk")                                   \
    ROLE(ROLE_SAMPLES, "samples", UNIT_COUNT, RULE_WITH_DESCENDANTS, ROLE_IS_OPTIONAL,             \
         "Samples in a frame and those below it")                                                  \
    ROLE(ROLE_SAMPLE_TIME, "sample_time", UNIT_NANOSECONDS, RULE_WITH_DESCENDANTS,                 \
         ROLE_IS_OPTIONAL, "The CPU time that those samples stand for")                            \
    ROLE(ROLE_UNTIMED_CALLS, "untimed_calls", UNIT_COUNT, RULE_OWN, 0,                             \
         "Calls of a function after it was throttled")                                             \
    ROLE(ROLE_BYTES_COPIED, "bytes_copied", UNIT_BYTES, RULE_OWN, 0, "Moved by copies")            \
    ROLE(ROLE_BYTES_ALLOCATED, "bytes_allocated", UNIT_BYTES, RULE_OWN, 0,                         \
         "All allocations in a memory space")                                                      \
    ROLE(ROLE_PEAK_ALLOCATED, "peak_allocated", UNIT_BYTES, RULE_PEAK, 0,                          \
         "The most that a memory space held")                                                      \
    ROLE(ROLE_TEAM_TIME, "team_time", UNIT_NANOSECONDS, RULE_OWN, 0,                               \
         "Time of all threads of a parallel region")                                               \
    ROLE(ROLE_BARRIER_WAIT, "barrier_wait", UNIT_NANOSECONDS, RULE_OWN, 0,                         \
         "Time of those threads in barriers")                                                      \
    ROLE(ROLE_THREAD_IMBALANCE, "thread_imbalance", UNIT_NANOSECONDS, RULE_OWN, 0,                 \
         "Work of the busiest thread, less the mean")                                              \
    ROLE(ROLE_PEAK_THREADS, "peak_threads", UNIT_COUNT, RULE_PEAK, 0, "The largest team")          \
    ROLE(ROLE_WAIT_TIME, "wait_time", UNIT_NANOSECONDS, RULE_OWN, ROLE_IS_OF_WAITS,                \
         "Time in an MPI call before its partner was ready")                                       \
    ROLE(ROLE_WAIT_ERROR, "wait_error", UNIT_NANOSECONDS, RULE_OWN, ROLE_IS_OF_WAITS,              \
         "How far off that may be")                                                                \
    ROLE(ROLE_LATE_RECEIVER, "late_receiver_wait", UNIT_NANOSECONDS, RULE_OWN, ROLE_IS_OF_WAITS,   \
         "The part of the waiting in which a send waited for its receive")                         \
    ROLE(ROLE_CAUSED_WAIT, "caused_wait", UNIT_NANOSECONDS, RULE_OWN, ROLE_IS_OF_WAITS,            \
         "Time that other ranks waited because of the code before this call")                      \
    ROLE(ROLE_CAUSED_IN_TURN, "caused_in_turn", UNIT_NANOSECONDS, RULE_OWN, ROLE_IS_OF_WAITS,      \
         "The part of that in which they had no such work of their own")                           \
    ROLE(ROLE_CRITICAL_TIME, "critical_time", UNIT_NANOSECONDS, RULE_OWN, ROLE_IS_OF_WAITS,        \
         "The part of self_time that is on the critical path")                                     \
    ROLE(ROLE_CRITICAL_BEFORE, "critical_before", UNIT_NANOSECONDS, RULE_OWN, ROLE_IS_OF_WAITS,    \
         "The part of time_before that is on the critical path")                                   \
    ROLE(ROLE_BLOCKED_SAMPLES, "blocked_samples", UNIT_COUNT, RULE_WITH_DESCENDANTS,               \
         ROLE_IS_OPTIONAL, "Samples of a blocked thread in a frame and those below it")            \
    ROLE(ROLE_BLOCKED_TIME, "blocked_time", UNIT_NANOSECONDS, RULE_WITH_DESCENDANTS,               \
         ROLE_IS_OPTIONAL, "The blocked time that those samples stand for")                        \
    ROLE(ROLE_FRAME_TIME, "frame_time", UNIT_NANOSECONDS, RULE_WITH_DESCENDANTS, ROLE_IS_OPTIONAL, \
         "The sum of sample_time and blocked_time")                                                \
    ROLE(ROLE_MAIN_FRAME_TIME, "main_frame_time", UNIT_NANOSECONDS, RULE_WITH_DESCENDANTS,         \
         ROLE_IS_OPTIONAL, "The part of frame_time on the thread that started MPI")                \
    ROLE(ROLE_IMBALANCE_DELAY, "imbalance_delay", UNIT_NANOSECONDS, RULE_OWN, 0,                   \
         "The busiest thread's work less the mean, from each barrier to the next")                 \
    ROLE(ROLE_LOCK_WAIT, "lock_wait", UNIT_NANOSECONDS, RULE_OWN, 0,                               \
         "Time of a region's threads in waiting for locks")                                        \
    ROLE(ROLE_LOCK_DELAY, "lock_delay", UNIT_NANOSECONDS, RULE_OWN, 0,                             \
         "How much longer that made the region")                                                   \
    ROLE(ROLE_SERIAL_BEFORE, "serial_before", UNIT_NANOSECONDS, RULE_OWN, 0,                       \
         "Useful time on one thread, since the previous parallel region")                          \
    ROLE(ROLE_PARALLEL_TIME, "parallel_time", UNIT_NANOSECONDS, RULE_OWN, 0,                       \
         "Useful time in a parallel region of several threads")                                    \
    ROLE(ROLE_PARALLEL_WORK, "parallel_work", UNIT_NANOSECONDS, RULE_OWN, 0,                       \
         "The part of that in which the mean thread worked")                                       \
    ROLE(ROLE_DEVICE_WAIT, "device_wait", UNIT_NANOSECONDS, RULE_OWN, 0,                           \
         "Time in a runtime's call while a device worked for the rank")                            \
    ROLE(ROLE_KERNEL_WAIT, "kernel_wait", UNIT_NANOSECONDS, RULE_OWN, 0,                           \
         "The part of that in which a kernel ran")                                                 \
    ROLE(ROLE_BYTES_FILLED, "bytes_filled", UNIT_BYTES, RULE_OWN, 0, "Set by a device's fills")

#define ROLE_CONSTANT(constant, ...) constant,
enum metric_role { METRIC_ROLES(ROLE_CONSTANT) ROLE_COUNT };

#define ROLE_ROW(constant, ...) {__VA_ARGS__},
static const struct role {
    const char *name; /* of the role and, unless it is shared, of its metric */
    enum unit unit;
    enum metric_rule rule;
    unsigned traits;
    const char *help;
} metric_roles[] = {METRIC_ROLES(ROLE_ROW)};

/* Every profile starts with these metrics, in this order. The others are there only if recorded. */
enum {
    METRIC_CALLS,
    METRIC_TIME,
    METRIC_MAIN_TIME,
    METRIC_SELF_TIME,
    METRIC_TIME_BEFORE,
    METRIC_BYTES_SENT,
    METRIC_BYTES_RECEIVED,
    METRIC_BYTES_WRITTEN,
    METRIC_BYTES_READ,
    BUILT_IN_METRICS,
};
