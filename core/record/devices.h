/* The process's devices and streams, their busy times, and how long calls waited for them. One lock
 * guards it all, so none of this is for a signal's handler. Times are dates, in nanoseconds. A
 * forked child records no devices, since their runtimes do not work there. These functions may
 * change errno. */
#pragma once

#include "core/coverage.h"
#include "core/record/thread.h"

/* Finds or adds the device with this runtime and index. Returns its number, from 1; or 0. */
uint32_t devices_add(const struct device *model);

struct device_work {
    enum node_kind kind;
    uint32_t device; /* or 0 */
    uint64_t stream, bytes;
    struct period period;
};

/* Returns the track of its stream, which is NO_TRACK if it has none. */
uint16_t devices_add_work(struct thread *thread, const struct device_work *work);

enum { NO_TRACK = UINT16_MAX };

/* A call that is over, at a node of any thread. */
void devices_add_call(struct thread *thread, live_ref node, struct period period);

void devices_add_dropped(uint64_t count);

/* The rest of the run counts as unmatched time. */
void devices_add_silence(uint64_t since);

/* Busy times cover only what lies between these two. An end of UINT64_MAX lets the run go on. */
void devices_start_run(uint64_t date);
void devices_end_run(uint64_t date);
