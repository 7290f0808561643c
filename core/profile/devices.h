/* A rank's GPUs and other devices. Times are in nanoseconds. Work that was launched in a pause is
 * in none of these figures.
 *
 * The tree has the work itself, in nodes that are KIND_OWN_CLOCK. Each hangs below the NODE_CALL
 * that launched it, or else below a region or at the top. A NODE_CALL is one call path: its site is
 * the program's call, and that site's `caller` leads further out.
 *
 * A NODE_CALL's time falls into three parts, by what this rank had running on any of its devices:
 *
 *     kernel_wait                 a kernel or graph ran, so no change to the call gains this
 *     device_wait - kernel_wait   only copies or fills ran
 *     time - device_wait          nothing ran: latency, staging, or another process had the device
 *
 * A call inside another counts in both, as its time does. */
#pragma once

#include <stdint.h>

enum { DEVICE_LIMIT = 64, STREAM_LIMIT = 1024 }; /* for each rank */
enum { RUNTIME_SIZE = 16, DEVICE_NAME_SIZE = 96, DEVICE_IDENTITY_SIZE = 64 };

/* The `number` of a NODE_DEVICE_COPY. Files store the numbers: add at the end. */
enum copy_direction {
    COPY_UNKNOWN,
    COPY_TO_DEVICE,
    COPY_TO_HOST,
    COPY_WITHIN_DEVICE,
    COPY_BETWEEN_DEVICES,
    COPY_WITHIN_HOST,
    COPY_DIRECTIONS,
};

static const char *const copy_direction_words[COPY_DIRECTIONS] = {
    "copy",
    "copy to device",
    "copy to host",
    "copy within device",
    "copy between devices",
    "copy within host",
};

/* One that the rank could see, used or not. Its times are unions of this rank's work, in which what
 * overlaps counts once. They cover the run alone, so that they compare with TOTAL_RUN. Ranks that
 * share a device each have their own, and the device's lies between their largest and their sum. */
struct device {
    char runtime[RUNTIME_SIZE]; /* "CUDA", "HIP" or "OpenMP" */
    int32_t index;              /* the runtime's number for it in this process */
    char name[DEVICE_NAME_SIZE];

    /* The same for all ranks that share it, such as its UUID; compare it within one host. Empty if
     * unknown, and then nothing can be said about sharing. */
    char identity[DEVICE_IDENTITY_SIZE];

    uint64_t busy_time;   /* any work ran */
    uint64_t kernel_time; /* a kernel or graph ran. In the rest of `busy_time`, only data moved. */
    uint64_t copy_time;   /* a copy or fill ran */
    uint64_t span;        /* from the start of its first work to the end of its last, with pauses */

    /* The most by which each of those unions is off. It is 0 unless work was reported tens of
     * thousands of records late. */
    uint64_t busy_error;
};

#define OTHER_STREAMS UINT64_MAX /* as an id: all of a device's streams past STREAM_LIMIT */

/* One that had work. Its figures are plain sums, from before the run too, so they add up to the
 * tree's. The rank's nth stream has the track FIRST_TRACK + n of the timeline. */
struct stream {
    uint32_t device; /* among the rank's */
    uint64_t id;     /* the runtime's number for it */
    uint64_t kernels, kernel_time;
    uint64_t copies, copy_time, bytes_copied;
    uint64_t fills, fill_time, bytes_filled;
    uint64_t graphs, graph_time;
};

/* A rank has one if it has devices, or lost records. Advice must not rest on what these could
 * explain. */
struct device_loss {
    uint64_t dropped;        /* records of work that the runtime lost: all figures are too low */
    uint64_t unmatched_time; /* the most by which device_wait or kernel_wait is off, in all */
};
