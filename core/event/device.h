/* What an adapter for a GPU's runtime reports: devices, the host's calls, and the work that ran.
 * Work hangs under the call that launched it, and is no part of any time of the host. Nothing here
 * waits for a device or changes errno. core/profile/devices.h says what becomes of it.
 *
 *     once:                     device_add_runtime(&runtime); device_declare(...) for each device
 *     as a call begins:         call = device_call_begin(&runtime, "cudaMemcpy", CALL_COPY, 0);
 *                               keep device_launch() under the runtime's id for the call
 *     as it returns:            device_call_end(call);
 *     when its work is known:   device_record(&(struct device_visit){.launch = what was kept, ...})
 */
#pragma once

#include "core/event/tokens.h"

struct device_runtime {
    const char *name; /* "CUDA", "HIP" or "OpenMP" */

    /* How the file names of its libraries start, up to a null: "libcuda". A call's path begins at
     * the innermost frame outside them. */
    const char *const *libraries;

    /* Reports, on the calling thread or before it returns, all work that is over. It must not wait
     * for the device. May be null. `is_last`: the profile is about to be made, or the process is
     * exiting. Even then recording may go on, in a program that starts MPI again. */
    void (*flush)(bool is_last);
};

/* Call it once the runtime has started; `runtime` must last. At exit, `flush` runs as a function
 * of atexit() that is registered here, so before those that the runtime has registered already.
 * It is never called after that, nor in a forked child or a signal's handler. */
void device_add_runtime(const struct device_runtime *runtime);

/* Whether a runtime of this name was added. One that is built on another must not report the same
 * work again. */
bool device_has_runtime(const char *name);

/* Calls each runtime's `flush`. The run's end and pmpiprof_flush() do. */
void device_flush_all(bool is_last);

/* 0 stands for a device that is not known. */
typedef uint32_t device_id;

/* Declare every device that the process can see, used or not. The other arguments are as in struct
 * device, and text is copied and may be cut. The same runtime and index give the same id again.
 * Returns 0 if nothing is being recorded, and with a warning past DEVICE_LIMIT. From any thread. */
device_id device_declare(const struct device_runtime *runtime, int32_t index, const char *name,
                         const char *identity);

/* Zeroed if the call is not recorded. */
struct device_call {
    visit_token token;
    uint64_t start; /* a date */
};

/* A call of the program's to the runtime begins on this thread. `classes` are of enum call_class.
 * Its node has the whole call path, which is found from here, so call this inside the runtime's
 * callback. `site` is the program's return address, or 0 if unknown; it serves when there are no
 * call paths. `name` is compared by content. The call is no MPI time, and MPI calls inside it are
 * its children. One that is made inside an MPI call is part of that. */
struct device_call device_call_begin(const struct device_runtime *runtime, const char *name,
                                     unsigned classes, uintptr_t site);

/* On the same thread. Work that ran meanwhile becomes the call's device_wait and kernel_wait,
 * whether it is reported before or after this. */
void device_call_end(struct device_call call);

/* Where the calling thread is now: in the call that has begun, or else in its innermost region.
 * What is launched in a pause is not recorded. Zeroed, it is the top of the tree, which serves for
 * work whose launch was not seen. */
struct heritage device_launch(void);

/* One piece of work that is over. A graph is reported either whole or as its pieces. */
struct device_visit {
    struct heritage launch; /* from device_launch() */
    enum node_kind kind;    /* NODE_DEVICE, which is a kernel; NODE_DEVICE_COPY, _FILL or _GRAPH */
    enum copy_direction direction; /* of a copy */

    /* It is copied, and may be mangled. Null or empty gives "fill", "graph", the words for a
     * copy's direction, or for a kernel the place of its launch: "kernel at step heat.c:42". */
    const char *name;

    device_id device; /* with 0, the work is in the tree alone, and has no track */
    uint64_t stream;  /* the runtime's number for it, on that device */
    uint64_t start;   /* nanoseconds since 1970, by this host's CLOCK_REALTIME */
    uint64_t length;  /* nanoseconds */
    uint64_t bytes;   /* of a copy or a fill */
};

/* From any thread, in any order, at any time until the profile is made. What it has been given
 * survives a kill. Returns a token for token_add() on the same thread. Past the limit on nodes the
 * visit counts as overflow, without its length, and the token is 0; its device and stream still
 * have it in full. */
visit_token device_record(const struct device_visit *visit);

/* The runtime has lost so many more records of work. This warns, once. */
void device_note_dropped(uint64_t count);

/* The runtime reports nothing of the work after this date. That counts as one lost record, and the
 * rest of the run as unmatched time, so that no finding takes it for idling. */
void device_note_silence(uint64_t since);
